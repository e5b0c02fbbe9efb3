"""Every kind through the real CLI, on the host cluster's kubeconfig, against the stand-in controllers."""

import json
import re
from types import SimpleNamespace

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import FAIL, STALE
from tests.harness import unique
from tests.vcluster.manifests import API

PROGRAM = """
    import pulumi

    from pulumi_kubeplatform import vcluster

    config = pulumi.Config()
    n, size = config.require("name"), config.require_int("size")
    annotations = config.get_object("annotations") or {}
    timeouts = config.get_object("timeouts") or {}


    def declare(kind, spec=None, *, key=None, namespace=None, **options):
        key = key or kind
        name = n if key == kind else f"{n}-{key.lower()}"
        metadata = {"name": name, "namespace": namespace, "annotations": annotations.get(key)}
        opts = pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(update=timeouts.get(key)))
        resource = getattr(vcluster, kind)(key, opts, metadata=metadata, spec=spec, **options)
        pulumi.export(key, resource.status.apply(lambda status: status.model_dump(exclude_none=True)))


    small = {"cpu": 2, "memory": "4Gi"}
    release = {"helm_release": {"chart": {"version": "0.32.1"}, "values": {"size": "{{ .Values.size }}"}}}
    parameters = [{"variable": "size", "type": "number"}, {"variable": "pin", "type": "password"}]

    declare("Team")
    declare("User", {"email": "someone@example.com"})
    declare("Cluster", {"local": True})
    declare("Cluster", {"network_peer": True}, key="peer")
    declare("ClusterRoleTemplate", {"cluster_role_template": {"rules": [{"verbs": ["get"]}]}})
    declare("ClusterAccess", {"clusters": [n]})
    declare("NetworkPeer", {"allowed_ips": ["10.0.0.1/32"]})
    declare("AccessKey", {"type": "Other", "subject": "metrics", "key": "plain-key-value"})
    declare("OwnedAccessKey", {"type": "User", "team": n})
    declare("SharedSecret", {"data": {"a": "cGxhaW4tc2hhcmVk"}}, namespace="default")
    declare("App", {"config": {"chart": {"name": "web", "password": "plain-chart-password"}}})
    declare("Task", {"task": {"app_task": {"app_reference": {"name": n}}}})
    declare("SpaceTemplate", {"template": {"objects": [{"kind": "A"}, {"kind": "B"}]}})
    declare("VirtualClusterTemplate", {"template": release, "parameters": parameters})
    declare("NodeProvider", {"terraform": {"node_types": [{"name": "small", "resources": small}]}})
    declare("NodeType", {"provider_ref": n, "resources": {**small, "cpu": 4 * size}})
    declare("Project", {
        "allowed_clusters": [{"name": "*"}],
        "allowed_templates": [{"kind": k, "name": n} for k in ("SpaceTemplate", "VirtualClusterTemplate")],
        "argo_cd": {"enabled": True},
    })
    declare("ProjectSecret", {"data": {"a": "cGxhaW4tcHJvamVjdA=="}}, project=n)
    declare("NodeEnvironment", {"provider_ref": n}, project=n)
    declare("NodeClaim", {"provider_ref": n, "desired_capacity": {"cpu": 1}}, project=n)
    declare("SpaceInstance", {"template_ref": {"name": n, "sync_once": True}}, project=n)
    for key in ("VirtualClusterInstance", "stuck"):
        values = {"size": size, "pin": "plain-parameter"}
        spec = {"template_ref": {"name": n}, "parameters": values}
        declare("VirtualClusterInstance", spec, key=key, project=n)

    if config.get_bool("broken"):
        declare("Cluster", {"local": True}, key="broken-cluster")
        declare("NodeProvider", {"terraform": {}}, key="broken-provider")
        declare("NodeType", key="broken-type")
        declare("Project", {"vault": {"enabled": True}}, key="broken-project")
        declare("NodeClaim", {"provider_ref": n}, key="broken-claim", project=n)
        declare("NodeEnvironment", key="broken-environment", project=n)
        declare("Task", {"task": {"helm": {"type": "Delete"}}}, key="broken-task")
        declare("SpaceInstance", {"template_ref": {"name": "gone"}}, key="broken-space", project=n,
                waive=["vcluster-not-allowed"])
"""
BROKEN = [
    f"broken-{each}" for each in ("cluster", "provider", "type", "project", "claim", "environment", "task")
]
NAME = unique("host")


@pytest.fixture(scope="module")
def created(new_stack):
    stack = new_stack(PROGRAM, config={"name": NAME, "size": 1})
    stack.up()
    return stack, stack.outputs(show_secrets=True), stack.state_text


@pytest.fixture(scope="module")
def updated(created):
    """One run in which some statuses lag, one never moves, and a new object of each kind fails."""
    stack = created[0]
    annotations = {key: {FAIL: f"{key} is on fire"} for key in BROKEN}
    annotations |= {
        "NodeType": {STALE: "3"},
        "VirtualClusterInstance": {STALE: "3"},
        "stuck": {STALE: "forever"},
    }
    stack.configure({"size": 2, "broken": True, "annotations": annotations, "timeouts": {"stuck": "13s"}})
    run = stack.up(fails=True)
    outputs = {each["urn"].rpartition("::")[2]: each.get("outputs", {}) for each in stack.resources}
    pending = {key: values["pending"] for key, values in outputs.items() if "pending" in values}
    return SimpleNamespace(text=run.text, outputs=outputs, pending=pending)


@pytest.mark.parametrize(
    ("key", "status"),
    [
        ("Cluster", {"phase": "Initialized"}),
        ("peer", {}),
        ("NetworkPeer", {"online": True}),
        ("Task", {"phase": "Succeeded"}),
        ("NodeProvider", {"phase": "Available"}),
        ("NodeType", {"phase": "Available", "cost": 48}),
        ("NodeEnvironment", {"phase": "Available"}),
        ("NodeClaim", {"phase": "Available", "node_type": f"{NAME}.small"}),
        ("SpaceInstance", {"phase": "Ready", "cluster": "loft-cluster", "namespace": f"p-{NAME}-s-{NAME}"}),
        ("stuck", {"phase": "Ready", "cluster": "loft-cluster", "namespace": f"p-{NAME}-v-{NAME}-stuck"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_up_ends_with_each_kind_ready(created, key, status):
    assert created[1][key] == status


def test_mappings_arrive_as_yaml_text(created, cluster):
    objects = cluster.get(Ref(API, "SpaceTemplate", NAME))["spec"]["template"]["objects"]
    assert objects == "kind: A\n---\nkind: B\n"


def test_secrets_given_as_plain_text_are_not_stored_or_shown_so(created):
    stack, _, state = created
    for text in (state, *(run.output for run in stack.runs)):
        assert "plain-" not in text
        assert "cGxhaW4t" not in text


def test_estimates_appear_only_while_they_are_news(created):
    first, second = (run.text for run in created[0].runs[:2])
    assert f"estimate: it gets node type {NAME}.small" in first
    assert "estimate" not in second


def test_an_update_outlasts_a_stale_status(updated, cluster):
    assert json.loads(updated.outputs["NodeType"]["status"])["cost"] == 88
    live = cluster.get(Ref(API, "VirtualClusterInstance", NAME, f"p-{NAME}"))
    assert "2" in live["status"]["virtualCluster"]["helmRelease"]["values"]
    assert set(updated.pending) == {*BROKEN, "broken-space", "stuck"}


def test_a_status_that_never_moves_never_goes_green(created, updated):
    assert "does not show the change yet" in updated.pending["stuck"]
    created[0].configure({"broken": None, "timeouts": {"stuck": "2s"}})
    assert "does not show the change yet" in created[0].up(fails=True).text


@pytest.mark.parametrize("key", BROKEN)
def test_a_failure_quotes_the_controller(updated, key):
    assert re.search(f" failed: .*{key} is on fire", updated.pending[key])


def test_an_unresolved_template_fails_the_instance(updated):
    assert "failed: TemplateResolved=False (TemplateNotFound" in updated.pending["broken-space"]
    assert "no SpaceTemplate gone is declared or on the platform" in updated.text
