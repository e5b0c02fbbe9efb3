"""Stands in for vCluster Platform's controllers, as far as the vendor documents them.

No machine, virtual cluster or app is made. Like the real status, this one names no generation.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from kubeplatform.families.vcluster import planning
from kubeplatform.families.vcluster.kinds import KINDS
from kubeplatform.families.vcluster.names import (
    DEFAULT_PREFIX,
    LOCAL_CLUSTER,
    MANAGED_BY_PROVIDER,
    RENDERED_FIELDS,
    TEMPLATE_KINDS,
)
from kubeplatform.families.vcluster.parameters import effective_value, parse_values
from kubeplatform.families.vcluster.readiness import INTEGRATIONS
from kubeplatform.families.vcluster.versions import resolve
from kubeplatform.families.vcluster.walk import is_set
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.kind import Kind
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.sandbox.controllers.stand_in import MANAGER, StandIn, Visit

PROJECT_NAMESPACE = "loft.sh/project-namespace"
AGENT = "sandbox.kubeplatform.dev/agent"
"""Any value on a network-peer Cluster says that its agent has been installed."""

_FINALIZER = "loft.sh/cleanup"
_LOOK_AGAIN_SECONDS = 2


def _spec(visit: Visit) -> Manifest:
    return visit.live.get("spec") or {}


def _fill(visit: Visit, **fields: Any) -> None:
    if (spec := _spec(visit) | fields) != _spec(visit):
        visit.patch([{"op": "add", "path": "/spec", "value": spec}])


def _conditions(visit: Visit, *types: str) -> list[Manifest]:
    if not visit.settled:
        return [visit.condition(each, False, "InProgress", severity="Info") for each in types]
    if visit.failure:
        return [
            visit.condition(each, False, "StandInFailure", visit.failure, severity="Error") for each in types
        ]
    return [visit.condition(each, True, "") for each in types]


def _progress(visit: Visit, done: str, *conditions: str) -> Manifest:
    status: Manifest = {"phase": done if visit.settled else "Pending"}
    if visit.settled and visit.failure:
        status = {"phase": "Failed", "reason": "StandInFailure", "message": visit.failure}
    return status | {"conditions": _conditions(visit, *conditions)}


def _cluster(visit: Visit) -> Manifest:
    if not visit.settled or (_spec(visit).get("networkPeer") and not visit.annotation(AGENT)):
        return {}  # A cluster that is starting has no phase.
    return _progress(visit, "Initialized")


def _project(visit: Visit) -> Manifest:
    if visit.settled and not visit.memo:
        name = visit.annotation(PROJECT_NAMESPACE) or f"{DEFAULT_PREFIX}{visit.ref.name}"
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        visit.memo["namespace"] = visit.cluster.apply(namespace, manager=MANAGER)
    enabled = [name for name, path in INTEGRATIONS.items() if is_set(dig(_spec(visit), *path))]
    return {"conditions": _conditions(visit, *enabled)}


def _node_provider(visit: Visit) -> Manifest:
    if visit.settled and not visit.failure:
        offers = planning.provider_offers(visit.ref.name, _spec(visit))
        for offer in offers:
            metadata = {"name": offer.name, "labels": {MANAGED_BY_PROVIDER: visit.ref.name}}
            body = {"apiVersion": visit.ref.api_version, "kind": "NodeType", "metadata": metadata}
            visit.cluster.apply(body | {"spec": offer.spec}, manager=MANAGER)
        _remove_node_types(visit.live, visit.cluster, keep=[offer.name for offer in offers])
    return _progress(visit, "Available", "Initialized")


def _remove_node_types(provider: Manifest, cluster: Cluster, keep: list[str] | None = None) -> None:
    ref = Ref.of(provider)
    for item in cluster.list(ref.api_version, "NodeType", labels={MANAGED_BY_PROVIDER: ref.name}):
        if item["metadata"]["name"] not in (keep or ()):
            cluster.delete(Ref.of(item), uid=item["metadata"]["uid"])


def _offer(node_type: Manifest) -> planning.NodeOffer:
    return planning.standalone_offer(node_type["metadata"]["name"], node_type.get("spec") or {}, {})


def _node_type(visit: Visit) -> Manifest:
    offer = _offer(visit.live)
    requirements = [
        {"key": key, "operator": "In", "values": values}
        for key, values in sorted(planning.offered_properties(offer).items())
    ]
    status = _progress(visit, "Available", "Synced")
    status["conditions"].append(visit.condition("HasCapacity", True, ""))
    return status | {"cost": offer.cost, "requirements": requirements}


def _node_claim(visit: Visit) -> Manifest:
    if not _spec(visit).get("typeRef"):
        project = _project_of(visit)
        entries = dig(project, "spec", "allowedNodeTypes")
        allowed = None if entries is None else [entry["name"] for entry in entries]
        offers = map(_offer, visit.cluster.list(visit.ref.api_version, "NodeType"))
        if not (chosen := planning.plan_claim(_spec(visit), offers, allowed).chosen):
            visit.again(_LOOK_AGAIN_SECONDS)
            return {"phase": "Pending", "reason": "Unschedulable", "message": "no node type fits"}
        _fill(visit, typeRef=chosen.name)
    return _progress(visit, "Available", "Scheduled", "Provisioned", "Joined")


def _project_of(visit: Visit) -> Manifest | None:
    name = visit.ref.namespace.removeprefix("loft-").removeprefix(DEFAULT_PREFIX)
    return visit.cluster.get(Ref(visit.ref.api_version, "Project", name))


def _instance(visit: Visit) -> Manifest:
    ref, virtual = visit.ref, visit.ref.kind == "VirtualClusterInstance"
    visit.set_finalizer(_FINALIZER, present=True)
    place = {"cluster": LOCAL_CLUSTER, "namespace": f"{ref.namespace}-{'v' if virtual else 's'}-{ref.name}"}
    place |= {"virtualCluster": ref.name} if virtual else {}
    _fill(visit, clusterRef=place | (_spec(visit).get("clusterRef") or {}))

    old = visit.live.get("status") or {}
    try:
        rendered = _render(visit)
    except LookupError as error:
        visit.again(_LOOK_AGAIN_SECONDS)
        unresolved = visit.condition("TemplateResolved", False, *error.args, severity="Error")
        # A virtual cluster that was deployed before stays as it was.
        kept = old if virtual and old.get("phase") == "Ready" else {"phase": "Pending"}
        return kept | {"conditions": [unresolved]}
    if dig(_spec(visit), "templateRef", "syncOnce"):
        visit.patch([{"op": "remove", "path": "/spec/templateRef/syncOnce"}])

    status = _progress(visit, "Ready", "VirtualClusterReady" if virtual else "SpaceReady")
    status["conditions"].append(visit.condition("TemplateResolved", True, ""))
    if virtual and status["phase"] == "Ready":
        status["deployHash"] = hashlib.sha256(json.dumps(rendered.get("helmRelease")).encode()).hexdigest()
    return status | {RENDERED_FIELDS[ref.kind]: rendered}


def _render(visit: Visit) -> Manifest:
    """Raises LookupError with a reason and a message."""
    spec, ref = _spec(visit), visit.ref
    if not (name := dig(spec, "templateRef", "name")):
        return spec.get("template") or {}
    template = visit.cluster.get(Ref(ref.api_version, TEMPLATE_KINDS[ref.kind], name))
    if template is None:
        raise LookupError("TemplateNotFound", f"there is no template {name}")
    definition = resolve(template.get("spec") or {}, dig(spec, "templateRef", "version"))
    if definition is None:
        raise LookupError("VersionNotFound", f"template {name} has no such version")
    # No Go templating: each parameter's value is only put where the parameter is mentioned.
    text, values = json.dumps(definition.get("template") or {}), parse_values(spec.get("parameters")) or {}
    for parameter in definition.get("parameters") or ():
        mention = re.escape(f".Values.{parameter.get('variable')}")
        value = json.dumps(effective_value(values, parameter))[1:-1]
        text = value.join(re.split(rf"\{{\{{ *{mention} *\}}\}}|{mention}\b", text))
    rendered: Manifest = json.loads(text)
    return rendered


def _task(visit: Visit) -> Manifest:
    started = {"started": True, "conditions": [visit.condition("TaskStarted", True, "")]}
    if visit.settled and visit.failure:
        ending = {"terminated": {"exitCode": 1, "message": visit.failure}}
        container = {"name": "task", "image": "", "imageID": "", "ready": False, "restartCount": 0}
        return started | {"podPhase": "Failed", "containerState": container | {"state": ending}}
    return started | {"podPhase": "Succeeded" if visit.settled else "Running"}


def _owned_key(visit: Visit) -> None:
    if not _spec(visit).get("key"):
        _fill(visit, key=secrets.token_urlsafe(32))


_STATUS_OF: dict[str, Callable[[Visit], Manifest | None]] = {
    "Cluster": _cluster,
    "Project": _project,
    "NodeProvider": _node_provider,
    "NodeType": _node_type,
    "NodeClaim": _node_claim,
    "NodeEnvironment": lambda visit: _progress(visit, "Available", "Provisioned", "Synced"),
    "SpaceInstance": _instance,
    "VirtualClusterInstance": _instance,
    "Task": _task,
    "NetworkPeer": lambda visit: {"online": visit.settled and not visit.failure},
    "OwnedAccessKey": _owned_key,
}


def _reconcile(kind: Kind, visit: Visit) -> None:
    if visit.deleting:
        visit.set_finalizer(_FINALIZER, present=not visit.settled and kind.kind in TEMPLATE_KINDS)
    elif (status := _STATUS_OF[kind.kind](visit)) is not None:
        visit.set_status(status, subresource=kind.status_subresource)


STAND_INS = [
    StandIn(
        kind.api_version,
        kind.kind,
        partial(_reconcile, kind),
        gone=_remove_node_types if kind.kind == "NodeProvider" else None,
    )
    for kind in KINDS
    if kind.kind in _STATUS_OF
]
