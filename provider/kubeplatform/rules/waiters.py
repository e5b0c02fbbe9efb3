"""What ready means for the kinds that kapp knows without a wait rule."""

import re
from collections.abc import Callable
from typing import Any

from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, dig
from kubeplatform.rules.language import PREFIX

MINIMUM_AVAILABLE = PREFIX + "apps-v1-deployment-wait-minimum-replicas-available"
MINIMUM_AVAILABLE_FORM = r"([0-9]{1,9})(%?)"

KAPP_CONTROLLER_KINDS = (
    ("kappctrl.k14s.io/v1alpha1", "App"),
    ("packaging.carvel.dev/v1alpha1", "PackageInstall"),
    ("packaging.carvel.dev/v1alpha1", "PackageRepository"),
)
"""No wait rule applies to these."""


def builtin_readiness(live: Manifest) -> Readiness:
    """A kind with no waiter is ready at once, whatever its conditions say."""
    kind = (live["apiVersion"], live["kind"])
    if kind in KAPP_CONTROLLER_KINDS:
        return _reconciled(live)
    return being_deleted(live) or (_WAITERS[kind](live) if kind in _WAITERS else Readiness.ready())


def being_deleted(live: Manifest) -> Readiness | None:
    return Readiness.waiting("it is being deleted") if dig(live, "metadata", "deletionTimestamp") else None


def unobserved(live: Manifest) -> Readiness | None:
    generation = dig(live, "metadata", "generation") or 0
    observed = dig(live, "status", "observedGeneration") or 0
    if observed == generation:
        return None
    if isinstance(observed, str):
        # Argo Rollouts writes text there. kapp fails on it too, and waiting could never end.
        return Readiness.failed(
            "its status.observedGeneration is no number, so supportsObservedGeneration cannot compare it; "
            "use a ytt wait function"
        )
    return Readiness.waiting(f"its controller has not yet seen generation {generation}")


def conditions_of(live: Manifest) -> list[dict[str, Any]]:
    conditions = dig(live, "status", "conditions")
    return [one for one in conditions if isinstance(one, dict)] if isinstance(conditions, list) else []


def quote(condition: dict[str, Any]) -> str:
    """`Ready=False (Reason: message)`."""
    detail = ": ".join(str(condition[key]) for key in ("reason", "message") if condition.get(key))
    return f"{condition.get('type')}={condition.get('status')}" + (f" ({detail})" if detail else "")


def _count(live: Manifest, field: str) -> int:
    return dig(live, "status", field) or 0


def _true(live: Manifest, name: str) -> dict[str, Any] | None:
    return next((c for c in conditions_of(live) if (c.get("type"), c.get("status")) == (name, "True")), None)


def _all_true(live: Manifest, *names: str) -> Readiness:
    for name in names:
        if not _true(live, name):
            seen = [quote(condition) for condition in conditions_of(live) if condition.get("type") == name]
            return Readiness.waiting(seen[0] if seen else f"waiting for {name}=True")
    return Readiness.ready()


def _at_least(have: int, need: int, what: str) -> Readiness | None:
    return Readiness.waiting(f"{max(have, 0)} of {need} {what}") if have < need else None


def _none_left(count: int, what: str) -> Readiness | None:
    return Readiness.waiting(f"{what}: {count}") if count > 0 else None


def _replicas(live: Manifest) -> int:
    replicas: int | None = dig(live, "spec", "replicas")
    return 1 if replicas is None else replicas


def _deployment(live: Manifest) -> Readiness:
    if behind := unobserved(live):
        return behind
    for condition in conditions_of(live):
        match condition.get("type"), condition.get("status"):
            case "Progressing", "False":
                return Readiness.failed(quote(condition))
            case "ReplicaFailure", "True":
                return Readiness.waiting(quote(condition))
    if (minimum := dig(live, "metadata", "annotations", MINIMUM_AVAILABLE)) is not None:
        return _enough_available(live, minimum)
    return (
        _at_least(_count(live, "updatedReplicas"), _replicas(live), "replicas are updated")
        or _at_least(_count(live, "readyReplicas"), _replicas(live), "replicas are ready")
        or _none_left(_count(live, "unavailableReplicas"), "replicas still unavailable")
        or Readiness.ready()
    )


def _enough_available(live: Manifest, minimum: str) -> Readiness:
    number = re.fullmatch(MINIMUM_AVAILABLE_FORM, minimum)
    if not number:
        return Readiness.failed(f"the annotation {MINIMUM_AVAILABLE} must be a count or a percentage")
    need = _replicas(live) * int(number[1]) // 100 if number[2] else int(number[1])
    # The status does not say which replicas are the available ones, so every old one is taken to be.
    old = _count(live, "replicas") - _count(live, "updatedReplicas")
    new = _count(live, "availableReplicas") - old
    need = min(max(need, 1), _replicas(live))
    return _at_least(max(new, 0), need, "new replicas are available") or Readiness.ready()


def _stateful_set(live: Manifest) -> Readiness:
    partition = dig(live, "spec", "updateStrategy", "rollingUpdate", "partition") or 0
    return (
        unobserved(live)
        or _at_least(_count(live, "updatedReplicas"), _replicas(live) - partition, "replicas are updated")
        or _at_least(_count(live, "readyReplicas"), _replicas(live), "replicas are ready")
        or _none_left(_count(live, "replicas") - _replicas(live), "replicas still to be removed")
        or Readiness.ready()
    )


def _daemon_set(live: Manifest) -> Readiness:
    desired = _count(live, "desiredNumberScheduled")
    return (
        unobserved(live)
        or _at_least(_count(live, "updatedNumberScheduled"), desired, "pods are updated")
        or _none_left(_count(live, "numberUnavailable"), "pods still unavailable")
        or Readiness.ready()
    )


def _job(live: Manifest) -> Readiness:
    failed = _true(live, "Failed")
    return Readiness.failed(quote(failed)) if failed else _all_true(live, "Complete")


def _pod(live: Manifest) -> Readiness:
    match phase := dig(live, "status", "phase"):
        case "Succeeded":
            return Readiness.ready()
        case "Failed" | "Unknown":
            detail = dig(live, "status", "message")
            return Readiness.failed(f"its phase is {phase}" + (f" ({detail})" if detail else ""))
        case "Running":
            return _all_true(live, "PodScheduled", "Initialized", "Ready")
    return Readiness.waiting(f"its phase is {phase or 'not reported yet'}")


def _service(live: Manifest) -> Readiness:
    kind = dig(live, "spec", "type")
    if kind != "ExternalName" and not dig(live, "spec", "clusterIP"):
        return Readiness.waiting("it has no cluster IP yet")
    if kind == "LoadBalancer" and not dig(live, "status", "loadBalancer", "ingress"):
        return Readiness.waiting("its load balancer has no address yet")
    return Readiness.ready()


def _reconciled(live: Manifest) -> Readiness:
    if behind := unobserved(live):
        return behind
    if _true(live, "Reconciling"):
        return Readiness.waiting("it is reconciling")
    if failed := _true(live, "ReconcileFailed") or _true(live, "DeleteFailed"):
        return Readiness.failed(dig(live, "status", "usefulErrorMessage") or quote(failed))
    return being_deleted(live) or Readiness.ready()


_WAITERS: dict[tuple[str, str], Callable[[Manifest], Readiness]] = {
    ("apps/v1", "Deployment"): _deployment,
    ("apps/v1", "StatefulSet"): _stateful_set,
    ("apps/v1", "DaemonSet"): _daemon_set,
    ("batch/v1", "Job"): _job,
    ("v1", "Pod"): _pod,
    ("v1", "Service"): _service,
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"): (
        lambda live: _all_true(live, "NamesAccepted", "Established")
    ),
    ("apiregistration.k8s.io/v1", "APIService"): lambda live: _all_true(live, "Available"),
}
