"""One reconcile of a composite: what it composes, what it deletes, and what it reports."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kubeplatform.model.ref import Ref, describe, group_of
from kubeplatform.model.values import Manifest, dig, with_metadata
from kubeplatform.render import composed, messages
from kubeplatform.render.objects import (
    CONDITIONED,
    NAMED,
    OBJECT,
    PIPELINE,
    REFERENCE,
    Event,
    RenderError,
    annotation,
    condition,
    conditions_of,
    has_other_controller,
    is_controlled_by,
    label,
    marked,
    meta,
    quoted,
    require_shape,
    type_of,
    with_conditions,
    with_field,
)
from kubeplatform.render.pipeline import Pipeline, fatal_error, result_event, results_before_fatal, step_name
from kubeplatform.render.sources import Source, address_of, secret_data

_COMPOSE = "ComposeResources"
_SYSTEM_CONDITIONS = ("Ready", "Synced", "Healthy", "UpToDate", "Responsive")
_STATUSES = {messages.STATUS_TRUE: "True", messages.STATUS_FALSE: "False"}
_UNDETERMINED = "A fatal error occurred before the status of this condition could be determined."
_DEFINITION_VERSIONS = ("apiextensions.crossplane.io/v1", "apiextensions.crossplane.io/v2")

_MACHINERY = {"resourceRefs": [REFERENCE], "compositionRef": NAMED}
_LEGACY_SPEC = {**_MACHINERY, "claimRef": REFERENCE, "writeConnectionSecretToRef": NAMED}
_STATUS = {**CONDITIONED, "claimConditionTypes": [str]}
_COMPOSITION = {**OBJECT, "spec": {"pipeline": PIPELINE, "compositeTypeRef": REFERENCE}}


@dataclass
class Composed:
    """The outcome. Resources are keyed by the names that the pipeline knows them by."""

    composite: Manifest
    observed: dict[str, Manifest] = field(default_factory=dict)
    resources: dict[str, Manifest] = field(default_factory=dict)
    deleted: dict[str, Manifest] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    fatal: str = ""
    """If a step returned a fatal result, the error. Nothing is then composed or deleted."""


def legacy_by(definition: Manifest | None, composite: Manifest) -> bool:
    """Whether `composite` is a legacy one, given its XRD if there is one."""
    if definition is None:
        return False
    name = f"CompositeResourceDefinition {quoted(meta(definition, 'name'))}"
    if definition.get("apiVersion") not in _DEFINITION_VERSIONS:
        raise RenderError(
            f"{name} has unrecognized apiVersion {quoted(type_of(definition)[0])} "
            f"(expected one of [{' '.join(_DEFINITION_VERSIONS)}])"
        )
    defined = dig(definition, "spec", "group"), dig(definition, "spec", "names", "kind")
    given = group_of(str(type_of(composite)[0])), type_of(composite)[1]
    if defined != given:
        text = "Group={} Kind={}".format
        raise RenderError(f"{name} (composite {text(*defined)}) does not match the input XR's {text(*given)}")
    return composed.is_legacy(definition)


def as_stored(composite: Manifest, observed: Sequence[Manifest], legacy: bool) -> Manifest:
    """A composite as a cluster would hold it: with a UID, and pointing at its observed resources."""
    spec = _LEGACY_SPEC if legacy else {"crossplane": _MACHINERY}
    require_shape(composite, {**OBJECT, "spec": spec, "status": _STATUS}, describe(composite))
    if not all((*type_of(composite), meta(composite, "name"))):
        raise RenderError("the composite resource needs an apiVersion, a kind and a metadata.name")
    uid = meta(composite, "uid") or composed.placeholder_uid(composite)
    composite = with_metadata(composite, uid=uid, resourceVersion="999")
    faults = []
    for resource in observed:
        require_shape(resource, OBJECT, describe(resource))
        name = f"observed resource {meta(resource, 'name')}"
        if has_other_controller(resource, composite):
            faults.append(f"{name} has a controller ref but is not controlled by the XR")
        if meta(composite, "namespace") not in ("", meta(resource, "namespace")):
            faults.append(f"{name} is not in the same namespace as the XR")
    if faults:
        raise RenderError(f"invalid observed resources: {'; '.join(faults)}")
    path = (*composed.machinery(legacy), "resourceRefs")
    return with_field(composite, path, composed.resource_refs(composite, observed)) if observed else composite


def reconcile(composite: Manifest, composition: Manifest, pipeline: Pipeline, *, legacy: bool) -> Composed:
    """Run `composition` for a composite that `as_stored` or a cluster has prepared."""
    require_shape(composition, _COMPOSITION, describe(composition))
    return _Reconcile(composite, pipeline, legacy).run(composition)


def observe(composite: Manifest, source: Source, legacy: bool) -> dict[str, Manifest]:
    """The existing resources of a composite, by key."""
    observed = {}
    for ref in composed.composed_refs(composite, legacy):
        resource = source.get(ref)
        if resource is None or has_other_controller(resource, composite):
            continue
        if not (key := annotation(resource, composed.KEY_ANNOTATION)):
            raise RenderError(
                "cannot get existing composed resources: encountered composed resource without required "
                f"{quoted(composed.KEY_ANNOTATION)} annotation: {ref}"
            )
        observed[key] = resource
    return observed


class _Reconcile:
    def __init__(self, composite: Manifest, pipeline: Pipeline, legacy: bool) -> None:
        self.xr = composite
        self.pipeline = pipeline
        self.legacy = legacy
        self.outcome = Composed(composite)
        self.events = self.outcome.events
        self.function_conditions: list[Any] = []

    def run(self, composition: Manifest) -> Composed:
        self._mark(condition("Responsive", "True", "WatchCircuitClosed"))
        if not self._is_idle():
            self._configure(composition)
            try:
                self._compose(dig(composition, "spec", "pipeline") or ())
            except RenderError as error:
                raise type(error)(f"cannot compose resources: {error}") from error
        self.outcome.composite = self.xr
        return self.outcome

    def _mark(self, *conditions: Manifest) -> None:
        self.xr = marked(self.xr, *conditions)

    def _is_idle(self) -> bool:
        if annotation(self.xr, composed.PAUSED_ANNOTATION) == "true":
            paused = "Reconciliation {}is paused via the pause annotation".format
            self.events.append(Event("Normal", "ReconciliationPaused", paused("")))
            self._mark(condition("Synced", "False", "ReconcilePaused", paused("(including deletion) ")))
            return True
        token = annotation(self.xr, "crossplane.io/reconcile-requested-at")
        if token and token != dig(self.xr, "status", "lastHandledReconcileAt"):
            self.events.append(Event("Normal", "ReconcileRequestHandled", "Handling reconcile request"))
            self.xr = with_field(self.xr, ("status", "lastHandledReconcileAt"), token)
        if meta(self.xr, "deletionTimestamp"):
            self._mark(
                condition("Ready", "False", "Deleting"), condition("Synced", "True", "ReconcileSuccess")
            )
            return True
        return False

    def _configure(self, composition: Manifest) -> None:
        path, name = (*composed.machinery(self.legacy), "compositionRef"), meta(composition, "name")
        if dig(self.xr, *path) != {"name": name}:
            self.xr = with_field(self.xr, path, {"name": name})
            self.events.append(
                Event("Normal", "SelectComposition", f"Successfully selected composition: {name}")
            )
        if not label(self.xr, composed.COMPOSITE_LABEL):
            self.xr = with_metadata(self.xr, labels={composed.COMPOSITE_LABEL: meta(self.xr, "name")})
        composes = type_of(dig(composition, "spec", "compositeTypeRef") or {})
        if composes != type_of(self.xr):
            raise RenderError(
                "cannot configure composite resource: referenced composition is not compatible with this "
                f"composite resource: its compositeTypeRef is {' '.join(composes).strip() or 'missing'}, "
                f"not {' '.join(type_of(self.xr))}"
            )
        namespace = dig(composition, "spec", "writeConnectionSecretsToNamespace")
        path = ("spec", "writeConnectionSecretToRef")
        if self.legacy and namespace is not None and dig(self.xr, *path) is None:
            self.xr = with_field(self.xr, path, {"name": meta(self.xr, "uid"), "namespace": namespace})

    def _compose(self, steps: Iterable[Manifest]) -> None:
        self.outcome.observed = observe(self.xr, self.pipeline.source, self.legacy)
        observed = self._observed_state()
        first_result = len(self.events)
        for step in steps:
            credentials = self.pipeline.credentials(step, "Composition")
            try:
                response = self.pipeline.run(step, credentials, observed)
            except RenderError as error:
                name = quoted(step_name(step))
                raise type(error)(f"cannot run Composition pipeline step {name}: {error}") from error
            self.function_conditions += response.conditions
            self._record_results(step, response)
            if fatal := fatal_error(step, response):
                self.outcome.fatal = f"cannot compose resources: {fatal}"
                self.events.insert(first_result, Event("Warning", _COMPOSE, self.outcome.fatal))
                self._report_failure()
                return
        desired = self.pipeline.desired_resources()
        self.outcome.resources = {key: self._resource(key, each) for key, each in desired.items()}
        self.outcome.deleted = {
            key: composed.released(resource)
            for key, resource in self.outcome.observed.items()
            if key not in desired and is_controlled_by(resource, self.xr)
        }
        self._report_success([key for key, each in desired.items() if each.ready != messages.READY_TRUE])

    def _observed_state(self) -> Any:
        state = messages.State()
        messages.fill(state.composite.resource, self.xr)
        if self.legacy:
            state.composite.connection_details.update(self._connection_details(self.xr))
        for key, resource in self.outcome.observed.items():
            messages.fill(state.resources[key].resource, resource)
            state.resources[key].connection_details.update(self._connection_details(resource))
        return state

    def _connection_details(self, owner: Manifest) -> Mapping[str, bytes]:
        name, namespace = (dig(owner, "spec", "writeConnectionSecretToRef", part) for part in NAMED)
        if not name:
            return {}
        ref = Ref("v1", "Secret", str(name), meta(owner, "namespace") or str(namespace or ""))
        return secret_data(self.pipeline.source.get(ref) or {})

    def _record_results(self, step: Manifest, response: Any) -> None:
        for result in results_before_fatal(response):
            event = result_event(step, result, result.reason or _COMPOSE)
            self.events.append(event)
            if result.severity and result.target == messages.TARGET_COMPOSITE_AND_CLAIM and self._has_claim():
                self.events.append(Event(event.type, event.reason, result.message))

    def _has_claim(self) -> bool:
        ref = dig(self.xr, "spec", "claimRef") or {}
        return self.legacy and self.pipeline.source.get(address_of({**ref, "metadata": ref})) is not None

    def _resource(self, key: str, desired: Any) -> Manifest:
        resource = messages.plain(desired.resource)
        require_shape(resource, OBJECT, f"composed resource {quoted(key)}")
        if key in self.outcome.observed:
            resource = composed.with_identity_of(resource, self.outcome.observed[key])
        wanted, forced = meta(resource, "namespace"), meta(self.xr, "namespace")
        if wanted and forced and wanted != forced:
            message = (
                f"cannot create composed resource {quoted(key)} in namespace {quoted(wanted)}, "
                f"using XR namespace {quoted(forced)} instead"
            )
            self.events.append(Event("Warning", "NamespaceOverridden", message))
        return composed.compose(resource, key, self.xr)

    def _apply_function_conditions(self) -> None:
        for each in self.function_conditions:
            if each.type in _SYSTEM_CONDITIONS:
                continue
            status = _STATUSES.get(each.status, "Unknown")
            self.xr = with_conditions(self.xr, condition(each.type, status, each.reason, each.message))
            shared = dig(self.xr, "status", "claimConditionTypes") or []
            if self.legacy and each.target == messages.TARGET_COMPOSITE_AND_CLAIM and each.type not in shared:
                self.xr = with_field(self.xr, ("status", "claimConditionTypes"), [*shared, each.type])

    def _report_failure(self) -> None:
        self._mark(condition("Synced", "False", "ReconcileError", self.outcome.fatal))
        self._apply_function_conditions()
        determined = {*_SYSTEM_CONDITIONS, *(each.type for each in self.function_conditions)}
        for each in conditions_of(self.xr):
            if each.get("type") not in determined:
                self._mark({**each, "status": "Unknown", "reason": "FatalError", "message": _UNDETERMINED})

    def _report_success(self, unready: Sequence[str]) -> None:
        desired = (self.pipeline.desired or messages.State()).composite
        status = messages.plain(desired.resource).get("status") or {}
        require_shape(status, _STATUS, "the desired composite resource", ("status",))
        refs = sorted(
            composed.resource_refs(self.xr, self.outcome.resources.values()),
            key=lambda ref: "".join(ref.values()),
        )
        # Only what Crossplane itself applies to the composite is reported.
        partial = {
            "apiVersion": self.xr["apiVersion"],
            "kind": self.xr["kind"],
            "metadata": {part: meta(self.xr, part) for part in NAMED if meta(self.xr, part)},
            "status": status,
        }
        partial = with_field(partial, (*composed.machinery(self.legacy), "resourceRefs"), refs)
        self.xr = with_conditions(partial, *conditions_of(self.xr))
        self._apply_function_conditions()

        for key in unready:
            self.events.append(Event("Normal", _COMPOSE, f"Composed resource {quoted(key)} is not yet ready"))
        if desired.ready == messages.READY_FALSE:
            ready = condition("Ready", "False", "Creating")
        elif unready and desired.ready != messages.READY_TRUE:
            ready = condition("Ready", "False", "Creating", f"Unready resources: {_first_three(unready)}")
        else:
            ready = condition("Ready", "True", "Available")
        self._mark(condition("Synced", "True", "ReconcileSuccess"), ready)


def _first_three(names: Sequence[str]) -> str:
    if len(names) > 3:
        return f"{', '.join(names[:3])}, and {len(names) - 3} more"
    return "{}, {}, and {}".format(*names) if len(names) == 3 else ", ".join(names)
