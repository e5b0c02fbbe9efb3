"""A CcRuntime from its install to its deletion, through the Pulumi CLI, against the stand-in."""

from types import SimpleNamespace

import pytest

from kubeplatform.families.coco import operator
from kubeplatform.families.coco.operator import config, has_labels
from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import DELAY, FAIL, STALE
from kubeplatform.sandbox.controllers.coco import NAMESPACE
from tests.coco.runtimes import DONE
from tests.harness import EXAMPLES

RUNTIME = Ref(operator.API_VERSION, "CcRuntime", "confidential")
INSTALLER = Ref("apps/v1", "DaemonSet", operator.INSTALL_DAEMON, NAMESPACE)


def program(pool, *, annotations, timeout="2m", **config):
    return f"""
        import pulumi
        from pulumi_kubernetes.core.v1._inputs import TolerationArgs

        from kubeplatform.families.coco.recipes import operator_spec
        from pulumi_kubeplatform import coco

        key = pulumi.Output.from_input("gpu")
        tolerations = [TolerationArgs(key=key, effect="NoExecute", toleration_seconds=3)]
        spec = operator_spec("snp", node_selector={pool.labels}, tolerations=tolerations)
        spec["config"] |= {{"debug": False, **{config}}}
        runtime = coco.CcRuntime(
            "confidential",
            pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="{timeout}")),
            metadata={{"annotations": {annotations}}},
            spec=spec,
        )
        pulumi.export("classes", runtime.status.runtime_classes)
        pulumi.export("nodes", runtime.status.completed_nodes)
    """


@pytest.fixture(scope="module")
def life(new_stack, cluster, pool):
    """What each step printed, and what the cluster held straight after it."""
    pool.add("a", "b", "c")
    stack = new_stack()

    def seen(run):
        daemons = cluster.list("apps/v1", "DaemonSet", NAMESPACE)
        held = {"runtime": cluster.get(RUNTIME), "installer": cluster.get(INSTALLER), "nodes": pool.nodes}
        return SimpleNamespace(run=run, daemons=daemons, outputs=stack.resources and stack.outputs(), **held)

    slow, newer = {DELAY: "1"}, {"payloadImage": "example.com/payload:2"}
    hook = {"postUninstall": {"image": "example.com/hook:2"}}
    return SimpleNamespace(
        install=seen(stack.up(program(pool, annotations=slow))),
        edit=seen(stack.up(program(pool, annotations=slow, **hook))),
        preview=seen(stack.preview(program(pool, annotations=slow, **hook, **newer))),
        replace=seen(stack.up()),
        destroy=seen(stack.destroy()),
    )


def test_up_ends_only_when_every_node_is_installed(life):
    assert [has_labels(node, DONE) for node in life.install.nodes] == [True] * 3
    assert life.install.outputs == {"classes": ["kata-qemu-snp"], "nodes": ["a", "b", "c"]}


def test_an_input_class_of_pulumi_kubernetes_arrives_exactly(life):
    [toleration] = life.install.runtime["spec"]["ccTolerations"]
    assert toleration == {"key": "gpu", "effect": "NoExecute", "tolerationSeconds": 3}


def test_the_post_uninstall_hook_changes_in_place(life):
    assert life.edit.run.changes == {"confidential": "update"}
    assert life.edit.runtime["metadata"]["uid"] == life.install.runtime["metadata"]["uid"]
    assert config(life.edit.runtime, "postUninstall") == {"image": "example.com/hook:2"}


def test_a_new_payload_is_previewed_as_a_replacement_with_a_warning(life):
    assert life.preview.run.changes == {"confidential": "replace"}
    assert "uninstalls the runtime from every selected node" in life.preview.run.text
    assert life.preview.runtime["spec"] == life.edit.runtime["spec"]


def test_the_replacement_deletes_first_and_so_reaches_the_nodes(life):
    assert life.replace.run.ops("confidential") == ["delete-replaced", "replace", "create-replacement"]
    [payload] = life.replace.installer["spec"]["template"]["spec"]["containers"]
    assert payload["image"] == "example.com/payload:2"
    assert [has_labels(node, DONE) for node in life.replace.nodes] == [True] * 3


def test_destroy_ends_only_when_the_nodes_are_clean(life, pool):
    assert (life.destroy.runtime, life.destroy.daemons) == (None, [])
    assert [node["metadata"]["labels"] for node in life.destroy.nodes] == [pool.labels] * 3


@pytest.fixture
def unfinished(life, cluster, pool):
    """Clears what an install that never finished leaves behind, which would hang the next deletion."""
    yield
    pool.remove()
    pool.add("a", "b", "c")
    for daemon in cluster.list("apps/v1", "DaemonSet", NAMESPACE):
        cluster.delete(Ref.of(daemon), uid=daemon["metadata"]["uid"])


@pytest.mark.usefixtures("unfinished")
@pytest.mark.parametrize(
    ("annotations", "cause"),
    [({FAIL: "manifest unknown"}, "manifest unknown"), ({STALE: "forever"}, "is it running?")],
    ids=["failed", "stale"],
)
def test_an_install_that_does_not_finish_fails_with_its_progress(stack, cluster, pool, annotations, cause):
    if STALE in annotations:  # Labels alone, as an earlier install leaves them, prove nothing.
        for node in pool.nodes:
            cluster.patch(Ref.of(node), {"metadata": {"labels": DONE}})
    run = stack.up(program(pool, annotations=annotations, timeout="5s"), fails=True)
    assert "installed on 0 of 3 nodes, waiting for a, b, c" in run.text
    assert cause in run.text

    left_behind = "the operator leaves DaemonSet" in stack.destroy().text
    assert left_behind == (FAIL in annotations)


def test_the_example_starts_its_workload_after_the_runtime(life, stack, cluster):
    stack.up(EXAMPLES / "coco")
    ledger = cluster.get(Ref("apps/v1", "Deployment", "ledger", "payroll"))
    assert ledger["spec"]["template"]["spec"]["runtimeClassName"] == "kata-qemu-snp"
    assert cluster.get(Ref("node.k8s.io/v1", "RuntimeClass", "kata-qemu-snp"))
    assert stack.resource("confidential")["urn"] in stack.resource("ledger")["dependencies"]
    assert stack.resource("confidential")["parent"].endswith(
        "kubeplatform:coco:ConfidentialRuntime::confidential"
    )
