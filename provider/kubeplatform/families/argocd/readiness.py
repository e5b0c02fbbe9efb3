"""When an Application is done.

Argo CD has no `observedGeneration`: just after a change, Synced and Healthy describe the old spec.
So each stage below first proves that the part of the status which it reads is about the new one.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from kubeplatform.families.argocd import names, windows
from kubeplatform.families.argocd.installation import Installation, Project, installation_of, project_of
from kubeplatform.families.argocd.specs import is_automated, records_sources, same
from kubeplatform.families.argocd.syncing import compared_since, is_busy, run_of
from kubeplatform.families.argocd.syntax.scalars import parse_bool
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, NotKnownYet, dig

# A refresh that was already in flight can answer for the old spec. The controller's next one
# follows at once, so a result that may be such an answer is given this long to be replaced.
SETTLING_SECONDS = 10.0
# How long a controller gets to write any status before its settings are suspected.
SILENCE_SECONDS = 20.0
_SHARED_SECONDS = 5

_REFUSALS = ("InvalidSpecError", "UnknownError")


def readiness(seen: Observation) -> Readiness:
    answer = (
        _attention(seen)
        or _errors(seen)
        or _hydration(seen)
        or _comparison(seen)
        or _operation(seen)
        or _sync(seen)
        or _health(seen.live)
    )
    if answer.state != "ready":
        return answer
    return Readiness.ready("; also, ".join(filter(None, (answer.message, *_caveats(seen)))))


def status(live: Manifest) -> Mapping[str, Any]:
    sync = dig(live, "status", "sync") or {}
    revisions = sync.get("revisions") or ([sync["revision"]] if sync.get("revision") else [])
    return {
        "sync": sync.get("status"),
        "health": dig(live, "status", "health", "status"),
        "revision": next(iter(revisions), None),
        "revisions": revisions,
        "images": dig(live, "status", "summary", "images") or [],
        "urls": dig(live, "status", "summary", "externalURLs") or [],
        "conditions": [{"type": kind, "message": message} for kind, message in _conditions(live)],
    }


def _attention(seen: Observation) -> Readiness | None:
    """Has the controller looked at the object since the write?"""
    if parse_bool(_annotation(seen.live, names.SKIP_RECONCILE_ANNOTATION)):
        reason = f"Argo CD ignores it because of the annotation {names.SKIP_RECONCILE_ANNOTATION}"
        if _annotation(seen.desired, names.SKIP_RECONCILE_ANNOTATION):
            return Readiness.ready(reason)
        return Readiness.failed(f"{reason}; remove that, or pass wait=False")
    if not seen.live.get("status"):
        if seen.elapsed >= SILENCE_SECONDS and (unwatched := _unwatched_namespace(seen)):
            return Readiness.failed(unwatched)
        return Readiness.waiting("Argo CD has written no status; is it running, and watching this namespace?")
    if _annotation(seen.live, names.REFRESH_ANNOTATION):
        return Readiness.waiting("Argo CD has yet to compare the new spec")
    if _is_settling(seen) and _annotation(seen.before, names.REFRESH_ANNOTATION):
        return Readiness.waiting("Argo CD may have answered an earlier refresh")
    return None


def _errors(seen: Observation) -> Readiness | None:
    """Comes before the comparison, which the controller leaves as it was when it refuses a spec."""
    inherited = _conditions(seen.before)
    for kind, message in _conditions(seen.live):
        is_old = (kind, message) in inherited
        if not kind.endswith("Error") or (kind == "SyncError" and _is_superseded(seen, is_old)):
            continue
        if kind == "ComparisonError" and (hydration := _hydration(seen)):
            return hydration  # The branch or path that it cannot read may be about to be written.
        unproven = _is_settling(seen) or (kind not in _REFUSALS and not _compares_spec(seen.live))
        if is_old and _spec_changed(seen) and unproven:
            return Readiness.waiting(f"this error may be about the old spec: {kind}: {message}")
        return Readiness.failed(f"{kind}: {message}")
    return None


def _is_superseded(seen: Observation, is_old: bool) -> bool:
    """A SyncError outlives a new sync's start, and is not looked at while a window is closed."""
    return is_busy(seen.live) or _is_ours(seen) or (is_old and _closed_window(seen) is not None)


def _hydration(seen: Observation) -> Readiness | None:
    """A change to the dry source leaves `comparedTo` as it was, so that proves nothing of it."""
    wanted, current = seen.live["spec"].get("sourceHydrator"), _last_hydration(seen.live)
    if not wanted or (not current and seen.elapsed >= SILENCE_SECONDS):
        return None
    phase = current.get("phase") if same(current.get("sourceHydrator"), wanted) else None
    if phase == "Failed":
        reason = f"hydration failed: {current.get('message')}"
        # The refresh makes Argo CD try again, but in a queue of its own.
        may_retry = current == _last_hydration(seen.before) and seen.elapsed < SETTLING_SECONDS
        return Readiness.waiting(f"an earlier {reason}") if may_retry else Readiness.failed(reason)
    # A comparison of another commit in the very second of the push came before it.
    commit = None if wanted.get("hydrateTo") else current.get("hydratedSHA")
    other_commit = bool(commit) and commit != dig(seen.live, "status", "sync", "revision")
    if phase == "Hydrated" and compared_since(seen.live, current.get("finishedAt"), strictly=other_commit):
        return None
    return Readiness.waiting("the dry source is being hydrated")


def _last_hydration(application: Manifest | None) -> Manifest:
    return dig(application, "status", "sourceHydrator", "currentOperation") or {}


def _comparison(seen: Observation) -> Readiness | None:
    return None if _compares_spec(seen.live) else Readiness.waiting("the status still describes the old spec")


def _operation(seen: Observation) -> Readiness | None:
    state = dig(seen.live, "status", "operationState") or {}
    phase, message = state.get("phase"), state.get("message") or "no message"
    if phase == "Running" and "blocked by sync window" in message:
        until = _closed_window(seen, manual=not dig(state, "operation", "initiatedBy", "automated"))
        if until:
            return Readiness.failed(f"the sync is queued, and blocked by a sync window {until}")
    if phase == "Running" and state.get("finishedAt"):
        return Readiness.waiting(f"a sync attempt failed and will be retried: {message}")
    if is_busy(seen.live):
        running = phase in ("Running", "Terminating")
        return Readiness.waiting(f"sync {phase}: {message}" if running else "the sync has yet to start")
    if phase in ("Failed", "Error") and (_is_ours(seen) or _synced_current(seen.live)):
        return Readiness.failed(f"sync {phase}: {message}")
    if _is_ours(seen) and not compared_since(seen.live, state.get("finishedAt")):
        return Readiness.waiting("the sync has finished, and its result has yet to be compared")
    return None


def _sync(seen: Observation) -> Readiness | None:
    """Is it Synced, and if not, will it ever be?"""
    live = seen.live
    state, health = (dig(live, "status", part, "status") or "Unknown" for part in ("sync", "health"))
    automated = is_automated(live["spec"])
    if not automated and not seen.options.get("sync"):
        if (state, health) == ("Synced", "Healthy"):
            return Readiness.ready()
        return Readiness.ready(f"{state} and {health}, with automated sync off; pass sync=True to sync it")
    if state == "Synced":
        return None
    if state == "OutOfSync":
        if _only_pruning_remains(live) and not dig(live, "spec", "syncPolicy", "automated", "prune"):
            caveat = "OutOfSync only because of objects to prune, and pruning is off"
            return Readiness.ready(caveat) if health == "Healthy" else _health(live)
        if not _status_lags(seen) and (reason := _why_it_stays_behind(seen)):
            return Readiness.failed(reason)
    return Readiness.waiting(f"{state}{_out_of_sync(live)}")


def _status_lags(seen: Observation) -> bool:
    """Status lags a finished operation by one comparison, which our refresh is for an older one."""
    state = dig(seen.live, "status", "operationState")
    if not state or state == dig(seen.before, "status", "operationState"):
        return False
    return not compared_since(seen.live, state.get("finishedAt"), strictly=True)


def _why_it_stays_behind(seen: Observation) -> str | None:
    """For an Application that is OutOfSync, with no operation under way."""
    live, policy = seen.live, seen.live["spec"].get("syncPolicy") or {}
    automated = is_automated(live["spec"])
    if automated and (until := _closed_window(seen)):
        return f"not synced: a sync window blocks automated syncs {until}"
    if dig(live, "status", "operationState", "phase") != "Succeeded":
        return None
    still = f"OutOfSync{_out_of_sync(live)} although the last sync succeeded"
    heals = automated and dig(policy, "automated", "selfHeal")
    if _is_ours(seen) and not heals and (not automated or _synced_current(live)):
        return f"{still}; if something else changes these objects, list the fields in ignoreDifferences"
    if automated and not heals and _synced_current(live):
        return (
            f"{still}, and Argo CD will not sync this revision again; "
            "turn on selfHeal, pass sync=True, or ignore the difference"
        )
    if automated and not dig(policy, "automated", "prune") and _only_namespace_differs(live):
        return (
            "OutOfSync only in managedNamespaceMetadata, which automated sync skips unless it prunes; "
            "pass sync=True"
        )
    return None


def _health(live: Manifest) -> Readiness:
    health = dig(live, "status", "health") or {}
    if health.get("status") == "Healthy":
        return Readiness.ready()
    # Degraded is not final: a new rollout, or a missing Secret arriving, heals it.
    detail = f": {health['message']}" if health.get("message") else ""
    return Readiness.waiting(f"health is {health.get('status') or 'Unknown'}{detail}")


def _caveats(seen: Observation) -> Iterator[str]:
    hydrator = seen.live["spec"].get("sourceHydrator")
    if hydrator and not _last_hydration(seen.live):
        yield f"nothing has been hydrated; set hydrator.enabled in {names.PARAMETERS}"
    elif staging := dig(hydrator, "hydrateTo", "targetBranch"):
        yield f"the hydrated manifests go to branch {staging}, and are deployed only once they are promoted"
    if (finalizer := _cascading_finalizer(seen.live)) and not _cascading_finalizer(seen.desired):
        yield (
            f"deleting it will delete its workloads, since someone else gave it the finalizer {finalizer}; "
            "remove that, or pass cascade=True if it is meant"
        )


def _cascading_finalizer(application: Manifest) -> str | None:
    finalizers = dig(application, "metadata", "finalizers") or ()
    return next((name for name in finalizers if name.startswith(names.RESOURCES_FINALIZER)), None)


def _compares_spec(live: Manifest) -> bool:
    spec, compared = live["spec"], dig(live, "status", "sync", "comparedTo")
    return records_sources(compared, spec) and all(
        same(dig(compared, key), spec.get(key)) for key in ("destination", "ignoreDifferences")
    )


def _synced_current(live: Manifest) -> bool:
    """Whether the last operation was for today's source and revision."""
    result = dig(live, "status", "operationState", "syncResult")
    key = "revisions" if live["spec"].get("sources") else "revision"
    revision = dig(live, "status", "sync", key)
    return result is not None and records_sources(result, live["spec"]) and result.get(key) == revision


def _is_ours(seen: Observation) -> bool:
    run = run_of(dig(seen.live, "status", "operationState", "operation"))
    return run is not None and run == seen.memo.get("run")


def _only_pruning_remains(live: Manifest) -> bool:
    behind = _resources_behind(live)
    return bool(behind) and all(resource.get("requiresPruning") for resource in behind)


def _only_namespace_differs(live: Manifest) -> bool:
    wanted = dig(live, "spec", "syncPolicy", "managedNamespaceMetadata")
    synced = dig(live, "status", "operationState", "syncResult", "managedNamespaceMetadata")
    # Unlike elsewhere, a hook counts: it has no status, which is enough for Argo CD to sync.
    in_step = all(it.get("status") == "Synced" for it in dig(live, "status", "resources") or ())
    return in_step and wanted is not None and wanted != synced


def _resources_behind(live: Manifest) -> list[Manifest]:
    resources = dig(live, "status", "resources") or ()
    return [it for it in resources if it.get("status") != "Synced" and not it.get("hook")]


def _out_of_sync(live: Manifest) -> str:
    behind = [f"{it.get('kind')} {it.get('name')}" for it in _resources_behind(live)]
    return f" ({', '.join(behind[:3])}{', ...' * (len(behind) > 3)})" if behind else ""


def _closed_window(seen: Observation, *, manual: bool = False) -> str | None:
    """The controller sets no condition for a closed window, so the project has to be read."""

    def why_closed(project: Project, _: Installation) -> str | None:
        applicable = windows.applicable(project.windows, seen.live)
        return windows.why_closed(applicable, datetime.now(UTC), manual=manual)

    return _obstacle(seen, why_closed)


def _unwatched_namespace(seen: Observation) -> str | None:
    def why_unwatched(project: Project, installation: Installation) -> str | None:
        namespace = seen.live["metadata"]["namespace"]
        if namespace == project.namespace or installation.enables_namespace(namespace) is not False:
            return None
        return (
            f"Argo CD does not watch namespace {namespace}; move this to {project.namespace}, "
            f"or add {namespace} to application.namespaces in {names.PARAMETERS}"
        )

    return _obstacle(seen, why_unwatched)


def _obstacle(seen: Observation, find: Callable[[Project, Installation], str | None]) -> str | None:
    """Every waiting Application asks each second, so they share a read.

    An obstacle ends the wait, so that answer is confirmed by a read of its own.
    """

    def ask(inventory: Inventory) -> str | None:
        with suppress(NotKnownYet):
            if manifest := project_of(seen.live, inventory):
                installation = installation_of(manifest, inventory)
                return find(installation.project(manifest), installation)
        return None

    shared = _shared_inventory(seen.cluster, int(time.monotonic() // _SHARED_SECONDS))
    return ask(shared) and ask(Inventory(connect=lambda: seen.cluster))


@lru_cache(maxsize=4)
def _shared_inventory(cluster: Cluster, _period: int) -> Inventory:
    return Inventory(connect=lambda: cluster)


def _spec_changed(seen: Observation) -> bool:
    return seen.before is not None and not same(seen.before.get("spec"), seen.live["spec"])


def _is_settling(seen: Observation) -> bool:
    return _spec_changed(seen) and seen.elapsed < SETTLING_SECONDS


def _annotation(manifest: Manifest | None, name: str) -> str:
    return dig(manifest, "metadata", "annotations", name) or ""


def _conditions(manifest: Manifest | None) -> list[tuple[str, str]]:
    return [(it.get("type", ""), it.get("message", "")) for it in dig(manifest, "status", "conditions") or ()]
