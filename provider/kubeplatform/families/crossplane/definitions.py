"""What an XRD means: the kinds that it adds, and the schema that a cluster gives each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kubeplatform.families.crossplane.structural import defaulted, keyword
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import group_of
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig
from kubeplatform.render.composed import is_legacy, machinery

DEFINITIONS = ("apiextensions.crossplane.io/v2", "CompositeResourceDefinition")
DEFINITIONS_V1 = ("apiextensions.crossplane.io/v1", "CompositeResourceDefinition")
COMPOSITIONS = ("apiextensions.crossplane.io/v1", "Composition")
REVISIONS = ("apiextensions.crossplane.io/v1", "CompositionRevision")
CONFIGURATIONS = ("pkg.crossplane.io/v1", "Configuration")
FUNCTIONS = ("pkg.crossplane.io/v1", "Function")

LONGEST_NAME = 63

_TEXT = {"type": "string"}


def _record(*required: str, **optional: Manifest) -> Manifest:
    schema = {"type": "object", "properties": {**dict.fromkeys(required, _TEXT), **optional}}
    return {**schema, "required": list(required)} if required else schema


def _choice(*values: str, default: str | None) -> Manifest:
    return {**_TEXT, "enum": list(values), **({"default": default} if default else {})}


_SELECTOR = {
    **_record(matchLabels={"type": "object", "additionalProperties": _TEXT}),
    "required": ["matchLabels"],
}
_CONDITION = _record(
    "type", "status", "reason", "lastTransitionTime", message=_TEXT, observedGeneration={"type": "integer"}
)


@dataclass(frozen=True)
class Definition:
    """One kind that an XRD defines: its composite, or the claim that stands for one."""

    manifest: Manifest
    is_claim: bool = False

    def spec(self, *path: str) -> Any:
        return dig(self.manifest, "spec", *path)

    @property
    def names(self) -> Manifest:
        names: Manifest = self.spec("claimNames" if self.is_claim else "names")
        return names

    @property
    def legacy(self) -> bool:
        return is_legacy(self.manifest)

    @property
    def namespaced(self) -> bool:
        return self.is_claim or (not self.legacy and self.spec("scope") != "Cluster")

    @property
    def versions(self) -> list[Manifest]:
        return [
            version
            for version in keyword(self.spec(), "versions", list) or ()
            if keyword(version, "name", str)
        ]

    @property
    def served(self) -> list[str]:
        return [f"{self.spec('group')}/{each['name']}" for each in self.versions if each.get("served")]

    @property
    def referenceable(self) -> str:
        """The API version that Crossplane reconciles, and that Compositions must name."""
        name = next((each["name"] for each in self.versions if each.get("referenceable")), None)
        return f"{self.spec('group')}/{name}" if name else ""

    def own(self, composite: Manifest, *path: str) -> Any:
        """One of Crossplane's own fields of a composite."""
        return dig(composite, *machinery(self.legacy), *path)

    def with_defaults(self, composite: Manifest) -> Manifest:
        result: Manifest = defaulted(composite, self.schema(composite["apiVersion"]))
        return result

    def schema(self, api_version: str) -> Manifest:
        """The schema in the generated CRD: parts of the author's, and Crossplane's own fields."""
        version = next((each for each in self.versions if each["name"] == api_version.rpartition("/")[2]), {})
        written = dig(version, "schema", "openAPIV3Schema")
        given = keyword(written, "properties", dict) or {}
        longest = keyword(dig(given, "metadata", "properties", "name"), "maxLength", int) or LONGEST_NAME
        shared = ("required", "oneOf", "x-kubernetes-validations")

        def section(name: str, added: Manifest, *kept: str) -> Manifest:
            properties = keyword(given.get(name), "properties", dict) or {}
            return {**_record(**{**properties, **added}), **_some(given.get(name), *shared, *kept)}

        return {
            **_record(
                apiVersion=_TEXT,
                kind=_TEXT,
                metadata=_record(name={**_TEXT, "maxLength": min(longest, LONGEST_NAME)}),
                spec=section("spec", self.own_spec(), "x-kubernetes-preserve-unknown-fields"),
                status=section("status", self._own_status()),
            ),
            "required": ["spec"],
            **_some(written, "x-kubernetes-validations"),
        }

    def own_spec(self) -> Manifest:
        # The API server stores every XRD as v1, whose schema defaults the two policies.
        update_policy = None if self.is_claim else self.spec("defaultCompositionUpdatePolicy") or "Automatic"
        fields = {
            "compositionRef": _record("name"),
            "compositionSelector": _SELECTOR,
            "compositionRevisionRef": _record("name"),
            "compositionRevisionSelector": _SELECTOR,
            "compositionUpdatePolicy": _choice("Automatic", "Manual", default=update_policy),
        }
        if self.is_claim:
            delete_policy = self.spec("defaultCompositeDeletePolicy") or "Background"
            return fields | {
                "compositeDeletePolicy": _choice("Background", "Foreground", default=delete_policy),
                "resourceRef": _record("apiVersion", "kind", "name"),
                "writeConnectionSecretToRef": _record("name"),
            }
        located = {} if self.namespaced else {"namespace": _TEXT}
        fields["resourceRefs"] = {
            "type": "array",
            "items": _record("apiVersion", "kind", name=_TEXT, **located),
        }
        if not self.legacy:
            return {"crossplane": _record(**fields)}
        return fields | {
            "claimRef": _record("apiVersion", "kind", "namespace", "name"),
            "writeConnectionSecretToRef": _record("name", "namespace"),
        }

    def _own_status(self) -> Manifest:
        keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
        fields: Manifest = {"conditions": {"type": "array", "items": _CONDITION, **keyed}}
        if self.legacy:
            fields["connectionDetails"] = _record(lastPublishedTime=_TEXT)
            fields["claimConditionTypes"] = {"type": "array", "items": _TEXT}
        return fields


def _some(schema: Any, *names: str) -> Manifest:
    return {name: schema[name] for name in names if keyword(schema, name, object)}


def defined_by(xrd: Manifest) -> Iterator[tuple[tuple[str, str], Definition]]:
    """The group and kind of an XRD's composite, and of its claim, as far as they are known."""
    group = dig(xrd, "spec", "group")
    for field in ("names", "claimNames"):
        kind = dig(xrd, "spec", field, "kind")
        if isinstance(group, str) and isinstance(kind, str):
            yield (group, kind), Definition(xrd, is_claim=field == "claimNames")


def changed_scope(old: Subject, new: Subject) -> Iterator[Path]:
    """Spelling out the default is no change, and a replacement would delete every composite."""
    before, after = Definition(old.manifest), Definition(new.manifest)
    if (before.legacy, before.namespaced) != (after.legacy, after.namespaced):
        yield ("spec", "scope")


def live_definitions(inventory: Inventory) -> Mapping[tuple[str, str], Definition]:
    def index() -> dict[tuple[str, str], Definition]:
        xrds = inventory.live(*DEFINITIONS_V1) or inventory.live(*DEFINITIONS)
        return dict(pair for xrd in xrds for pair in defined_by(xrd))

    return inventory.memo("crossplane live definitions", index)


def declared_definition(inventory: Inventory, api_version: str, kind: str) -> Definition | None:
    def index() -> dict[tuple[str, str], Definition]:
        return dict(pair for xrd in inventory.declared(*DEFINITIONS) for pair in defined_by(xrd.manifest))

    return inventory.memo("crossplane declared definitions", index).get((group_of(api_version), kind))


def find_definition(inventory: Inventory, api_version: str, kind: str) -> Definition | None:
    """What defines a kind: an XRD of the program, else one of the cluster."""

    def some_are_unknown() -> bool:
        specs = (dig(xrd.manifest, "spec") for xrd in inventory.declared(*DEFINITIONS))
        return any(dig(spec, "group") is UNKNOWN or dig(spec, "names", "kind") is UNKNOWN for spec in specs)

    if declared := declared_definition(inventory, api_version, kind):
        return declared
    if inventory.memo("crossplane unknown definitions", some_are_unknown):
        raise NotKnownYet
    return live_definitions(inventory).get((group_of(api_version), kind))


def configurations_may_add(inventory: Inventory) -> bool:
    """Whether a package may bring XRDs, Compositions or Functions that nothing can see yet."""

    def any_is_changing() -> bool:
        return any(
            is_changing_package(each.manifest, inventory) for each in inventory.declared(*CONFIGURATIONS)
        )

    return inventory.memo("crossplane changing configurations", any_is_changing)


def is_changing_package(declared: Manifest, inventory: Inventory) -> bool:
    live = inventory.find_live(declared["apiVersion"], declared["kind"], dig(declared, "metadata", "name"))
    return bool(dig(live, "spec", "package") != dig(declared, "spec", "package"))
