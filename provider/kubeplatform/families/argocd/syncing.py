"""Asking the controller to compare or to sync an Application."""

import hashlib
import json
import time
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from kubeplatform.families.argocd.names import REFRESH_ANNOTATION
from kubeplatform.families.argocd.specs import records_sources
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.errors import Conflict, PlatformError
from kubeplatform.model.kind import Observation, Options
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, with_metadata

# Entries of an operation's `info`, which come back in its state and so identify it.
_RUN = f"{FIELD_MANAGER}/run"
_SPEC = f"{FIELD_MANAGER}/spec"
PATIENCE_SECONDS = 120.0
"""For someone else's operation to finish."""
REFRESH_PATIENCE_SECONDS = 20.0
"""For the write's refresh, where the sync depends on its answer."""


def request_refresh(body: Manifest, options: Options) -> Manifest:
    """The controller removes this annotation in the patch that reports on the new spec."""
    if dig(body, "metadata", "annotations", REFRESH_ANNOTATION):
        return body
    return with_metadata(body, annotations={REFRESH_ANNOTATION: "normal"})


def run_of(operation: Manifest | None) -> str | None:
    return _info(operation).get(_RUN)


def is_busy(application: Manifest) -> bool:
    phase = dig(application, "status", "operationState", "phase")
    return application.get("operation") is not None or phase in ("Running", "Terminating")


def compared_since(application: Manifest, moment: str | None, *, strictly: bool = False) -> bool:
    """Both times are the controller's own, in UTC and to the second, so they sort as text."""
    compared = dig(application, "status", "reconciledAt")
    if not compared or not moment:
        return not strictly
    return bool(compared > moment if strictly else compared >= moment)


def start_sync(seen: Observation) -> Mapping[str, Any]:
    """Starts a sync of this spec, unless one is under way or has done its job."""
    if not seen.options.get("sync"):
        return {}
    ref, run = Ref.of(seen.live), uuid4().hex
    spec = hashlib.sha256(json.dumps(seen.desired["spec"], sort_keys=True).encode()).hexdigest()[:16]
    began = time.monotonic()
    while live := seen.cluster.get(ref):
        operation = live.get("operation") or dig(live, "status", "operationState", "operation")
        if run_of(operation) == run:
            return {"run": run}  # The patch got through although its reply did not.
        is_same_spec, elapsed = _info(operation).get(_SPEC) == spec, time.monotonic() - began
        if _needs_refresh_first(live, is_same_spec) and elapsed < REFRESH_PATIENCE_SECONDS:
            time.sleep(0.25)
            continue
        if is_same_spec and _still_serves(live):
            return {"run": run_of(operation)}
        if is_busy(live) and _is_automated_sync_of(operation, live, seen.before):
            return {}
        if elapsed > PATIENCE_SECONDS:
            raise PlatformError(
                f"{ref} was written, but its sync could not start because another operation is still "
                "running. Let that one finish, or terminate it in Argo CD, and run `pulumi up` again."
            )
        if is_busy(live):
            time.sleep(1)
            continue
        patch = {
            "metadata": {"resourceVersion": live["metadata"]["resourceVersion"]},
            "operation": _operation(live["spec"], {_RUN: run, _SPEC: spec}),
            "status": {"operationState": None},
        }
        try:
            seen.cluster.patch(ref, patch)
        except Conflict:
            continue
        return {"run": run}
    return {}


def _needs_refresh_first(live: Manifest, is_same_spec: bool) -> bool:
    """The old spec's refusal would fail the sync, and only a comparison shows a finished one overtaken."""
    if is_busy(live) or not dig(live, "metadata", "annotations", REFRESH_ANNOTATION):
        return False
    refused = any(it.get("type") == "InvalidSpecError" for it in dig(live, "status", "conditions") or ())
    return refused or (is_same_spec and _still_serves(live))


def _still_serves(live: Manifest) -> bool:
    state = dig(live, "status", "operationState") or {}
    behind = dig(live, "status", "sync", "status") == "OutOfSync"
    outdated = behind and compared_since(live, state.get("finishedAt"), strictly=True)
    return is_busy(live) or (state.get("phase") == "Succeeded" and not outdated)


def _is_automated_sync_of(operation: Manifest | None, live: Manifest, before: Manifest | None) -> bool:
    """Automated sync may have answered the write first, and one sync is enough."""
    is_new = before is None or before.get("operation") != operation
    automated = bool(dig(operation, "initiatedBy", "automated"))
    return is_new and automated and records_sources(dig(operation, "sync"), live["spec"])


def _operation(spec: Manifest, info: Mapping[str, str]) -> Manifest:
    """An operation inherits nothing from the sync policy, so that is copied."""
    policy = spec.get("syncPolicy") or {}
    sync = {"prune": dig(policy, "automated", "prune"), "syncOptions": policy.get("syncOptions")}
    return {
        "sync": {key: value for key, value in sync.items() if value},
        "initiatedBy": {"username": FIELD_MANAGER},
        "info": [{"name": name, "value": value} for name, value in info.items()],
        **({"retry": policy["retry"]} if policy.get("retry") else {}),
    }


def _info(operation: Manifest | None) -> Mapping[str, str]:
    return {entry["name"]: entry["value"] for entry in dig(operation, "info") or ()}
