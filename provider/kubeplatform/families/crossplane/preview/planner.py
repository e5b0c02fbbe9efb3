"""Renders a composite, its nested composites, or an Operation, and compares with the cluster."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from kubeplatform.families.crossplane.definitions import (
    COMPOSITIONS,
    FUNCTIONS,
    Definition,
    configurations_may_add,
    declared_definition,
    find_definition,
    is_changing_package,
)
from kubeplatform.families.crossplane.preview.apply import after_apply
from kubeplatform.families.crossplane.preview.forecast import Forecast
from kubeplatform.families.crossplane.preview.surroundings import (
    NoAddress,
    PreviewFunctions,
    PreviewSource,
    is_offline,
)
from kubeplatform.families.crossplane.selection import (
    NoComposition,
    composition_name,
    select_composition,
    select_revision,
)
from kubeplatform.model.errors import KindNotServed, PlatformError
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Options, Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig, has_unknown
from kubeplatform.render import composed
from kubeplatform.render.objects import (
    Event,
    Inconclusive,
    RenderError,
    annotation,
    has_other_controller,
    is_controlled_by,
    meta,
    type_of,
)
from kubeplatform.render.sources import address_of, with_string_data_encoded

if TYPE_CHECKING:
    from kubeplatform.render.composite import Composed

CANNOT_RUN = (NoAddress, NoComposition, NotKnownYet, Inconclusive)
"""Nothing is known to be wrong, and nothing is known to be right. Any other `RenderError` is a fault."""

_DEEPEST_NESTING = 10


def is_changing_composition(declared: Manifest, inventory: Inventory) -> bool:
    """Whether this run gives a Composition a new revision."""
    live = inventory.find_live(*COMPOSITIONS, meta(declared, "name"))
    if live is None or has_unknown(declared["spec"]):
        return True
    labels = dig(declared, "metadata", "labels") or {}
    relabelled = any(dig(live, "metadata", "labels", key) != value for key, value in labels.items())
    return relabelled or {**live["spec"], "mode": None} != {**declared["spec"], "mode": None}


class Planner:
    """Fills one forecast. Protobuf and gRPC are loaded only once a function has an address."""

    def __init__(self, inventory: Inventory, options: Options) -> None:
        self.forecast = Forecast()
        self._inventory = inventory
        self._options = options
        self._masker = self.forecast.masker
        self._source = PreviewSource(inventory, self.forecast)

    def learn(self, subject: Subject, live: Manifest | None) -> None:
        self._masker.learn_public(subject.manifest, subject.secret_paths)
        if live is not None:
            self._masker.learn_earlier(live, subject.secret_paths)

    def is_touched(self, future: Manifest, live: Manifest | None, definition: Definition) -> bool:
        """Whether this run changes the composite, or anything that composes it."""
        if live is None or has_unknown(future) or _inputs(future) != _inputs(live):
            return True
        name = composition_name(future, definition)
        if definition.own(live, "compositionRef", "name") not in (None, name):
            return True
        declared = self._inventory.find_declared(*COMPOSITIONS, name) if name else None
        if declared and is_changing_composition(declared.manifest, self._inventory):
            return True
        composition = self._inventory.find(*COMPOSITIONS, name) if name else None
        if composition and self._may_be_upgraded(composition):
            return True
        steps = dig(composition, "spec", "pipeline") or ()
        functions = (self._inventory.find_declared(*FUNCTIONS, step["functionRef"]["name"]) for step in steps)
        return any(is_changing_package(each.manifest, self._inventory) for each in functions if each)

    def _may_be_upgraded(self, composition: Manifest) -> bool:
        """Whether it came in a package, of which this run may install another version."""
        owners = dig(composition, "metadata", "ownerReferences") or ()
        is_packaged = any(owner.get("kind") == "ConfigurationRevision" for owner in owners)
        return is_packaged and configurations_may_add(self._inventory)

    def composite(
        self, future: Manifest, live: Manifest | None, definition: Definition, within: tuple[Ref, ...] = ()
    ) -> str:
        """Returns the name of the Composition. `within` holds the composites that this one is nested in."""
        composition = select_composition(future, definition, self._inventory)
        name = meta(composition, "name")
        revision = select_revision(future, definition, composition, self._inventory)
        if revision is not composition:
            self.forecast.remarks.append(f"{address_of(future)} stays at an earlier revision of {name}")
        if self._may_be_upgraded(revision):
            self.forecast.gaps.append(f"{name} is taken as it is now, but a Configuration may change it")
            self.forecast.hides_existing |= live is not None
        if has_unknown([future, revision]):
            raise NotKnownYet
        current = None if is_offline(self._inventory) else self._inventory.find_live(*COMPOSITIONS, name)
        self.learn(self._inventory.find_declared(*COMPOSITIONS, name) or Subject(revision), current)

        outcome = self._reconcile(future, revision, definition)
        if outcome.fatal:
            raise RenderError(outcome.fatal.removeprefix("cannot compose resources: "))
        if annotation(future, composed.PAUSED_ANNOTATION) == "true":
            self.forecast.remarks.append(
                f"{address_of(future)} is paused; nothing is composed until it resumes"
            )
        self._remark_on(outcome.events)
        if live is None:
            uid = composed.placeholder_uid({**future, "apiVersion": definition.referenceable})
            self.forecast.placeholders |= {
                uid,
                *(composed.name_suffix(uid, key) for key in outcome.resources),
            }
        else:
            for key in {*outcome.resources, *outcome.observed}:
                self._masker.add_public(composed.name_suffix(meta(live, "uid"), key))
        earlier: Mapping[str, Manifest] = outcome.resources
        if live is not None and self.is_touched(future, live, definition):
            earlier = self._composed_so_far(live, definition) or outcome.observed
        self._compare(future, outcome, earlier, (*within, address_of(future)))
        return name

    def operation(self, operation: Manifest) -> None:
        if has_unknown(operation):
            raise NotKnownYet
        with self._functions(operation) as functions:
            from kubeplatform.render.operation import as_stored, operate
            from kubeplatform.render.pipeline import Pipeline

            outcome = operate(as_stored(operation), Pipeline(functions, self._source))
        if outcome.fatal:
            raise RenderError(outcome.fatal)
        self._remark_on(outcome.events)
        for key, resource in outcome.resources.items():
            if not all((*type_of(resource), meta(resource, "name"))):
                raise RenderError(f"desired resource {key} needs an apiVersion, a kind and a name")
            what = f"{address_of(resource)} ({key})"
            if live := self._existing(resource):
                # Each Operation applies as a new manager, so it drops nothing.
                self.forecast.compare(
                    what, live, after_apply(live, with_string_data_encoded(resource), "", None)
                )
            else:
                self.forecast.added.append(what)

    def _functions(self, owner: Manifest) -> PreviewFunctions:
        steps = dig(owner, "spec", "pipeline") or ()
        return PreviewFunctions(steps, self._options, self._inventory, self._masker)

    def _reconcile(self, composite: Manifest, composition: Manifest, definition: Definition) -> "Composed":
        if composite["apiVersion"] != definition.referenceable and definition.spec("conversion", "webhook"):
            raise NotKnownYet(f"what the conversion webhook makes of it at {definition.referenceable}")
        composite = {**composite, "apiVersion": definition.referenceable}
        with self._functions(composition) as functions:
            from kubeplatform.render.composite import as_stored, reconcile
            from kubeplatform.render.pipeline import Pipeline

            if not meta(composite, "uid"):
                composite = as_stored(composite, (), definition.legacy)
            return reconcile(
                composite, composition, Pipeline(functions, self._source), legacy=definition.legacy
            )

    def _composed_so_far(self, live: Manifest, definition: Definition) -> Mapping[str, Manifest]:
        """What Crossplane applies today, which tells a field that is dropped from a server's default."""
        with suppress(*CANNOT_RUN, RenderError):
            name = definition.own(live, "compositionRef", "name")
            if composition := name and self._inventory.find_live(*COMPOSITIONS, name):
                revision = select_revision(live, definition, composition, self._inventory)
                return self._reconcile(live, revision, definition).resources
        return {}

    def _remark_on(self, events: Iterable[Event]) -> None:
        self.forecast.remarks += (event.message for event in events if event.type == "Warning")

    def _compare(
        self,
        composite: Manifest,
        outcome: "Composed",
        earlier: Mapping[str, Manifest],
        within: tuple[Ref, ...],
    ) -> None:
        for key, observed in outcome.observed.items():
            what = _called(observed, key, within)
            if key in outcome.deleted:
                self._remove(observed, key, within)
            elif key not in outcome.resources or not _same_kind(observed, outcome.resources[key]):
                self.forecast.gaps.append(f"{what} is left behind, and is no longer managed")
        for key, resource in outcome.resources.items():
            what = _called(resource, key, within) + self._kind_caveat(resource, key, composite)
            live, desired = self._existing(resource), with_string_data_encoded(resource)
            if live is None:
                self.forecast.added.append(what)
                self._nested(desired, None, within)
                continue
            if has_other_controller(live, composite):
                raise RenderError(f"{what} exists, and something else controls it; compose another name")
            previous = with_string_data_encoded(earlier.get(key, {}))
            future = after_apply(live, desired, composed.field_manager(composite), previous)
            if definition := self._definition_of(resource):
                future = definition.with_defaults(future)
            self.forecast.compare(what, live, future)
            self._nested(future, live, within)

    def _kind_caveat(self, resource: Manifest, key: str, composite: Manifest) -> str:
        if not all(type_of(resource)):
            raise RenderError(f"composed resource {key} needs an apiVersion and a kind")
        if definition := self._definition_of(resource):
            namespaced = definition.namespaced
        else:
            try:
                namespaced = (
                    is_offline(self._inventory)
                    or self._inventory.cluster.resource(*type_of(resource)).namespaced
                )
            except KindNotServed:
                return f", but the cluster does not serve {' '.join(type_of(resource))} yet"
            except PlatformError as error:
                raise NotKnownYet(f"the scope of {resource['kind']} ({error})") from error
        if meta(composite, "namespace") and not namespaced:
            raise RenderError(
                f"composed resource {key} is a cluster-scoped {resource['kind']}, which a namespaced "
                "composite cannot compose; give the XRD scope Cluster"
            )
        return ""

    def _existing(self, resource: Manifest) -> Manifest | None:
        is_made_up = any(placeholder in meta(resource, "name") for placeholder in self.forecast.placeholders)
        return None if is_made_up or is_offline(self._inventory) else self._source.live(address_of(resource))

    def _definition_of(self, resource: Manifest) -> Definition | None:
        find = declared_definition if is_offline(self._inventory) else find_definition
        definition = find(self._inventory, *type_of(resource))
        return None if definition is None or definition.is_claim else definition

    def _nested(self, future: Manifest, live: Manifest | None, within: tuple[Ref, ...]) -> None:
        if (definition := self._definition_of(future)) is None:
            return
        if len(within) >= _DEEPEST_NESTING:
            raise RenderError(
                f"composites nest more than {_DEEPEST_NESTING} deep; does a Composition compose its own kind?"
            )
        future = definition.with_defaults({"spec": {}, **future})
        try:
            self.composite(future, live, definition, within)
        except CANNOT_RUN as error:
            if self.is_touched(future, live, definition):
                self.forecast.gaps.append(f"{address_of(future)} is not rendered: {reason_of(error)}")
                self.forecast.hides_existing |= live is not None

    def _remove(self, resource: Manifest, key: str, within: tuple[Ref, ...]) -> None:
        self.forecast.removed.append(_called(resource, key, within))
        definition = self._definition_of(resource)
        if definition is None or address_of(resource) in within:
            return
        for ref in composed.composed_refs(resource, definition.legacy):
            if (inner := self._source.live(ref)) and is_controlled_by(inner, resource):
                self._remove(
                    inner, annotation(inner, composed.KEY_ANNOTATION), (*within, address_of(resource))
                )


def reason_of(error: Exception) -> str:
    """Why a pipeline could not run."""
    if isinstance(error, NotKnownYet):
        return f"it depends on {error}"
    while isinstance(error.__cause__, Inconclusive):
        error = error.__cause__
    return str(error)


def _inputs(composite: Manifest) -> object:
    return composite.get("spec"), *(
        dig(composite, "metadata", part) or {} for part in ("labels", "annotations")
    )


def _same_kind(one: Manifest, other: Manifest) -> bool:
    return address_of(one).key == address_of(other).key


def _called(resource: Manifest, key: str, within: tuple[Ref, ...]) -> str:
    parent = f", in {within[-1].kind} {within[-1].name}" if len(within) > 1 else ""
    return f"{address_of(resource)} ({key}{parent})"
