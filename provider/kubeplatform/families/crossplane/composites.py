"""A declared composite or claim: as the cluster will hold it, and whether its XRD allows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.definitions import (
    COMPOSITIONS,
    Definition,
    configurations_may_add,
    find_definition,
)
from kubeplatform.families.crossplane.preview.apply import after_apply
from kubeplatform.families.crossplane.preview.surroundings import is_offline, read_live
from kubeplatform.families.crossplane.structural import unknown_fields, violations
from kubeplatform.model.authored import MARK_PREFIX
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.findings import UNKNOWN_FIELD, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import Manifest, NotKnownYet, dig, with_metadata
from kubeplatform.render.composed import machinery
from kubeplatform.render.objects import meta, type_of
from kubeplatform.render.sources import address_of, has_labels

KIND_NAME = "crossplane:Composite"


@dataclass(frozen=True)
class Prospect:
    definition: Definition
    live: Manifest | None
    future: Manifest
    """The live object with the declaration applied, and defaulted."""
    faults: Sequence[Problem]
    """Those that are not waived."""


def is_composite_resource(subject: Subject | None) -> bool:
    return subject is not None and subject.kind is not None and subject.kind.name == KIND_NAME


def prospect_of(subject: Subject, inventory: Inventory) -> Prospect | None:
    """None if no XRD defines its kind."""

    def faults_of(declared: Manifest, future: Manifest, definition: Definition) -> list[Problem]:
        return [each for each in _faults(declared, future, definition) if each.rule.name not in subject.waive]

    def build() -> Prospect | None:
        declared = {"spec": {}, **subject.manifest}
        if (definition := find_definition(inventory, *type_of(declared))) is None:
            return None
        offline = is_offline(inventory)
        if definition.namespaced and not meta(declared, "namespace"):
            declared = with_metadata(
                declared, namespace="default" if offline else inventory.cluster.default_namespace
            )
        try:
            live = None if offline else read_live(inventory, address_of(declared))
        except NotKnownYet:
            # A declaration can be refused without the live object, though not rendered.
            if faults := faults_of(declared, definition.with_defaults(declared), definition):
                return Prospect(definition, None, declared, faults)
            raise
        future = definition.with_defaults(_applied(live, declared) if live else declared)
        return Prospect(definition, live, future, faults_of(declared, future, definition))

    return inventory.memo(("crossplane prospect", subject), build)


def _applied(live: Manifest, declared: Manifest) -> Manifest:
    # Our own marks are no part of the declaration, but every write sends them again.
    given: Manifest = {}
    for part in ("labels", "annotations"):
        entries = (dig(live, "metadata", part) or {}).items()
        marks = {key: value for key, value in entries if key.startswith(MARK_PREFIX)}
        given[part] = {**marks, **(dig(declared, "metadata", part) or {})} or None
    return after_apply(live, {"metadata": given, "spec": declared["spec"]}, FIELD_MANAGER, live)


def _faults(declared: Manifest, future: Manifest, definition: Definition) -> Iterator[Problem]:
    xrd = f"XRD {meta(definition.manifest, 'name')}"
    if declared["apiVersion"] not in definition.served:
        message = f"{xrd} does not serve this version; use {' or '.join(definition.served) or 'a served one'}"
        yield rules.COMPOSITE_SCHEMA.at(("apiVersion",), message)
        return
    if not definition.namespaced and meta(declared, "namespace"):
        yield rules.COMPOSITE_SCHEMA.at(("metadata", "namespace"), f"{xrd} is cluster-scoped; remove this")
    schema = definition.schema(declared["apiVersion"])
    for path, advice in unknown_fields(declared["spec"], schema["properties"]["spec"], ("spec",)):
        if len(path) == 2 and path[1] in (dig(definition.own_spec(), "crossplane", "properties") or ()):
            advice = "move it into spec.crossplane"
        yield UNKNOWN_FIELD.at(path, f"{xrd} has no such field; {advice}")
    for path, fault in violations({**future, "status": {}}, schema):
        if path[0] != "status":
            yield rules.COMPOSITE_SCHEMA.at(path, f"{fault}, says {xrd}")


def composite_fits(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    if prospect := prospect_of(subject, inventory):
        yield from prospect.faults
    elif not configurations_may_add(inventory):
        message = "no XRD in the program or the cluster defines this kind; declare one, or correct the kind"
        yield rules.COMPOSITE_UNDEFINED.at(("kind",), message)


def composite_choice(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    if (prospect := prospect_of(subject, inventory)) is None or prospect.faults:
        return
    definition, declared = prospect.definition, subject.manifest
    path, named = machinery(definition.legacy), definition.own(declared, "compositionRef", "name")
    if enforced := definition.spec("enforcedCompositionRef", "name"):
        if named not in (None, enforced):
            message = f"the XRD enforces {enforced}, and Crossplane would overwrite this; remove it"
            yield rules.COMPOSITION_IGNORED.at((*path, "compositionRef"), message)
        return
    labels = definition.own(declared, "compositionSelector", "matchLabels")
    saved = definition.own(prospect.future, "compositionRef", "name")
    composition = inventory.find(*COMPOSITIONS, saved) if isinstance(labels, dict) and saved else None
    if composition and not has_labels(composition, labels):
        message = f"Crossplane selects only once, and keeps {saved}; set compositionRef to move to another"
        yield rules.COMPOSITION_IGNORED.at((*path, "compositionSelector"), message)
