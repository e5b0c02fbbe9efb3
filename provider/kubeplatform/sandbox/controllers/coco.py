"""Stands in for the Confidential Containers operator, and for the pods that its DaemonSets would run.

It has the real one's faults: it never updates a DaemonSet, never forgets a finished node, and
reports no failure. Asked to fail, it leaves a pod that cannot pull its image.
"""

import time
from collections.abc import Mapping, Sequence

from kubeplatform.families.coco import operator
from kubeplatform.families.coco.operator import config, has_labels
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.sandbox.controllers.stand_in import MANAGER, StandIn, Visit

NAMESPACE = "confidential-containers-system"
_PRE_INSTALL_LABEL = "confidentialcontainers.org/preinstall"
_START_UNINSTALL = {operator.START_UNINSTALL_LABEL: "true"}


def _reconcile(visit: Visit) -> None:
    if visit.live.get("spec"):
        _daemon(visit, operator.UNINSTALL_DAEMON, _START_UNINSTALL)
        (_uninstall if visit.deleting else _install)(visit)
        # Nodes come and go, so it is never quite finished.
        visit.again(5 if dig(visit.live, "status", "runtimeClass") and not visit.deleting else 0.5)


def _install(visit: Visit) -> None:
    selector = operator.selector_of(visit.live)
    nodes = visit.cluster.list("v1", "Node", labels=selector)
    if not nodes or not config(visit.live, "payloadImage"):
        return
    if config(visit.live, "preInstall", "image"):
        _daemon(visit, operator.PRE_INSTALL_DAEMON, selector, owned=False)
    _run_payload(visit, _daemon(visit, operator.INSTALL_DAEMON, selector))

    completed = dig(visit.live, "status", "installationStatus", "completed", "completedNodesList") or []
    done_label = config(visit.live, "installDoneLabel")
    labelled = [Ref.of(node).name for node in nodes if done_label and has_labels(node, done_label)]
    completed = list(dict.fromkeys([*completed, *labelled]))
    runtime_class = dig(visit.live, "status", "runtimeClass") or ""
    wanted = operator.class_names(visit.live)
    if len(completed) == len(nodes) and all(visit.cluster.get(_runtime_class(name)) for name in wanted):
        _add_finalizer(visit)
        runtime_class = ",".join(wanted)
    counted = {"completedNodesCount": len(completed), "completedNodesList": completed} if completed else {}
    visit.set_status(
        {
            "runtimeName": visit.live["spec"]["runtimeName"],
            "runtimeClass": runtime_class,
            "totalNodesCount": len(nodes),
            "installationStatus": {"completed": counted, "failed": {}, "inProgress": {}},
        }
    )


def _run_payload(visit: Visit, daemon: Manifest) -> None:
    """Install as the DaemonSet says, not as the object now does. Nodes finish one by one."""
    pod = daemon["spec"]["template"]["spec"]
    tolerating = {"spec": {"ccTolerations": pod.get("tolerations")}}
    nodes = [
        node
        for node in visit.cluster.list("v1", "Node", labels=pod.get("nodeSelector"))
        if not operator.untolerated_taints(node, tolerating)
    ]
    if visit.failure is not None:
        for node in nodes:
            _leave_stuck_pod(visit, daemon, Ref.of(node).name)
        return
    if not visit.settled:
        elapsed = time.monotonic() - visit.memo.setdefault("started", time.monotonic())
        nodes = nodes[: min(int(len(nodes) * elapsed / (visit.delay or 1)), len(nodes) - 1)]

    settings = {variable["name"]: variable.get("value", "") for variable in pod["containers"][0]["env"]}
    labels = {settings["DONE_LABEL"]: "true"}
    if config(visit.live, "preInstall", "image"):
        labels[_PRE_INSTALL_LABEL] = "done"
    if unlabelled := [node for node in nodes if not has_labels(node, labels)]:
        for name in settings["CLASSES"].split():
            _apply(visit.cluster, _runtime_class(name), handler=name)
        _label(visit.cluster, unlabelled, labels)
        visit.again(0)


def _leave_stuck_pod(visit: Visit, daemon: Manifest, node: str) -> None:
    pod = Ref("v1", "Pod", f"{operator.INSTALL_DAEMON}-{node}", NAMESPACE)
    if visit.cluster.get(pod):
        return
    template = daemon["spec"]["template"]
    _apply(visit.cluster, Ref("v1", "ServiceAccount", "default", NAMESPACE))
    metadata = {**template["metadata"], "ownerReferences": [_owner(daemon)]}
    # No kubelet is there to confirm a graceful stop.
    spec = {**template["spec"], "nodeName": node, "terminationGracePeriodSeconds": 0}
    _apply(visit.cluster, pod, metadata, spec=spec)
    waiting = {"reason": "ImagePullBackOff", "message": visit.failure}
    container = {"name": "payload", "ready": False, "restartCount": 0, "state": {"waiting": waiting}}
    visit.cluster.patch(pod, {"status": {"containerStatuses": [container]}}, subresource="status")


def _add_finalizer(visit: Visit) -> None:
    """The operator writes the whole object back through its Go types."""
    if operator.FINALIZER not in visit.live["metadata"].get("finalizers", ()):
        kept = {key: value for key, value in config(visit.live).items() if value not in (False, "", [])}
        rewritten = {"preInstall": {}, "postUninstall": {}, **kept}
        visit.patch([{"op": "replace", "path": "/spec/config", "value": rewritten}])
        visit.set_finalizer(operator.FINALIZER, present=True)


def _uninstall(visit: Visit) -> None:
    if operator.FINALIZER not in visit.live["metadata"].get("finalizers", ()):
        return
    cluster, done_label = visit.cluster, operator.DONE_LABELS[visit.live["spec"]["runtimeName"]]
    _label(cluster, cluster.list("v1", "Node", labels={done_label: "true"}), _START_UNINSTALL)
    if not visit.settled:
        return
    _label(cluster, cluster.list("v1", "Node", labels=_START_UNINSTALL), {done_label: "cleanup"})
    cleaned = cluster.list("v1", "Node", labels=config(visit.live, "uninstallDoneLabel"))
    if len(cleaned) != visit.live["status"]["totalNodesCount"]:
        return
    for name in operator.class_names(visit.live):
        _delete(cluster, _runtime_class(name))
    visit.set_finalizer(operator.FINALIZER, present=False)
    if config(visit.live, "postUninstall", "image"):
        _label(cluster, cleaned, dict.fromkeys([done_label, _PRE_INSTALL_LABEL, *_START_UNINSTALL]))
        _delete(cluster, Ref("apps/v1", "DaemonSet", operator.PRE_INSTALL_DAEMON, NAMESPACE))


def _daemon(visit: Visit, name: str, selector: Mapping[str, str], *, owned: bool = True) -> Manifest:
    """The DaemonSet of this name, whoever made it; a new one only if there is none."""
    ref = Ref("apps/v1", "DaemonSet", name, NAMESPACE)
    if existing := visit.cluster.get(ref):
        return existing
    settings = {
        "CLASSES": " ".join(operator.class_names(visit.live)),
        "DONE_LABEL": operator.DONE_LABELS[visit.live["spec"]["runtimeName"]],
    }
    container = {
        "name": "payload",
        "image": config(visit.live, "payloadImage") or "none",
        "env": [{"name": key, "value": value} for key, value in settings.items()],
    }
    pod = {
        "nodeSelector": selector,
        "tolerations": dig(visit.live, "spec", "ccTolerations") or [],
        "containers": [container],
    }
    spec = {
        "selector": {"matchLabels": {"name": name}},
        "template": {"metadata": {"labels": {"name": name}}, "spec": pod},
    }
    _apply(visit.cluster, Ref("v1", "Namespace", NAMESPACE))
    return _apply(visit.cluster, ref, {"ownerReferences": [_owner(visit.live)]} if owned else {}, spec=spec)


def _collect_garbage(runtime: Manifest, cluster: Cluster) -> None:
    """The real garbage collector does this too, but takes half a minute to learn of a new kind."""
    for daemon in cluster.list("apps/v1", "DaemonSet", NAMESPACE):
        if dig(daemon, "metadata", "ownerReferences", 0, "uid") == runtime["metadata"]["uid"]:
            cluster.delete(Ref.of(daemon), uid=daemon["metadata"]["uid"])


def _runtime_class(name: str) -> Ref:
    return Ref("node.k8s.io/v1", "RuntimeClass", name)


def _owner(live: Manifest) -> Manifest:
    ref = Ref.of(live)
    return {"apiVersion": ref.api_version, "kind": ref.kind, "name": ref.name, "uid": live["metadata"]["uid"]}


def _apply(cluster: Cluster, ref: Ref, metadata: Manifest | None = None, **fields: object) -> Manifest:
    named = {**(metadata or {}), "name": ref.name, **({"namespace": ref.namespace} if ref.namespace else {})}
    body = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": named, **fields}
    return cluster.apply(body, manager=MANAGER)


def _delete(cluster: Cluster, ref: Ref) -> None:
    if live := cluster.get(ref):
        cluster.delete(ref, uid=live["metadata"]["uid"])


def _label(cluster: Cluster, nodes: Sequence[Manifest], labels: Mapping[str, str | None]) -> None:
    for node in nodes:
        cluster.patch(Ref.of(node), {"metadata": {"labels": dict(labels)}}, manager=MANAGER)


STAND_INS = [StandIn(operator.API_VERSION, "CcRuntime", _reconcile, gone=_collect_garbage)]
