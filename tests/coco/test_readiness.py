import pytest

from kubeplatform.families.coco import operator
from kubeplatform.families.coco.readiness import readiness, removal
from kubeplatform.model.errors import Denied
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import with_metadata
from tests.coco.runtimes import DONE, POOL, Listing, node, runtime

SNP = {"kind": "RuntimeClass", "apiVersion": "node.k8s.io/v1", "metadata": {"name": "kata-qemu-snp"}}
FORBIDDEN = Denied("forbidden", status=403)


def reported(completed, total, *, confirmed=False, **config):
    live = with_metadata(runtime(**config), creationTimestamp="2026-02-01T00:00:00Z")
    live["status"] = {
        "totalNodesCount": total,
        "runtimeClass": "kata-qemu-snp" if confirmed else "",
        "installationStatus": {"completed": {"completedNodesList": list(completed)}},
    }
    return with_metadata(live, finalizers=[operator.FINALIZER]) if confirmed else live


def done(names):
    return [node(name, POOL | DONE) for name in names]


def daemon(name):
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name, "namespace": "cc"}}


def judge(live, *objects, errors=None, **observed):
    return readiness(Observation(live, live, Listing(live, *objects, errors=errors), **observed))


CASES = {
    "all done and confirmed": (reported("ab", 2, confirmed=True), done("ab"), "ready", ""),
    "a node has since left": (reported("abc", 2, confirmed=True), done("ab"), "ready", ""),
    "none of none": (reported("", 0, confirmed=True), [], "waiting", "no node matches example.com/tee=snp"),
    "progress": (
        reported("cde", 5),
        [node("b"), node("a"), *done("cde")],
        "waiting",
        "installed on 3 of 5 nodes, waiting for a, b",
    ),
    "many to go": (
        reported("", 7),
        [node(name) for name in "abcdefg"],
        "waiting",
        "installed on 0 of 7 nodes, waiting for a, b, c, d, e and 2 more",
    ),
    "stale: a node was swapped, and the counts still match": (
        reported("ab", 2, confirmed=True),
        [*done("a"), node("c")],
        "waiting",
        "installed on 1 of 2 nodes, waiting for c",
    ),
    "stale: a node was rebuilt under its old name": (
        reported("ab", 2, confirmed=True),
        [*done("a"), node("b")],
        "waiting",
        "installed on 1 of 2 nodes, waiting for b",
    ),
    "stale: the status names other classes": (
        reported("a", 1, confirmed=True, runtimeClasses=[{"name": "kata-clh"}]),
        [*done("a"), SNP],
        "waiting",
        "installed on 1 of 1 nodes, waiting for the RuntimeClass kata-clh",
    ),
    "no finalizer yet": (
        reported("a", 1),
        [*done("a"), SNP],
        "waiting",
        "installed on 1 of 1 nodes, waiting for the operator to confirm",
    ),
    "no operator": (
        {**reported("", 0), "status": None},
        done("a"),
        "waiting",
        "installed on 0 of 1 nodes, waiting for a (the operator has reported nothing; is it running?)",
    ),
    "a taint": (
        reported("", 1),
        [node("a", taints=[{"key": "gpu", "effect": "NoExecute"}])],
        "waiting",
        "installed on 0 of 1 nodes, waiting for a (a has the untolerated taint gpu:NoExecute)",
    ),
}


@pytest.mark.parametrize(("live", "objects", "state", "message"), CASES.values(), ids=CASES)
def test_the_status_is_judged_against_the_live_nodes(live, objects, state, message):
    assert judge(live, *objects) == Readiness(state, message)


def test_a_node_that_left_before_the_first_confirmation_is_a_failure():
    verdict = judge(reported("abc", 2), *done("ab"), SNP)
    assert verdict.state == "failed"
    assert "still counts a node that has left" in verdict.message


@pytest.mark.parametrize(("created", "state"), [("2026-01-01T00:00:00Z", "failed"), ("2027", "ready")])
def test_only_the_oldest_runtime_can_be_ready(created, state):
    other = with_metadata(runtime("other"), creationTimestamp=created)
    assert judge(reported("a", 1, confirmed=True), *done("a"), other).state == state


@pytest.mark.parametrize(("elapsed", "state"), [(0, "waiting"), (60, "failed")])
def test_a_label_left_by_an_earlier_deletion_is_never_ready(elapsed, state):
    doomed = node("a", POOL | DONE | {operator.START_UNINSTALL_LABEL: "true"})
    verdict = judge(reported("a", 1, confirmed=True), doomed, elapsed=elapsed)
    assert verdict.state == state
    assert "startuninstall on a" in verdict.message


def test_an_edit_in_place_is_ready_only_with_a_warning():
    verdict = judge(reported("a", 1, confirmed=True), *done("a"), before=runtime(payloadImage="older"))
    assert verdict.state == "ready"
    assert verdict.message.startswith("spec.config.payloadImage changed in place")


def test_nodes_must_be_visible_and_the_rest_need_not_be():
    live = reported("a", 1, confirmed=True)
    assert judge(live, *done("a"), errors={"CcRuntime": FORBIDDEN}) == Readiness.ready()
    assert judge(live, *done("a"), errors={"Node": FORBIDDEN}).state == "failed"


@pytest.mark.parametrize(
    ("live", "left", "state", "words"),
    [
        (reported("a", 1, confirmed=True), "unrelated", "ready", ""),
        (reported("a", 1, confirmed=True), operator.INSTALL_DAEMON, "waiting", operator.INSTALL_DAEMON),
        (reported("a", 1, confirmed=True), operator.PRE_INSTALL_DAEMON, "waiting", "to go"),
        (
            reported("a", 1, confirmed=True, postUninstall=None),
            operator.PRE_INSTALL_DAEMON,
            "ready",
            "behind",
        ),
        (reported("", 1), operator.PRE_INSTALL_DAEMON, "ready", "behind"),
        (reported("a", 2), "unrelated", "ready", "has not uninstalled it from a"),
    ],
)
def test_removal_waits_for_what_will_go_and_names_what_will_not(live, left, state, words):
    verdict = removal(Observation(live, live, Listing(daemon(left))))
    assert (verdict.state, bool(verdict.message)) == (state, bool(words))
    assert words in verdict.message
