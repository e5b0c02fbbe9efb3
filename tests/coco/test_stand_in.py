"""The stand-in has the real operator's faults, and readiness sees through each on a real API server."""

import pytest

from kubeplatform.families.coco import operator
from kubeplatform.families.coco.readiness import readiness, removal, status
from kubeplatform.model.kind import Observation
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig
from kubeplatform.sandbox.controllers import DELAY, FAIL, STALE
from kubeplatform.sandbox.controllers.coco import NAMESPACE
from tests.coco.runtimes import runtime
from tests.harness import eventually

REF = Ref(operator.API_VERSION, "CcRuntime", "confidential")
INSTALLER = Ref("apps/v1", "DaemonSet", operator.INSTALL_DAEMON, NAMESPACE)


@pytest.fixture
def install(cluster, pool):
    pool.add("a", "b")
    spec = {"ccNodeSelector": {"matchLabels": pool.labels}}
    yield lambda **changes: cluster.apply(runtime(spec=spec, **changes))
    if live := cluster.get(REF):
        cluster.delete(REF, uid=live["metadata"]["uid"])
        eventually(lambda: cluster.get(REF) is None and cluster.get(INSTALLER) is None)
    for daemon in cluster.list("apps/v1", "DaemonSet", NAMESPACE):
        cluster.delete(Ref.of(daemon), uid=daemon["metadata"]["uid"])
    pool.remove()


def verdict(cluster, **observed):
    live = cluster.get(REF)
    return readiness(Observation(live, live, cluster, **observed))


def uninstall(cluster):
    live = cluster.get(REF)
    cluster.delete(REF, uid=live["metadata"]["uid"])
    eventually(lambda: cluster.get(REF) is None)
    eventually(lambda: removal(Observation(live, live, cluster)).state == "ready")
    return removal(Observation(live, live, cluster))


def test_install_rewrites_the_spec_ignores_an_edit_and_uninstalls(cluster, pool, install):
    install(debug=False, preInstall=None)
    eventually(lambda: verdict(cluster).state == "ready")
    assert operator.config(cluster.get(REF), "debug") is None
    assert operator.config(cluster.get(REF), "preInstall") == {}

    first = cluster.get(INSTALLER)
    install(payloadImage="example.com/newer", preInstall=None)
    pool.remove("b")
    eventually(lambda: status(cluster.get(REF))["totalNodesCount"] == 1)
    assert status(cluster.get(REF))["completedNodes"] == ["a", "b"]
    assert cluster.get(INSTALLER)["spec"] == first["spec"]

    assert uninstall(cluster).message == ""
    assert [live["metadata"]["labels"] for live in pool.nodes] == [pool.labels]
    assert cluster.list("apps/v1", "DaemonSet", NAMESPACE) == []


def test_without_the_post_uninstall_hook_the_next_install_fails(cluster, install):
    install(postUninstall=None)
    eventually(lambda: verdict(cluster).state == "ready")
    assert "leaves DaemonSet" in uninstall(cluster).message
    install(annotations={STALE: "forever"})
    assert verdict(cluster, elapsed=60).state == "failed"


def test_a_slow_install_shows_progress(cluster, install):
    install(annotations={DELAY: "forever"})
    eventually(lambda: dig(cluster.get(REF), "status", "totalNodesCount"))
    assert verdict(cluster).message == "installed on 0 of 2 nodes, waiting for a, b"


def test_a_failed_install_is_explained_from_its_pods(cluster, install):
    install(annotations={FAIL: "manifest unknown"})
    eventually(lambda: "ImagePullBackOff: manifest unknown" in verdict(cluster).message)
    assert verdict(cluster).state == "waiting"
