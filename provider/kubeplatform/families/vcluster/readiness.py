"""What ready means for each kind that has a status."""

from collections.abc import Mapping
from typing import Any

from kubeplatform.families.vcluster.conditions import (
    account,
    awaits_sync,
    conditions_of,
    is_false,
    phase_of,
    quote,
    unmet,
)
from kubeplatform.families.vcluster.credentials import KEY_MISSING
from kubeplatform.families.vcluster.freshness import QUIET_SECONDS, unless_stale
from kubeplatform.families.vcluster.names import SELF_SIZING_PROVIDERS
from kubeplatform.families.vcluster.planning import NodeOffer, provider_offers
from kubeplatform.families.vcluster.walk import contains, each, is_set, reflects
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


def available(seen: Observation) -> Readiness:
    return unless_stale(seen, _by_phase(seen, "Available"))


def node_type(seen: Observation) -> Readiness:
    full = is_false(seen.live, "HasCapacity") and not is_false(seen.live, "Synced")
    verdict = Readiness.ready("it has no capacity left") if full else _by_phase(seen, "Available")
    return unless_stale(seen, verdict)


def node_provider(seen: Observation) -> Readiness:
    """Its node types are part of its answer: they change when its own status does not."""
    verdict = _by_phase(seen, "Available")
    old, new = _offers(seen.before or seen.live), _offers(seen.live)
    made = _node_types(seen, old | new) if verdict.state == "ready" and (old or new) else {}
    if not made:
        # They may be named in some third way, or hidden from us, so that proves nothing.
        return unless_stale(seen, verdict)
    if behind := [name for name, due in _promised(seen.live).items() if not contains(made.get(name), due)]:
        return Readiness.waiting(
            f"the platform has yet to create or update the node types {', '.join(behind)}"
        )
    before = {name: offer.spec for name, offer in old.items()}
    edited = [name for name, offer in new.items() if offer.spec != before.get(name)]
    removed = old.keys() - new.keys()
    followed = all(reflects(made[name], before.get(name, {}), new[name].spec) for name in edited)
    if (edited or removed) and followed and removed.isdisjoint(made):
        return verdict
    return unless_stale(seen, verdict)


def _offers(provider: Manifest) -> dict[str, NodeOffer]:
    offers = provider_offers(provider["metadata"]["name"], provider.get("spec") or {})
    return {offer.name: offer for offer in offers}


def _promised(provider: Manifest) -> Mapping[str, Manifest]:
    """By name, what each of its NodeTypes is sure to say. The rest is only our estimate."""
    name, promised = provider["metadata"]["name"], {}
    for path, entry in each(provider, "spec.*.nodeTypes.*"):
        fields = ("cost",) if path[1] in SELF_SIZING_PROVIDERS else ("cost", "resources")
        given = {field: entry[field] for field in fields if entry.get(field)}
        promised[f"{name}.{entry['name']}"] = {"providerRef": name, **given}
    return promised


def _node_types(seen: Observation, offers: Mapping[str, NodeOffer]) -> Mapping[str, Manifest]:
    """The spec of each offer's NodeType, for those that have one."""
    try:
        listed = seen.cluster.list(seen.live["apiVersion"], "NodeType")
    except ApiError:
        return {}
    specs = {
        item["metadata"]["name"]: item["spec"]
        for item in listed
        if dig(item, "spec", "providerRef") == seen.live["metadata"]["name"]
    }
    # The full name comes last, so that it wins.
    return {key: specs[name] for key, offer in offers.items() for name in offer.names[::-1] if name in specs}


def cluster(seen: Observation) -> Readiness:
    if dig(seen.live, "spec", "networkPeer"):
        # Its agent is installed with this resource's outputs, so to wait for it would be a deadlock.
        if phase_of(seen.live) == "Initialized":
            return Readiness.ready()
        return Readiness.ready(f"its agent has not connected yet ({account(seen.live)})")
    return unless_stale(seen, _by_phase(seen, "Initialized"))


def project(seen: Observation) -> Readiness:
    """A project has no phase, only a condition for each integration."""
    wanted = [name for name, path in INTEGRATIONS.items() if is_set(dig(seen.live, "spec", *path))]
    if not wanted:
        return Readiness.ready()
    conditions = conditions_of(seen.live)
    untrue = [conditions[name] for name in wanted if dig(conditions, name, "status") not in (None, "True")]
    unreported = ", ".join(name for name in wanted if name not in conditions)
    if untrue:
        message = "; ".join(map(quote, untrue))
        faulty = any(one["status"] == "False" and one.get("severity") != "Info" for one in untrue)
        verdict = _failing(seen, message) if faulty else Readiness.waiting(message)
    elif unreported:
        verdict = _after_quiet(seen, f"the platform has not reported {unreported}")
    else:
        verdict = Readiness.ready()
    return unless_stale(seen, verdict)


def instance(seen: Observation) -> Readiness:
    live, conditions = seen.live, conditions_of(seen.live)
    if is_false(live, "TemplateResolved"):
        # One that was deployed before stays Ready, on its old configuration.
        verdict = _failing(seen, quote(conditions["TemplateResolved"]))
    elif phase_of(live) not in ("Ready", "Sleeping"):
        # Failed too: an instance recovers from it, and the vendor's CLI also goes on waiting.
        verdict = Readiness.waiting(account(live))
    elif _sync_is_due(seen):
        verdict = Readiness.waiting("the platform has not acted on templateRef.syncOnce yet")
    elif is_false(live, "TemplateSynced"):
        step = "; set templateRef.syncOnce, or its version to x.x.x" if awaits_sync(live) else ""
        verdict = Readiness.ready(f"it lags behind its template: {quote(conditions['TemplateSynced'])}{step}")
    else:
        verdict = Readiness.ready()
    return unless_stale(seen, verdict)


def _sync_is_due(seen: Observation) -> bool:
    """The platform resets the flag when it acts. Whether it does so while it deploys nothing is not known."""
    deploys = phase_of(seen.live) == "Ready" and not dig(seen.live, "spec", "external")
    return bool(seen.before and deploys and dig(seen.live, "spec", "templateRef", "syncOnce"))


def task(seen: Observation) -> Readiness:
    phase = dig(seen.live, "status", "podPhase")
    ending = dig(seen.live, "status", "containerState", "state", "terminated") or {}
    details = [ending.get("message") or ending.get("reason"), *map(quote, unmet(seen.live))]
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
    if phase_of(seen.live) == wanted:
        return Readiness.ready()
    message = account(seen.live)
    return _failing(seen, message) if phase_of(seen.live) == "Failed" else Readiness.waiting(message)


def _failing(seen: Observation, message: str) -> Readiness:
    return Readiness.waiting(message) if seen.elapsed < GRACE_SECONDS else Readiness.failed(message)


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
