"""One stack behind a proxy that breaks each resource's requests in another way."""

import json
from types import SimpleNamespace

import pytest

from kubeplatform.model.ref import Ref
from tests.harness import create_namespace, eventually
from tests.harness.proxy import ALWAYS, FaultProxy, drop, expire_watch, lose_reply, page, status

PROGRAM = """
import pulumi
import pulumi_kubeplatform as kp

config = pulumi.Config()
for name in config.require_object("maps"):
    metadata = {"namespace": "default"}
    data = {"round": config.require("round")}
    kp.Object(name, manifest={"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})

pod = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
for name in config.require_object("waits"):
    kp.Object(name, manifest={
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": name},
        "spec": {"selector": {"matchLabels": {"app": "a"}}, "template": pod},
    })
"""
FAULTS = {
    "throttled": status(429, retry_after=1),
    "internal-error": status(500),
    "unavailable": status(503),
    "bad-gateway": page(502),
    "dropped": drop,
    "reply-lost": lose_reply,
}
WAITS = {
    "expired-watch": (expire_watch, {"watch": True, "times": 1}),
    "no-watch": (status(405), {"watch": True, "times": ALWAYS}),
    "no-list": (status(403), {"times": ALWAYS}),
}
ROLLED_OUT = {
    "observedGeneration": 1,
    "replicas": 1,
    "updatedReplicas": 1,
    "readyReplicas": 1,
    "availableReplicas": 1,
}


@pytest.fixture(scope="module")
def own(new_sandbox):
    """Nothing there writes status, so each wait lasts until the test ends it."""
    return new_sandbox(controllers=False)


def roll_out(cluster, name):
    cluster.patch(Ref("apps/v1", "Deployment", name, name), {"status": ROLLED_OUT}, subresource="status")


def config_maps(cluster):
    return {name: cluster.get(Ref("v1", "ConfigMap", name, "default")) for name in FAULTS}


def inject(proxy, *methods):
    proxy.reset()
    return {
        name: [proxy.inject(fault, method=method, path=f"/configmaps/{name}$", times=2) for method in methods]
        for name, fault in FAULTS.items()
    }


@pytest.fixture(scope="module")
def story(own, new_stack, module_cleanup):
    cluster, proxy = own.access.client, module_cleanup.enter_context(FaultProxy(own.access))
    config = {"maps": json.dumps([*FAULTS]), "waits": json.dumps([*WAITS]), "round": "1"}
    stack = new_stack(PROGRAM, sandbox=own, config=config, env={"KUBECONFIG": "kubeconfig"})
    stack.write(files={"kubeconfig": proxy.kubeconfig()})

    faults = [inject(proxy, "GET", "PATCH")]
    wait_faults = {
        name: proxy.inject(fault, path=f"/{create_namespace(cluster, name)}/deployments$", **where)
        for name, (fault, where) in WAITS.items()
    }
    run = stack.start_up()
    eventually(lambda: run.process.poll() is not None or all(fault.hits for fault in wait_faults.values()))
    assert run.process.poll() is None, run
    for name in WAITS:
        roll_out(cluster, name)
    run.finish()
    created, requests = config_maps(cluster), list(proxy.requests)
    stack.assert_quiet()

    faults.append(inject(proxy, "PATCH"))
    stack.configure({"round": "2"})
    stack.up(quiet=False)
    updated = config_maps(cluster)

    faults.append(inject(proxy, "DELETE"))
    stack.destroy()
    return SimpleNamespace(
        run=run, faults=faults, requests=requests, created=created, updated=updated, left=config_maps(cluster)
    )


@pytest.mark.parametrize("name", FAULTS)
def test_create_update_and_delete_survive(story, name):
    assert [fault.hits for step in story.faults for fault in step[name]] == [2, 2, 2, 2]
    assert (story.created[name]["data"], story.updated[name]["data"]) == ({"round": "1"}, {"round": "2"})
    assert story.created[name]["metadata"]["uid"] == story.updated[name]["metadata"]["uid"]
    assert story.left[name] is None


def test_retry_after_is_honoured(story):
    first, second, *_ = (seen.at for seen in story.requests if seen.path.endswith("/throttled"))
    assert second - first >= 1


@pytest.mark.parametrize("name", WAITS)
def test_a_wait_ends_without_a_working_watch(story, name):
    assert story.run.changes[name] == "create"
    assert not story.run.diagnostics("error")


def test_a_wait_outlasts_an_api_server_restart(own, new_stack):
    cluster = own.access.client
    name = create_namespace(cluster, "restart")
    stack = new_stack(PROGRAM, sandbox=own, config={"maps": "[]", "waits": json.dumps([name])})
    run = stack.start_up()
    run.wait_for("Waiting for Deployment")
    own.restart_api_server()
    assert run.process.poll() is None, run
    roll_out(cluster, name)
    assert run.finish().changes == {name: "create"}
    stack.assert_quiet()
