"""Stands in for Crossplane.

An XRD becomes its CRDs, and packages, composites and Operations get a status. Where every Function
of a pipeline is annotated with a Development runtime on loopback, the pipeline is really run,
by our own engine, and what it returns is applied. Otherwise nothing is composed. A claim gets a
status but no composite, there are no CompositionRevisions, and no schedule or watch fires.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

from kubeplatform.families.crossplane import kinds
from kubeplatform.families.crossplane.definitions import FUNCTIONS, Definition, defined_by
from kubeplatform.families.crossplane.schedule import schedule_fault
from kubeplatform.families.crossplane.selection import NoComposition, select_composition
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import Conflict, PlatformError
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.render import composed, composite, operation
from kubeplatform.render.functions import Functions
from kubeplatform.render.objects import (
    annotation,
    condition_of,
    is_controlled_by,
    marked,
    meta,
    with_controller,
    with_field,
)
from kubeplatform.render.pipeline import Pipeline
from kubeplatform.render.runtimes import development_address
from kubeplatform.render.sources import openapi_path
from kubeplatform.sandbox.controllers.stand_in import MANAGER, StandIn, Visit

_FINALIZER = "defined.apiextensions.crossplane.io"
_FOREGROUND = "foregroundDeletion"
_RETRY_SECONDS = 3.0

_revisits: dict[str, Callable[[float], None]] = {}
"""By UID, how to have a composite looked at again."""


def _report(
    visit: Visit, *conditions: tuple[str, bool, str] | tuple[str, bool, str, str], **status: object
) -> None:
    made = [visit.condition(*each, observedGeneration=visit.generation) for each in conditions]
    visit.set_status({**status, "conditions": made})


def _crd(definition: Definition) -> Manifest:
    xrd, category = definition.manifest, "claim" if definition.is_claim else "composite"
    versions = [
        {
            "name": version["name"],
            "served": version["served"],
            "storage": version["referenceable"],
            "schema": {"openAPIV3Schema": definition.schema(version["name"])},
            "subresources": {"status": {}, **version.get("subresources", {})},
        }
        for version in definition.versions
    ]
    spec = {
        "group": definition.spec("group"),
        "names": {**definition.names, "categories": [*definition.names.get("categories", ()), category]},
        "scope": "Namespaced" if definition.namespaced else "Cluster",
        "versions": versions,
    }
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    return with_controller(
        {**crd, "metadata": {"name": f"{definition.names['plural']}.{spec['group']}"}}, xrd
    )


def _define(visit: Visit) -> None:
    if "scope" not in visit.live["spec"] and not visit.deleting:
        # A CRD made from our models has no defaults, and this one differs by the version written.
        writers = {entry["apiVersion"] for entry in visit.live["metadata"].get("managedFields", ())}
        scope = "Namespaced" if kinds.DEFINITION.api_version in writers else "LegacyCluster"
        visit.patch([{"op": "add", "path": "/spec/scope", "value": scope}])
    definitions = [definition for _, definition in defined_by(visit.live)]
    if visit.deleting:
        remaining = [crd for each in definitions if (crd := visit.cluster.get(Ref.of(_crd(each))))]
        for crd in remaining:
            visit.cluster.delete(Ref.of(crd), uid=meta(crd, "uid"))
        visit.set_finalizer(
            _FINALIZER, present=bool(remaining) and _FINALIZER in meta(visit.live, "finalizers")
        )
        visit.again(0.2)
        return
    # Crossplane reports an XRD's failures only as events.
    if not visit.settled or visit.failure is not None:
        return
    visit.set_finalizer(_FINALIZER, present=True)
    crds = [visit.cluster.apply(_crd(each), manager=MANAGER) for each in definitions]
    if not all(condition_of(crd, "Established").get("status") == "True" for crd in crds):
        visit.again(0.1)
        return
    for each in definitions:
        reconcile = partial(_compose, xrd=visit.ref, is_claim=each.is_claim)
        visit.manage(StandIn(each.referenceable, each.names["kind"], reconcile, gone=_collect))
    established = ("Established", True, "WatchingCompositeResource")
    offered = ("Offered", True, "WatchingCompositeResourceClaim")
    _report(visit, *(offered if each.is_claim else established for each in definitions))


def _install(visit: Visit) -> None:
    if not visit.settled or visit.failure is not None:
        why = (visit.failure or "") if visit.settled else ""
        _report(
            visit,
            ("Installed", False, "UnpackingPackage", why),
            ("Healthy", False, "UnhealthyPackageRevision", why),
        )
        return
    _report(
        visit,
        ("Installed", True, "ActivePackageRevision"),
        ("Healthy", True, "HealthyPackageRevision"),
        currentIdentifier=visit.live["spec"]["package"],
        currentRevision=f"{visit.ref.name}-{visit.generation}",
    )


class _ClusterSource:
    def __init__(self, cluster: Cluster) -> None:
        self.get = cluster.get
        self._cluster = cluster

    def select(
        self, api_version: str, kind: str, namespace: str, labels: Mapping[str, str]
    ) -> Iterable[Manifest]:
        return self._cluster.list(api_version, kind, namespace, labels=labels)

    def openapi(self, api_version: str) -> Manifest | None:
        with suppress(PlatformError):
            return dict(self._cluster.request("GET", openapi_path(api_version)))
        return None


def _functions(owner: Manifest, cluster: Cluster) -> Functions | None:
    """None unless each function of the pipeline runs on this machine."""
    addresses = {}
    for step in owner["spec"]["pipeline"]:
        name = step["functionRef"]["name"]
        annotations = dig(cluster.get(Ref(*FUNCTIONS, name)), "metadata", "annotations") or {}
        addresses[name] = development_address(annotations) or ""
        host, _, port = addresses[name].rpartition(":")
        if host not in ("127.0.0.1", "localhost", "[::1]") or not port.isdigit():
            return None
    # Every stand-in shares one thread, which a function that has stopped must not hold for long.
    return Functions(addresses, timeout=20, patience=0.5)


def _compose(visit: Visit, *, xrd: Ref, is_claim: bool) -> None:
    if visit.deleting:
        _collect_first(visit)
        return
    if (manifest := visit.cluster.get(xrd)) is None:
        return
    _revisits[meta(visit.live, "uid")] = visit.again
    synced = ("Synced", True, "ReconcileSuccess")
    try:
        if annotation(visit.live, composed.PAUSED_ANNOTATION) == "true":
            _report(visit, ("Synced", False, "ReconcilePaused"))
        elif not visit.settled:
            _report(visit, synced, ("Ready", False, "Creating"))
        elif visit.failure is not None:
            raise PlatformError(visit.failure)
        elif is_claim or not _run_composition(visit, Definition(manifest)):
            _report(visit, synced, ("Ready", True, "Available"))
    except Conflict:
        raise
    except (PlatformError, NoComposition) as error:
        # As in Crossplane, Ready is left as it was.
        failed = visit.condition("Synced", False, "ReconcileError", str(error))
        visit.set_status(marked(visit.live, failed)["status"])
        if visit.failure is None:
            visit.memo["delay"] = visit.memo.get("delay", _RETRY_SECONDS / 4) * 2
            visit.again(visit.memo["delay"])
    _revisit_owners(visit.live)


def _run_composition(visit: Visit, definition: Definition) -> bool:
    cluster = visit.cluster
    composition = select_composition(visit.live, definition, Inventory(connect=lambda: cluster))
    _set_own(visit, definition, "compositionRef", {"name": meta(composition, "name")})
    if (functions := _functions(composition, cluster)) is None:
        return False
    with functions:
        pipeline = Pipeline(functions, _ClusterSource(cluster))
        outcome = composite.reconcile(visit.live, composition, pipeline, legacy=definition.legacy)
    if outcome.fatal:
        raise PlatformError(outcome.fatal)
    for resource in outcome.deleted.values():
        cluster.delete(Ref.of(resource), uid=meta(resource, "uid"))
    _set_own(visit, definition, "resourceRefs", definition.own(outcome.composite, "resourceRefs"))
    created = outcome.resources.keys() - outcome.observed.keys()
    for resource in outcome.resources.values():
        cluster.apply(resource, manager=composed.field_manager(visit.live))
    conditions = [
        {**each, "observedGeneration": visit.generation} for each in outcome.composite["status"]["conditions"]
    ]
    visit.set_status({**outcome.composite["status"], "conditions": conditions})
    if created or condition_of(visit.live, "Ready").get("status") != "True":
        visit.again(0 if created else _RETRY_SECONDS)
    return True


def _set_own(visit: Visit, definition: Definition, field: str, value: object) -> None:
    if definition.own(visit.live, field) != value:
        spec = with_field(visit.live, (*composed.machinery(definition.legacy), field), value)["spec"]
        visit.patch([{"op": "replace", "path": "/spec", "value": spec}])


def _revisit_owners(live: Manifest) -> None:
    for owner in live["metadata"].get("ownerReferences", ()):
        if again := _revisits.get(owner["uid"]):
            again(0)


def _revise(_: Visit) -> None:
    for again in _revisits.values():
        again(0)


def _controlled(owner: Manifest, cluster: Cluster) -> list[Manifest]:
    refs = (ref for legacy in (True, False) for ref in composed.composed_refs(owner, legacy))
    return [live for ref in refs if (live := cluster.get(ref)) and is_controlled_by(live, owner)]


def _collect(gone: Manifest, cluster: Cluster, *, foreground: bool = False) -> None:
    """The real garbage collector does this too, but takes half a minute to learn of a new kind."""
    _revisits.pop(meta(gone, "uid"), None)
    for live in _controlled(gone, cluster):
        is_composite = bool(_controlled(live, cluster))
        cluster.delete(Ref.of(live), uid=meta(live, "uid"), foreground=foreground and is_composite)


def _collect_first(visit: Visit) -> None:
    """The same for a deletion in the foreground, which ends only when the composed resources have gone."""
    if _FOREGROUND not in meta(visit.live, "finalizers"):
        return
    _collect(visit.live, visit.cluster, foreground=True)
    if _controlled(visit.live, visit.cluster):
        visit.again(0.2)
    else:
        visit.set_finalizer(_FOREGROUND, present=False)


def _operate(visit: Visit) -> None:
    if visit.deleting or condition_of(visit.live, "Succeeded").get("status") in ("True", "False"):
        return
    if not visit.settled:
        running = {**visit.condition("Succeeded", False, "PipelineRunning"), "status": "Unknown"}
        visit.set_status(marked(visit.live, running)["status"])
        return
    try:
        if visit.failure is not None:
            raise PlatformError(visit.failure)
        if functions := _functions(visit.live, visit.cluster):
            with functions:
                outcome = operation.operate(visit.live, Pipeline(functions, _ClusterSource(visit.cluster)))
            if outcome.fatal:
                raise PlatformError(outcome.fatal)
            for resource in outcome.resources.values():
                visit.cluster.apply(
                    resource, manager=f"ops.crossplane.io/operation/{meta(visit.live, 'uid')}"
                )
    except PlatformError as error:
        limit = visit.live["spec"].get("retryLimit", 5)
        message = f"failure limit of {limit} reached"
        _report(visit, ("Succeeded", False, "PipelineError", f"{message}: {error}"), failures=limit)
    else:
        _report(visit, ("Succeeded", True, "PipelineSuccess"), ("Synced", True, "ReconcileSuccess"))


def _schedule(visit: Visit) -> None:
    if visit.settled and (fault := visit.failure or schedule_fault(visit.live["spec"]["schedule"])):
        _report(visit, ("Scheduling", False, "ScheduleInvalid", fault))
    elif visit.settled:
        _report(visit, ("Scheduling", True, "ScheduleActive"))


def _watch(visit: Visit) -> None:
    if visit.settled and (fault := visit.failure):
        _report(visit, ("Watching", False, "WatchFailed", fault), ("Synced", False, "ReconcileError", fault))
    elif visit.settled:
        _report(visit, ("Watching", True, "WatchActive"), ("Synced", True, "ReconcileSuccess"))


STAND_INS = [
    StandIn(kind.api_version, kind.kind, reconcile)
    for kind, reconcile in (
        (kinds.DEFINITION_V1, _define),
        (kinds.COMPOSITION, _revise),
        (kinds.FUNCTION, _install),
        (kinds.PROVIDER, _install),
        (kinds.CONFIGURATION, _install),
        (kinds.OPERATION, _operate),
        (kinds.CRON_OPERATION, _schedule),
        (kinds.WATCH_OPERATION, _watch),
    )
]
