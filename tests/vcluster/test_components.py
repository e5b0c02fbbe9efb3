"""The components and both examples, through the real CLI."""

import base64
import json
from types import SimpleNamespace

import pulumi
import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.platform import StandInPlatform
from pulumi_kubeplatform import vcluster
from tests.harness import EXAMPLES, create_namespace, unique
from tests.harness.mocks import run_mocked
from tests.vcluster.manifests import API

ARGO = "argoproj.io/v1alpha1"
TWO_ROUTES = """
    import os

    import pulumi

    import pulumi_kubeplatform as kp
    from pulumi_kubeplatform import vcluster

    n = pulumi.Config().require("name")
    host = kp.Provider("host", kubeconfig=os.environ["KUBECONFIG"])
    platform = kp.Provider(
        "platform", platform_url=os.environ["URL"], access_key=os.environ["KEY"], ca_data=os.environ["CA"]
    )
    opts = pulumi.ResourceOptions(provider=platform)

    east = vcluster.ConnectedCluster(
        "east", opts, name=n, kubeconfig="plain-kubeconfig", secret_namespace=n, host_provider=host,
        access={"system:basic-user": ["a", "b"]},
    )
    template = vcluster.VirtualClusterTemplate("template", opts, metadata={"name": n})
    kp.Tenant(
        "shop",
        name=n,
        platform_url=os.environ["URL"] + "/kubernetes/management/",
        ca_data=os.environ["CA"],
        template=template.name,
        cluster=east.name,
        repositories=["https://git.example.com/shop"],
        applications={"web": {"path": "web"}, "db": {"path": "db", "namespace": "data"}},
        argocd_namespace=n,
        platform_provider=platform,
        argocd_provider=host,
    )
"""


def test_the_vcluster_example(stack, cluster):
    run = stack.up(EXAMPLES / "vcluster")
    assert "estimate: it gets node type cloud.large" in run.text
    assert stack.outputs()["node_type"] == "cloud.large"

    entries = cluster.get(Ref(API, "NodeProvider", "cloud"))["spec"]["terraform"]["nodeTypes"]
    assert {entry["name"]: entry["maxCapacity"] for entry in entries} == {"small": 10, "large": 4, "gpu": 1}
    assert cluster.get(Ref(API, "Cluster", "edge"))["spec"] == {"networkPeer": True}
    project = cluster.get(Ref(API, "Project", "research"))["spec"]
    assert project["quotas"] == {"project": {"virtualclusterinstances": "3", "nodeclaims": "5"}}
    assert project["allowedNodeTypes"] == [{"name": "cloud.*"}]
    assert [entry["name"] for entry in project["allowedTemplates"]] == ["research-standard"]
    assert [member["clusterRole"] for member in project["members"]] == ["loft-management-project-user"]
    lab = cluster.get(Ref(API, "VirtualClusterInstance", "lab", "p-research"))
    assert lab["spec"]["owner"] == {"team": "research"}
    assert "2h" in lab["status"]["virtualCluster"]["helmRelease"]["values"]


def test_the_tenants_example(stack, cluster, namespace):
    names = [unique("tenant") for _ in range(3)]
    stack.configure({"create-namespace": False, "argocd-namespace": namespace, "tenants": json.dumps(names)})
    stack.up(EXAMPLES / "tenants")
    for name in names:
        server = f"https://platform.example.com/kubernetes/project/{name}/virtualcluster/{name}"
        application = cluster.get(Ref(ARGO, "Application", f"{name}-web", namespace))
        assert stack.outputs()[name] == application["spec"]["destination"]["server"] == server
        assert application["status"]["sync"]["status"] == "Synced"


@pytest.fixture(scope="module")
def tenant(sandbox, cluster, new_stack, module_cleanup):
    """Both routes in one program. What it made is read before it is destroyed."""
    name = create_namespace(cluster)
    platform = module_cleanup.enter_context(StandInPlatform(sandbox))
    env = {"URL": platform.url, "KEY": platform.access_key, "CA": platform.ca_data}
    stack = new_stack(TWO_ROUTES, config={"name": name}, env=env)
    created, state = stack.up(), stack.state_text
    refs = {
        "secret": Ref("v1", "Secret", f"{name}-kubeconfig", name),
        "cluster": Ref(API, "Cluster", name),
        "access": Ref(API, "ClusterAccess", f"{name}-system.basic-user"),
        "instance": Ref(API, "VirtualClusterInstance", name, f"p-{name}"),
        "key": Ref(API, "OwnedAccessKey", f"{name}-argocd"),
        "registration": Ref("v1", "Secret", f"{name}-cluster", name),
        "project": Ref(ARGO, "AppProject", name, name),
        "web": Ref(ARGO, "Application", f"{name}-web", name),
        "db": Ref(ARGO, "Application", f"{name}-db", name),
    }
    live = {key: cluster.get(ref) for key, ref in refs.items()}
    destroyed = stack.destroy()
    left = [ref for ref in refs.values() if cluster.get(ref)]
    return SimpleNamespace(
        name=name, url=platform.url, created=created, destroyed=destroyed, state=state, left=left, **live
    )


def decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def test_a_connected_cluster_keeps_its_kubeconfig_on_the_host(tenant):
    location = tenant.cluster["spec"]["config"]
    assert location["secretName"] == tenant.secret["metadata"]["name"]
    assert decoded(tenant.secret)[location["key"]] == "plain-kubeconfig"
    assert "plain-kubeconfig" not in tenant.state
    granted = tenant.access["spec"]["localClusterAccessTemplate"]["spec"]
    assert granted == {"clusterRoles": [{"name": "system:basic-user"}], "teams": ["a", "b"]}


def test_argo_cd_gets_a_key_for_this_virtual_cluster_alone(tenant):
    name, registered, key = tenant.name, decoded(tenant.registration), tenant.key["spec"]
    assert key["scope"] == {"virtualClusters": [{"project": name, "virtualCluster": name}]}
    assert registered["server"] == f"{tenant.url}/kubernetes/project/{name}/virtualcluster/{name}"
    assert registered["project"] == name
    assert json.loads(registered["config"])["bearerToken"] == key["key"]
    assert key["key"] not in tenant.state + tenant.created.output


def test_applications_can_go_only_to_the_virtual_cluster(tenant):
    server = decoded(tenant.registration)["server"]
    assert tenant.project["spec"]["destinations"] == [{"server": server, "namespace": "*"}]
    assert [each["spec"]["destination"]["namespace"] for each in (tenant.web, tenant.db)] == ["web", "data"]


def order(run):
    """The type of each object in the order of its steps' beginnings and ends."""
    events = [
        (when, event[key]["metadata"]["type"].rpartition("/")[2])
        for event in run.events
        for key, when in (("resourcePreEvent", "begin"), ("resOutputsEvent", "end"))
        if key in event
    ]
    return lambda first, then: (
        max(at for at, event in enumerate(events) if event == ("end", first)) < events.index(("begin", then))
    )


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("vcluster:Team", "vcluster:Project"),
        ("vcluster:Cluster", "vcluster:VirtualClusterInstance"),
        ("vcluster:Project", "vcluster:VirtualClusterInstance"),
        ("vcluster:VirtualClusterInstance", "vcluster:OwnedAccessKey"),
        ("vcluster:OwnedAccessKey", "argocd:Cluster"),
        ("argocd:Cluster", "argocd:Application"),
        ("argocd:AppProject", "argocd:Application"),
    ],
)
def test_a_tenant_is_created_in_order_and_destroyed_in_reverse(tenant, first, then):
    assert order(tenant.created)(first, then)
    assert order(tenant.destroyed)(then, first)
    assert tenant.left == []


def test_a_kubeconfig_that_was_not_given_never_becomes_the_default_cluster(stack, cluster, namespace):
    """The sandbox's CRDs have no such subresource."""
    run = stack.up(
        f"""
        import pulumi

        import pulumi_kubeplatform as kp
        from pulumi_kubeplatform import vcluster

        metadata = {{"namespace": "{namespace}"}}
        dev = vcluster.VirtualClusterInstance("dev", metadata=metadata)
        opts = pulumi.ResourceOptions(provider=kp.Provider("inside", kubeconfig=dev.kubeconfig))
        manifest = {{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}}
        kp.Object("misplaced", opts, manifest=manifest)
        """,
        fails=True,
    )
    assert "VirtualClusterInstance dev has no kubeconfig" in run.text
    assert "The platform last answered" in run.text
    assert cluster.get(Ref("v1", "ConfigMap", "misplaced", namespace)) is None


def test_planning_takes_the_python_spelling():
    size = {"cpu": 4, "memory": "16Gi"}
    types = vcluster.node_types_of("aws", {"cluster_api": {"node_types": [{"name": "m", "resources": size}]}})
    assert (
        vcluster.plan_claim({"provider_ref": "aws", "desired_capacity": size}, types).chosen.name == "aws.m"
    )
    assert vcluster.plan_claim({"provider_ref": "aws"}, types, []).rejected == {
        "aws.m": "the project does not allow it"
    }
    assert vcluster.node_cost({"resources": size}) == types[0].cost == 72


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"resource": {"cpu": 4}}, 'did you mean "resources"'),
        ({"resources": {"cpu": "four"}}, "spec.resources.cpu"),
        (None, "not a plain mapping"),
    ],
)
def test_planning_refuses_what_it_would_misjudge(spec, complaint):
    with pytest.raises(pulumi.RunError, match=complaint):
        vcluster.node_cost(spec)


WRONG_CALLS = {
    'NodePool("a", node_types={})': "exactly one of terraform",
    'NodePool("a", node_types={}, terraform={"node_types": []})': "give those to the pool itself",
    'NodePool("a", node_types={"b": later}, terraform={})': "node_types['b'] is of type Output",
    'TeamProject("a", clusters="east")': "clusters is of type str; give a plain list",
    'TeamProject("a", quotas=later)': "quotas is of type Output; give a plain mapping",
    'TeamProject("a", templates=["t"])': "templates is of type list",
    'TeamProject("a", virtual_clusters={"b": {"template": "t", "paramters": {}}})': "no keys but template",
    'ConnectedCluster("a", name=later)': "ConnectedCluster a: name is of type Output",
    'ConnectedCluster("a", access=["admins"])': "access is of type list",
    'Tenant("a", name=later, platform_url="", template="t", repositories=[])': "name is of type Output",
    'VirtualClusterInstance("a", kubeconfig_days=-1)': "kubeconfig_days is -1",
}


@pytest.fixture(scope="module")
def refusals():
    return run_mocked(f"""
import pulumi
from pulumi_kubeplatform import Tenant
from pulumi_kubeplatform.vcluster import *

later = pulumi.Output.from_input("later")
for call in {list(WRONG_CALLS)}:
    try:
        eval(call)
    except pulumi.RunError as error:
        pulumi.export(call, pulumi.Output.from_input(str(error)))
""").exports


@pytest.mark.parametrize("call", WRONG_CALLS)
def test_a_wrong_argument_is_refused_by_name(refusals, call):
    assert WRONG_CALLS[call] in refusals[call]


def test_timeouts_and_retention_reach_every_child():
    run = run_mocked("""
import pulumi
from pulumi_kubeplatform import coco, vcluster

def tell(args):
    options = [args.opts.retain_on_delete, args.opts.custom_timeouts.delete]
    pulumi.export(f"{args.type_} {args.name}", pulumi.Output.from_input(options))

timeouts = pulumi.CustomTimeouts(delete="1h")
opts = pulumi.ResourceOptions(retain_on_delete=True, custom_timeouts=timeouts, transformations=[tell])
vcluster.NodePool("a", opts, terraform={}, node_types={})
vcluster.ConnectedCluster("b", opts, kubeconfig="text", access={"view": ["c"]})
vcluster.TeamProject("c", opts, templates={"t": {}}, virtual_clusters={"v": {"template": "t"}})
coco.ConfidentialRuntime("d", opts, tee="dev")
""")
    children = [options for name, options in run.exports.items() if name.startswith("pulumi-python:")]
    assert (run.refusal, children) == ("", [[True, "1h"]] * 9)
