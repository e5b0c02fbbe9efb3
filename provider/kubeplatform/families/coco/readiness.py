"""When a CcRuntime is installed, and when it is gone.

Its status has no conditions and no generation, and its list of finished nodes never shrinks. So it
is believed only as far as the live nodes bear it out.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kubeplatform.families.coco import operator
from kubeplatform.families.coco.changes import unheeded_changes
from kubeplatform.families.coco.operator import config, has_labels, name_some
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import Denied
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import Manifest, dig, format_path

# The operator clears an uninstall's labels just after the object has gone.
_LABEL_GRACE_SECONDS = 15
# Without that option Pulumi creates first, which only passes the same object on.
_REPLACE = "set opts.delete_before_replace, and run `pulumi up --replace` on this resource"


def status(live: Manifest) -> Mapping[str, Any]:
    classes = dig(live, "status", "runtimeClass")
    return {
        "runtimeClasses": classes.split(",") if classes else [],
        "totalNodesCount": dig(live, "status", "totalNodesCount") or 0,
        "completedNodes": _completed(live),
    }


def _completed(live: Manifest) -> list[str]:
    return dig(live, "status", "installationStatus", "completed", "completedNodesList") or []


def readiness(seen: Observation) -> Readiness:
    selector = operator.selector_of(seen.live)
    try:
        nodes = seen.cluster.list("v1", "Node", labels=selector)
    except Denied as error:
        return Readiness.failed(
            f"it is judged by its nodes, which cannot be listed ({error}). Allow that, or pass wait=False"
        )
    if not nodes:
        return Readiness.waiting(f"no node matches {operator.format_labels(selector) or 'the selector'}")
    if fault := next(_faults(seen, nodes), None):
        return fault
    if pending := _pending(seen.live, nodes):
        progress = f"installed on {len(nodes) - len(pending)} of {len(nodes)} nodes"
        names = name_some(sorted(Ref.of(node).name for node in pending))
        hindrance = next(_hindrances(seen, pending), None)
        return Readiness.waiting(
            f"{progress}, waiting for {names}" + (f" ({hindrance})" if hindrance else "")
        )
    return _conclusion(seen, len(nodes))


def _pending(live: Manifest, nodes: Sequence[Manifest]) -> list[Manifest]:
    completed, done_label = set(_completed(live)), config(live, "installDoneLabel") or {}
    return [node for node in nodes if Ref.of(node).name not in completed or not has_labels(node, done_label)]


def _faults(seen: Observation, nodes: Sequence[Manifest]) -> Iterator[Readiness]:
    def age(runtime: Manifest) -> tuple[str, str]:
        return runtime["metadata"]["creationTimestamp"], runtime["metadata"]["name"]

    # This one would count the labels that the older one's pods set, and look ready.
    for other in _list_if_allowed(seen.cluster, operator.API_VERSION, "CcRuntime"):
        if age(other) < age(seen.live):
            yield Readiness.failed(
                f"{describe(other)} was here first, and a cluster can run only one. Delete one of them"
            )
    label = operator.START_UNINSTALL_LABEL
    if doomed := sorted(Ref.of(node).name for node in nodes if has_labels(node, {label: "true"})):
        cause = f"an earlier deletion left {label} on {name_some(doomed)}, which uninstalls this runtime too"
        if seen.elapsed < _LABEL_GRACE_SECONDS:
            yield Readiness.waiting(cause)
        else:
            yield Readiness.failed(f"{cause}. Remove it with `kubectl label nodes --all {label}-`")


def _hindrances(seen: Observation, pending: Sequence[Manifest]) -> Iterator[str]:
    """The operator reports no failure, so look where the cause would be."""
    if not seen.live.get("status"):
        yield "the operator has reported nothing; is it running?"
    for node in pending:
        for taint in operator.untolerated_taints(node, seen.live):
            yield f"{Ref.of(node).name} has the untolerated taint {taint}"
    names = {Ref.of(node).name for node in pending}
    for daemon in (operator.PRE_INSTALL_DAEMON, operator.INSTALL_DAEMON):
        for pod in _list_if_allowed(seen.cluster, "v1", "Pod", {"name": daemon}):
            stuck = dig(pod, "status", "containerStatuses", 0, "state", "waiting") or {}
            if stuck.get("message") and dig(pod, "spec", "nodeName") in names:
                yield f"{Ref.of(pod)}: {stuck.get('reason')}: {stuck['message']}"


def _conclusion(seen: Observation, selected: int) -> Readiness:
    """Every selected node is done. The finalizer, without which nothing is uninstalled, comes last."""
    live, progress = seen.live, f"installed on {selected} of {selected} nodes"
    wanted, reported = operator.class_names(live), status(live)
    finalized = operator.FINALIZER in (dig(live, "metadata", "finalizers") or ())
    if finalized and reported["runtimeClasses"] == wanted:
        return Readiness.ready(_edit_caveat(seen))
    if not finalized and len(reported["completedNodes"]) > reported["totalNodesCount"] == selected:
        return Readiness.failed(
            f"{progress}, but the operator still counts a node that has left, so it will never finish. "
            f"To start again, {_REPLACE}"
        )
    classes = _list_if_allowed(seen.cluster, "node.k8s.io/v1", "RuntimeClass")
    missing = sorted(set(wanted) - {Ref.of(runtime_class).name for runtime_class in classes})
    awaited = f"the RuntimeClass {name_some(missing)}" if missing else "the operator to confirm"
    return Readiness.waiting(f"{progress}, waiting for {awaited}")


def _edit_caveat(seen: Observation) -> str:
    """Adopting an object that differs, or undoing drift, edits it in place."""
    edited = [format_path(path) for path in unheeded_changes(seen.before or seen.live, seen.live)]
    if not edited:
        return ""
    return (
        f"{name_some(edited)} changed in place, and the operator ignores edits. "
        f"If the nodes need the change, {_REPLACE}"
    )


def removal(seen: Observation) -> Readiness:
    """The next CcRuntime would take over any DaemonSet that is left, with its old settings."""
    expected_to_go = {operator.INSTALL_DAEMON, operator.UNINSTALL_DAEMON}
    hooks = {operator.PRE_INSTALL_DAEMON, operator.POST_UNINSTALL_DAEMON}
    finalized = operator.FINALIZER in (dig(seen.live, "metadata", "finalizers") or ())
    uninstalled = finalized or bool(dig(seen.live, "status", "runtimeClass"))
    if uninstalled and config(seen.live, "postUninstall", "image"):
        expected_to_go |= hooks
    if _list_if_allowed(seen.cluster, operator.API_VERSION, "CcRuntime"):
        return Readiness.ready()  # The DaemonSets now belong to that one.

    daemons = [Ref.of(daemon) for daemon in _list_if_allowed(seen.cluster, "apps/v1", "DaemonSet")]
    if going := [str(daemon) for daemon in daemons if daemon.name in expected_to_go]:
        return Readiness.waiting(f"waiting for {name_some(going)} to go")
    caveats = [
        f"the operator leaves {daemon} behind; delete it before the next install"
        for daemon in daemons
        if daemon.name in hooks
    ]
    if not uninstalled and _completed(seen.live):
        nodes = name_some(_completed(seen.live))
        caveats.append(f"it never became ready, so the operator has not uninstalled it from {nodes}")
    return Readiness.ready("; ".join(caveats))


def _list_if_allowed(
    cluster: Cluster, api_version: str, kind: str, labels: Mapping[str, str] | None = None
) -> Sequence[Manifest]:
    """These only add detail, and a deploy identity need not be allowed to see them."""
    try:
        return cluster.list(api_version, kind, labels=labels)
    except Denied:
        return ()
