"""What ready means for each kind that has a status."""

from collections.abc import Mapping
from typing import Any

from kubeplatform.families.vcluster.credentials import KEY_MISSING
from kubeplatform.families.vcluster.freshness import QUIET_SECONDS, unless_stale
from kubeplatform.families.vcluster.planning import provider_offers
from kubeplatform.families.vcluster.walk import contains, is_set
from kubeplatform.model.errors import ApiError
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, dig

GRACE_SECONDS = 10
"""The platform retries what has failed, and often fails at first for want of something just written."""

INTEGRATIONS = {
    "ArgoIntegrationSynced": ("argoCD", "enabled"),
    "VaultIntegration": ("vault", "enabled"),
    "RancherIntegrationSynced": ("rancher", "enabled"),
    "NamespaceTemplateSynced": ("namespaceTemplate",),
}
_NO_BEARING = ("TemplateSynced", "NotDrifted")


def available(seen: Observation) -> Readiness:
    return unless_stale(seen, _by_phase(seen, "Available"))


def node_type(seen: Observation) -> Readiness:
    full = _is(seen.live, "HasCapacity", "False") and not _is(seen.live, "Synced", "False")
    verdict = Readiness.ready("it has no capacity left") if full else _by_phase(seen, "Available")
    return unless_stale(seen, verdict)


def node_provider(seen: Observation) -> Readiness:
    """Its node types are part of its answer: they change when its own status does not."""
    verdict = _by_phase(seen, "Available")
    if verdict.state != "ready" or seen.before is None:
        return unless_stale(seen, verdict)
    name = seen.live["metadata"]["name"]
    old, new = (
        {offer.name: offer for offer in provider_offers(name, each.get("spec") or {})}
        for each in (seen.before, seen.live)
    )
    edited = [offer for key, offer in new.items() if key not in old or old[key].spec != offer.spec]
    removed = old.keys() - new.keys()
    made = _node_types(seen, name) if edited or removed else {}
    found = {key: made[each] for key, offer in (old | new).items() for each in offer.names if each in made}
    # If none is found, they are named in some third way or hidden from us, and prove nothing.
    if found and (missing := [offer.name for offer in edited if offer.name not in found]):
        return Readiness.waiting(f"the platform has yet to create the node types {', '.join(missing)}")
    if found and removed.isdisjoint(found) and all(contains(found[each.name], each.spec) for each in edited):
        return verdict
    return unless_stale(seen, verdict)


def _node_types(seen: Observation, provider: str) -> Mapping[str, Manifest]:
    try:
        listed = seen.cluster.list(seen.live["apiVersion"], "NodeType")
    except ApiError:
        return {}
    return {
        each["metadata"]["name"]: each["spec"]
        for each in listed
        if dig(each, "spec", "providerRef") == provider
    }


def cluster(seen: Observation) -> Readiness:
    if dig(seen.live, "spec", "networkPeer"):
        # Its agent is installed with this resource's outputs, so to wait for it would be a deadlock.
        connected = dig(seen.live, "status", "phase") == "Initialized"
        return Readiness.ready(
            "" if connected else f"its agent has not connected yet ({_account(seen.live)})"
        )
    return unless_stale(seen, _by_phase(seen, "Initialized"))


def project(seen: Observation) -> Readiness:
    """A project has no phase, only a condition for each integration."""
    wanted = [name for name, path in INTEGRATIONS.items() if is_set(dig(seen.live, "spec", *path))]
    if not wanted:
        return Readiness.ready()
    conditions = _conditions(seen.live)
    unmet = [conditions[name] for name in wanted if dig(conditions, name, "status") not in (None, "True")]
    unreported = ", ".join(name for name in wanted if name not in conditions)
    if unmet:
        message = "; ".join(map(_quote, unmet))
        faulty = any(each["status"] == "False" and each.get("severity") != "Info" for each in unmet)
        verdict = _failing(seen, message) if faulty else Readiness.waiting(message)
    elif unreported:
        verdict = _after_quiet(seen, f"the platform has not reported {unreported}")
    else:
        verdict = Readiness.ready()
    return unless_stale(seen, verdict)


def instance(seen: Observation) -> Readiness:
    conditions = _conditions(seen.live)
    if _is(seen.live, "TemplateResolved", "False"):
        # One that was deployed before stays Ready, on its old configuration.
        verdict = _failing(seen, _quote(conditions["TemplateResolved"]))
    elif dig(seen.live, "status", "phase") not in ("Ready", "Sleeping"):
        # Failed too: an instance recovers from it, and the vendor's CLI also goes on waiting.
        verdict = Readiness.waiting(_account(seen.live))
    elif _is(seen.live, "TemplateSynced", "False"):
        verdict = Readiness.ready(f"it lags behind its template: {_quote(conditions['TemplateSynced'])}")
    else:
        verdict = Readiness.ready()
    return unless_stale(seen, verdict)


def task(seen: Observation) -> Readiness:
    phase = dig(seen.live, "status", "podPhase")
    ending = dig(seen.live, "status", "containerState", "state", "terminated") or {}
    details = [ending.get("message") or ending.get("reason"), *map(_quote, _unmet(seen.live))]
    message = "; ".join(filter(None, [f"its pod is {phase or 'not started'}", *details]))
    if phase == "Failed":
        return unless_stale(seen, Readiness.failed(f"{message}; its output is at the task's /log"))
    return unless_stale(seen, Readiness.ready() if phase == "Succeeded" else Readiness.waiting(message))


def network_peer(seen: Observation) -> Readiness:
    online = dig(seen.live, "status", "online")
    return unless_stale(seen, Readiness.ready() if online else Readiness.waiting("it is not online"))


def owned_key(seen: Observation) -> Readiness:
    if KEY_MISSING not in seen.memo or dig(seen.live, "spec", "key"):
        return Readiness.ready()
    return _after_quiet(seen, "the platform has not given out the key's value")


def _after_quiet(seen: Observation, message: str) -> Readiness:
    """For what is expected but not promised: wait a little, then go on with a warning."""
    return Readiness.waiting(message) if seen.elapsed < QUIET_SECONDS else Readiness.ready(message)


def _by_phase(seen: Observation, wanted: str) -> Readiness:
    phase = dig(seen.live, "status", "phase")
    if phase == wanted:
        return Readiness.ready()
    return (
        _failing(seen, _account(seen.live)) if phase == "Failed" else Readiness.waiting(_account(seen.live))
    )


def _failing(seen: Observation, message: str) -> Readiness:
    return Readiness.waiting(message) if seen.elapsed < GRACE_SECONDS else Readiness.failed(message)


def _account(live: Manifest) -> str:
    """The phase, and why, in the platform's words."""
    status = live.get("status") or {}
    phase = f"phase is {status['phase']}" if status.get("phase") else "no phase is reported yet"
    details = _explanation(status) or "; ".join(map(_quote, _unmet(live)))
    return f"{phase}: {details}" if details else phase


def _quote(condition: Manifest) -> str:
    why = _explanation(condition)
    return f"{condition['type']}={condition['status']}" + (f" ({why})" if why else "")


def _explanation(holder: Manifest) -> str:
    return ": ".join(filter(None, [holder.get("reason"), holder.get("message")]))


def _conditions(live: Manifest) -> Manifest:
    return {each["type"]: each for each in dig(live, "status", "conditions") or ()}


def _unmet(live: Manifest) -> list[Manifest]:
    return [
        each
        for name, each in _conditions(live).items()
        if each["status"] != "True" and name not in _NO_BEARING
    ]


def _is(live: Manifest, condition: str, status: str) -> bool:
    return bool(dig(_conditions(live), condition, "status") == status)


def summary(live: Manifest) -> Mapping[str, Any]:
    """The `status` output. Messages are left out, since they can quote rendered values."""
    status, spec = live.get("status") or {}, live.get("spec") or {}
    fields = {"phase": status.get("phase") or status.get("podPhase"), "reason": status.get("reason")}
    match live["kind"]:
        case "NodeType":
            fields["cost"] = status.get("cost")
        case "NodeClaim":
            fields["nodeType"] = spec.get("typeRef")
        case "Cluster" | "NetworkPeer":
            fields["online"] = status.get("online")
        case "VirtualClusterInstance" | "SpaceInstance":
            fields |= {name: dig(spec, "clusterRef", name) for name in ("cluster", "namespace")}
    return {name: value for name, value in fields.items() if value is not None}
