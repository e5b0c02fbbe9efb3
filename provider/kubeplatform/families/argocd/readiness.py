"""When an Application is done.

Argo CD has no `observedGeneration`: just after a change, Synced and Healthy describe the old spec.
So each stage below first proves that the part of the status which it reads is about the new one.
"""

import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from kubeplatform.families.argocd import names, windows
from kubeplatform.families.argocd.installation import installation_of, project_of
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
    return (
        _attention(seen)
        or _errors(seen)
        or _comparison(seen)
        or _operation(seen)
        or _sync(seen)
        or _health(seen.live)
    )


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
        if seen.elapsed >= SILENCE_SECONDS and _is_unwatched(seen):
            return Readiness.failed(
                "Argo CD does not watch this namespace; "
                f"add it to application.namespaces in {names.PARAMETERS}"
            )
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
        unproven = _is_settling(seen) or (kind not in _REFUSALS and not _compares_spec(seen.live))
        if is_old and _spec_changed(seen) and unproven:
            return Readiness.waiting(f"this error may be about the old spec: {kind}: {message}")
        return Readiness.failed(f"{kind}: {message}")
    return None


def _is_superseded(seen: Observation, is_old: bool) -> bool:
    """A SyncError outlives a new sync's start, and is not looked at while a window is closed."""
    return is_busy(seen.live) or _is_ours(seen) or (is_old and _closed_window(seen) is not None)


def _comparison(seen: Observation) -> Readiness | None:
    if not _compares_spec(seen.live):
        return Readiness.waiting("the status still describes the old spec")
    # A change to the dry source leaves `comparedTo` as it was.
    wanted, hydration = seen.live["spec"].get("sourceHydrator"), dig(seen.live, "status", "sourceHydrator")
    if wanted and (current := dig(hydration, "currentOperation")):
        is_current = same(current.get("sourceHydrator"), wanted)
        if is_current and current.get("phase") == "Failed":
            return Readiness.failed(f"hydration failed: {current.get('message')}")
        hydrated = is_current and current.get("phase") == "Hydrated"
        if not hydrated or not compared_since(seen.live, current.get("finishedAt")):
            return Readiness.waiting("the dry source is being hydrated")
    return None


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
        if automated and (until := _closed_window(seen)):
            return Readiness.failed(f"not synced: a sync window blocks automated syncs {until}")
        if _sync_is_spent(seen, automated):
            return Readiness.failed(
                "OutOfSync although the last sync succeeded, and Argo CD will not sync this revision again"
                f"{_out_of_sync(live)}; turn on selfHeal, pass sync=True, or ignore the difference"
            )
    return Readiness.waiting(f"{state}{_out_of_sync(live)}")


def _health(live: Manifest) -> Readiness:
    health = dig(live, "status", "health") or {}
    if health.get("status") == "Healthy":
        return Readiness.ready()
    # Degraded is not final: a new rollout, or a missing Secret arriving, heals it.
    detail = f": {health['message']}" if health.get("message") else ""
    return Readiness.waiting(f"health is {health.get('status') or 'Unknown'}{detail}")


def _sync_is_spent(seen: Observation, automated: bool) -> bool:
    live, state = seen.live, dig(seen.live, "status", "operationState") or {}
    # Status lags a finished operation by one comparison, which our refresh is for an older one.
    is_older = state == dig(seen.before, "status", "operationState")
    compared = is_older or compared_since(live, state.get("finishedAt"), strictly=True)
    if state.get("phase") != "Succeeded" or not compared:
        return False
    if not automated:
        return _is_ours(seen)
    return _synced_current(live) and not dig(live, "spec", "syncPolicy", "automated", "selfHeal")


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


def _resources_behind(live: Manifest) -> list[Manifest]:
    resources = dig(live, "status", "resources") or ()
    return [it for it in resources if it.get("status") != "Synced" and not it.get("hook")]


def _out_of_sync(live: Manifest) -> str:
    behind = [f"{it.get('kind')} {it.get('name')}" for it in _resources_behind(live)]
    return f" ({', '.join(behind[:3])}{', ...' * (len(behind) > 3)})" if behind else ""


def _closed_window(seen: Observation, *, manual: bool = False) -> str | None:
    """The controller sets no condition for a closed window, so the project has to be read."""
    # Every waiting Application asks each second, so they share a read. A closed window ends the wait,
    # so that answer is confirmed by a read of its own.
    shared = _shared_inventory(seen.cluster, int(time.monotonic() // _SHARED_SECONDS))
    if _why_closed(seen, shared, manual) is None:
        return None
    return _why_closed(seen, Inventory(connect=lambda: seen.cluster), manual)


@lru_cache(maxsize=4)
def _shared_inventory(cluster: Cluster, _period: int) -> Inventory:
    return Inventory(connect=lambda: cluster)


def _why_closed(seen: Observation, inventory: Inventory, manual: bool) -> str | None:
    try:
        manifest = project_of(seen.live, inventory)
        if manifest is None:
            return None
        project = installation_of(manifest, inventory).project(manifest)
        return windows.why_closed(
            windows.applicable(project.windows, seen.live), inventory.now, manual=manual
        )
    except NotKnownYet:
        return None


def _is_unwatched(seen: Observation) -> bool:
    inventory, namespace = Inventory(connect=lambda: seen.cluster), seen.live["metadata"]["namespace"]
    try:
        project = project_of(seen.live, inventory)
    except NotKnownYet:
        return False
    if project is None or project["metadata"]["namespace"] == namespace:
        return False
    return installation_of(project, inventory).enables_namespace(namespace) is False


def _spec_changed(seen: Observation) -> bool:
    return seen.before is not None and not same(seen.before.get("spec"), seen.live["spec"])


def _is_settling(seen: Observation) -> bool:
    return _spec_changed(seen) and seen.elapsed < SETTLING_SECONDS


def _annotation(manifest: Manifest | None, name: str) -> str:
    return dig(manifest, "metadata", "annotations", name) or ""


def _conditions(manifest: Manifest | None) -> list[tuple[str, str]]:
    return [(it.get("type", ""), it.get("message", "")) for it in dig(manifest, "status", "conditions") or ()]
