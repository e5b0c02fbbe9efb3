"""Through the platform's own URL, against a stand-in that has none of a CRD's conveniences."""

from types import SimpleNamespace

import pytest

from kubeplatform.families.vcluster import credentials
from kubeplatform.families.vcluster.drift import platform_additions
from kubeplatform.kube import Connection, connect
from kubeplatform.model.errors import ApiError, Denied
from kubeplatform.model.kind import Observation
from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.platform import StandInPlatform
from tests.harness import unique
from tests.vcluster.manifests import API, make

PROGRAM = """
    import os

    import pulumi

    import pulumi_kubeplatform as kp
    from pulumi_kubeplatform import vcluster

    config = pulumi.Config()
    n = config.require("name")
    platform = kp.Provider(
        "platform", platform_url=os.environ["URL"], access_key=os.environ["KEY"], ca_data=os.environ["CA"]
    )
    opts, named = pulumi.ResourceOptions(provider=platform), {"name": n}

    project = vcluster.Project("project", opts, metadata=named, spec={
        "description": "",
        "access": [{"name": "readers", "verbs": ["get"], "teams": config.require_object("readers")}],
        "allowed_clusters": [{"name": "loft-cluster"}],
        "allowed_runners": [],
        "allowed_node_types": [],
        "require_template": {"disabled": True},
        "argo_cd": {"enabled": False},
        "default_node_profile": config.get("profile"),
    })
    vcluster.NodeType("type", opts, metadata=named, spec={
        "cost": 0, "resources": {"cpu": "2000m", "pods": 9},
    })
    peer = vcluster.Cluster("peer", opts, metadata=named, spec={"network_peer": True, "unusable": False})
    key = vcluster.OwnedAccessKey("key", opts, metadata=named, spec={
        "type": "User", "user": "admin", "description": ", ".join(config.require_object("readers")),
    })
    dev = vcluster.VirtualClusterInstance("dev", opts, project=project.name, spec={
        "template": {"helm_release": {"chart": {"version": "0.32.1"}}, "forward_token": False},
        "cluster_ref": {"cluster": config.get("cluster") or "loft-cluster"},
    }, waive=config.get_object("waive") or [])

    inside = kp.Provider("inside", kubeconfig=dev.kubeconfig)
    kp.Object("settings", pulumi.ResourceOptions(provider=inside), manifest={
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {**named, "namespace": "default"},
    })
    pulumi.export("namespace", dev.namespace)
    pulumi.export("key", key.key)
    pulumi.export("agent", peer.agent_values)
    pulumi.export("kubeconfig", dev.kubeconfig)
"""
NAME = unique("route")
PROJECT = Ref(API, "Project", NAME)


@pytest.fixture(scope="module")
def platform(sandbox, module_cleanup):
    return module_cleanup.enter_context(StandInPlatform(sandbox, version="4.10", prefix="loft-p-"))


@pytest.fixture(scope="module")
def client(platform):
    return connect(
        Connection(platform_url=platform.url, access_key=platform.access_key, ca_data=platform.ca_data)
    )


@pytest.fixture(scope="module")
def created(platform, new_stack):
    env = {"URL": platform.url, "KEY": platform.access_key, "CA": platform.ca_data}
    stack = new_stack(PROGRAM, config={"name": NAME, "readers": ["a", "b"]}, env=env)
    start = len(platform.requests)
    stack.preview()
    previewed = platform.requests[start:]
    stack.up()
    return SimpleNamespace(stack=stack, previewed=previewed, outputs=stack.outputs(show_secrets=True))


def test_the_stand_in_is_as_awkward_as_it_claims(platform, client):
    name = unique("quirk")
    body = make("NodeType", name, cost=0, resources={"cpu": 4})
    assert client.apply(body, dry_run=True)["spec"] == {"resources": {"cpu": "4"}}
    live = client.get(Ref.of(body))
    client.delete(Ref.of(body), uid=live["metadata"]["uid"])
    assert not {"list", "watch"} & client.resource(API, "NodeType").verbs
    with pytest.raises(ApiError, match="Method Not Allowed"):
        client.list(API, "NodeType")
    with pytest.raises(Denied):
        connect(Connection(platform_url=platform.url, access_key="wrong", ca_data=platform.ca_data)).get(
            PROJECT
        )


def test_a_preview_writes_nothing(created):
    assert {path for method, path in created.previewed if method != "GET"} <= {f"/apis/{API}/selves"}
    assert created.previewed


def test_the_project_namespace_has_the_platforms_prefix(created, cluster):
    assert created.outputs["namespace"] == f"loft-p-{NAME}"
    assert cluster.get(Ref(API, "VirtualClusterInstance", "dev", f"loft-p-{NAME}"))


def test_an_empty_list_of_node_types_is_kept(created, client):
    assert client.get(PROJECT)["spec"]["allowedNodeTypes"] == []


def test_the_kubeconfig_feeds_another_provider(created, cluster):
    assert cluster.get(Ref("v1", "ConfigMap", NAME, "default"))


def test_credentials_are_secret(created, cluster, platform):
    outputs = created.outputs
    assert outputs["key"] == cluster.get(Ref(API, "OwnedAccessKey", NAME))["spec"]["key"]
    assert (outputs["agent"]["agentOnly"], outputs["agent"]["url"]) == (True, platform.url)
    shown = created.stack.state_text + "".join(run.output for run in created.stack.runs[:4])
    for secret in (outputs["key"], outputs["agent"]["token"], "client-key-data", platform.access_key):
        assert secret not in shown


def test_credentials_survive_a_refresh_and_an_update(created, client):
    created.stack.configure({"readers": ["a"]})
    run = created.stack.up(args=["--refresh"])
    assert run.changes == {"project": "update", "key": "update"}
    assert [rule.get("teams") for rule in client.get(PROJECT)["spec"]["access"]] == [["a"], None]
    assert created.stack.outputs(show_secrets=True) == created.outputs


def test_a_move_is_checked_against_the_project_and_is_a_replacement(created):
    created.stack.configure({"cluster": "elsewhere"})
    assert "does not list elsewhere" in created.stack.preview(fails=True).text
    created.stack.configure({"waive": ["vcluster-not-allowed"]})
    run = created.stack.preview()
    created.stack.configure({"cluster": None, "waive": None})
    assert run.changes["dev"] == "replace"
    assert "Everything inside it is deleted" in run.text


def test_a_field_that_the_platform_drops_fails_the_update(created):
    created.stack.configure({"profile": "large"})
    run = created.stack.up(fails=True)
    assert (
        "spec.defaultNodeProfile: the platform is too old for this field, which came with v4.11" in run.text
    )


def test_a_kubeconfig_is_renewed_past_half_of_its_life(created, client):
    live = client.get(Ref(API, "VirtualClusterInstance", "dev", f"loft-p-{NAME}"))
    seen = Observation(live, live, client, options={"kubeconfigDays": 2})
    first = credentials.kubeconfig(seen, {})
    assert credentials.kubeconfig(seen, first) == first
    aged = {**first, "issued": first["issued"] - 24 * 60 * 60 - 1}
    assert credentials.kubeconfig(seen, aged)["kubeconfig"] != first["kubeconfig"]
    assert credentials.kubeconfig(Observation(live, live, client, options={"kubeconfigDays": 0}), first) == {}


MINE, THEIRS = {"name": "mine", "verbs": ["get"]}, {"name": "loft-access", "verbs": ["get"]}


@pytest.mark.parametrize(
    ("field", "declared", "live", "tolerated"),
    [
        ("access", [MINE], [THEIRS, MINE], True),
        ("access", [MINE], [MINE, {"name": "intruder", "verbs": ["*"]}], False),
        ("access", [MINE], [{**MINE, "users": ["*"]}, THEIRS], False),
        ("access", [THEIRS], [{**THEIRS, "verbs": ["*"]}], False),
        ("parameters", "a: 1", "a: 1\nb: default", True),
        ("parameters", "a: 1", "a: 2\nb: default", False),
        ("parameters", "a: false", "b: default", False),
    ],
)
def test_only_the_platforms_own_additions_are_no_drift(field, declared, live, tolerated):
    manifests = (make("SpaceInstance", **{field: value}) for value in (declared, live))
    assert list(platform_additions(*manifests)) == ([("spec", field)] if tolerated else [])
