"""Waits that fail, time out, are interrupted, or run a hundred at once."""

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import DELAY, FAIL
from tests.harness import eventually, unique
from tests.harness.proxy import FaultProxy
from tests.lifecycle.programs import config_map, crd, deployment, program, uid

WIDGETS = """
    READY = kp.rules.config(wait=[kp.rules.wait_for({"type": "Ready", "status": "True", "success": True})])
    def widget(name, size=1, **rest):
        return thing(API, "Widget", name, {"spec": {"size": size}}, rules=READY, **rest)
"""


@pytest.fixture(scope="module")
def api(sandbox):
    """A kind that nothing makes ready but the test itself."""
    group = f"{unique()}.example.com"
    sandbox.client.apply(crd(group), manager="test")
    return f"{group}/v1"


def widgets(api, namespace, text):
    return program(namespace, f"API = {api!r}\n", WIDGETS, text)


def set_ready(cluster, ref, ready=True):
    status = {"conditions": [{"type": "Ready", "status": str(ready)}]}
    cluster.patch(ref, {"status": status}, subresource="status", manager="test")


def test_a_failed_wait_fails_the_run_and_is_tried_again(stack, cluster, namespace):
    def version(annotations):
        return program(
            namespace,
            f"""
            broken = deployment("broken", annotations={annotations!r})
            config_map("by-depends-on", opts=ResourceOptions(depends_on=[broken]))
            config_map("by-name", {{"of": broken.name}})
            """,
        )

    broken, held = (
        deployment(namespace, "broken"),
        [config_map(namespace, n) for n in ("by-name", "by-depends-on")],
    )
    failing = version({FAIL: "image web:1 not found"})
    for attempt in ("create", "update"):
        run = stack.up(failing, fails=True)
        assert run.changes == {"broken": attempt}
        assert f"{broken} failed" in run.text
        assert "image web:1 not found" in run.text
        assert stack.resource("broken")["outputs"]["uid"] == uid(cluster, broken)
        assert not any(map(cluster.get, held))
    original = uid(cluster, broken)
    stack.up(version({DELAY: "0"}))
    assert uid(cluster, broken) == original
    assert all(map(cluster.get, held))


def test_a_timeout_leaves_the_object_for_destroy(stack, cluster, namespace, api):
    text = """
        def within(time):
            return ResourceOptions(custom_timeouts=CustomTimeouts(create=time))
        config_map("held", {"of": widget("quick", opts=within("1s")).name})
        widget("slow", opts=within("4s"))
    """
    run = stack.up(widgets(api, namespace, text), fails=True)
    assert f"Waiting for Widget {namespace}/slow: " in run.text
    assert f"Widget {namespace}/slow is not ready after 4s" in run.text
    assert "2 resources are unfinished" in run.text
    stack.destroy()
    assert cluster.get(Ref(api, "Widget", "slow", namespace)) is None


def test_only_a_change_beyond_metadata_waits(stack, cluster, namespace, api):
    soon = 'opts=ResourceOptions(custom_timeouts=CustomTimeouts(update="1s"))'
    stack.configure({"kubeplatform:wait": "false"})
    stack.up(widgets(api, namespace, 'widget("w")'), quiet=False)
    stack.configure({"kubeplatform:wait": None})
    stack.up(widgets(api, namespace, f'widget("w", meta={{"labels": {{"a": "b"}}}}, {soon})'), quiet=False)
    assert cluster.get(Ref(api, "Widget", "w", namespace))["metadata"]["labels"]["a"] == "b"
    assert (
        "is not ready after 1s"
        in stack.up(widgets(api, namespace, f'widget("w", 2, {soon})'), fails=True).text
    )


@pytest.mark.parametrize("how", ["interrupt", "kill"])
def test_a_rerun_converges_after_an_interruption(how, stack, cluster, namespace, api):
    ref = Ref(api, "Widget", "w", namespace)
    run = stack.start_up(widgets(api, namespace, 'config_map("after", {"of": widget("w").uid})'))
    run.wait_for("Waiting for Widget")
    original = uid(cluster, ref)
    getattr(run, how)()
    # The wait has ten minutes to go, so only the interruption can end this.
    eventually(lambda: run.process.poll() is not None)
    stack.unlock()
    if how == "interrupt":
        assert "when the run was cancelled" in stack.resource("w")["outputs"]["pending"]
    else:
        stack.refresh(args=["--clear-pending-creates"])

    set_ready(cluster, ref)
    stack.up()
    assert cluster.get(config_map(namespace, "after"))["data"] == {"of": original}
    stack.destroy()
    assert cluster.get(ref) is None


def test_a_hundred_waits_overlap_on_one_watch_and_later_runs_are_cheap(
    stack, sandbox, cluster, namespace, api
):
    def object_requests():
        return [request for request in proxy.requests if "/widgets" in request.path]

    with FaultProxy(sandbox) as proxy:
        stack.configure({"kubeplatform:kubeconfig": proxy.kubeconfig()})
        text = widgets(api, namespace, 'for n in range(100): widget(f"w{n}")')
        run = stack.start_up(text, args=["--parallel", "100"])
        # None is made ready until all exist, which they can only if no wait holds up another.
        eventually(
            lambda: run.process.poll() is not None or len(cluster.list(api, "Widget", namespace)) == 100, 240
        )
        for live in cluster.list(api, "Widget", namespace):
            set_ready(cluster, Ref.of(live))
        run.finish()
        assert 1 <= sum(request.is_watch for request in proxy.requests) <= 2

        proxy.reset()
        assert stack.preview().changes == {}
        assert object_requests() == []
        assert len(proxy.requests) <= 5

        assert stack.refresh().changes == {}
        assert len(object_requests()) <= 3
        stack.destroy()
