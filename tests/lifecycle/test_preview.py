"""What a preview says, and that it never writes."""

import re

from kubeplatform.model.ref import Ref
from tests.harness import unique
from tests.harness.proxy import FaultProxy
from tests.lifecycle.programs import argo, config_map, crd, program

MISTAKES = """
    fine = config_map("fine")
    application("early", "shop", namespace="billing")
    shop = project("shop")
    application("misspelt", shop.name, {"repo_ur": "https://git.example.com/shop/a", "path": 3})
    application("partly-unknown", "shop", {"repo_url": "https://evil.example.com/x", "path": fine.uid})
    config_map("twin-a", name="twin")
    config_map("twin-b", name="twin")
    config_map("odd", {"when": object()})
"""


def test_every_mistake_is_reported_at_once_and_nothing_is_written(stack, sandbox, namespace):
    with FaultProxy(sandbox) as proxy:
        stack.configure({"kubeplatform:kubeconfig": proxy.kubeconfig()})
        runs = [stack.preview(program(namespace, MISTAKES), fails=True), stack.up(fails=True)]
        assert proxy.writes == []
    for run in runs:
        errors = "\n".join(run.diagnostics("error"))
        assert f"Application {namespace}/early: spec.destination: project shop does not permit" in errors
        assert 'misspelt: spec.source.repo_ur: there is no such field; did you mean "repo_url"?' in errors
        assert "misspelt: spec.source.path: expected a string, found a number" in errors
        assert "partly-unknown: spec.source.repoURL: project shop does not permit" in errors
        assert 'declared by Object "twin-a" and by Object "twin-b"' in errors
        assert 'Object "odd": data.when: this object is not JSON' in errors
        assert "the checks found 6 errors" in errors


def test_with_no_cluster_it_says_once_what_went_unchecked(stack):
    text = program("argocd", 'project("shop"); application("a", "shop"); config_map("b"); config_map("c")')
    run = stack.preview(text, env={"KUBECONFIG": "/nonexistent"})
    assert run.changes == dict.fromkeys(["shop", "a", "b", "c"], "create")
    assert run.output.count("Not checked") == 1
    (warning,) = run.diagnostics("warning")
    assert warning.count("/nonexistent") == 1


def test_a_missing_crd_and_unknown_values_do_not_fail_it(stack, namespace):
    group = f"{unique()}.example.com"
    run = stack.preview(
        program(
            namespace,
            f"""
            first = thing("{group}/v1", "Widget", "first", {{"spec": {{}}}})
            thing("{group}/v1", "Widget", "second", {{"spec": {{}}}})
            config_map("deep", {{"known": "yes", "later": first.uid}})
            config_map("nameless", name=first.uid)
            config_map("homeless", meta={{"namespace": "misspelt"}})
            config_map("early", meta={{"namespace": "coming"}})
            kp.Object("coming", manifest={{"apiVersion": "v1", "kind": "Namespace"}})
            kp.Object("whole", manifest=first.uid.apply(lambda _: {{}}))
            elsewhere = kp.Provider("elsewhere", kubeconfig=first.uid)
            application("far", "shop", opts=ResourceOptions(provider=elsewhere))
            """,
        )
    )
    assert set(run.changes) == {
        "first",
        "second",
        "deep",
        "nameless",
        "homeless",
        "early",
        "coming",
        "whole",
        "far",
    }
    assert re.findall(r'warning: the namespace "(\w+)" does not exist', run.output) == ["misspelt"]
    assert 'known: "yes"' in run.text
    assert run.output.count("CRD is not installed yet") == 1
    assert run.output.count("values that are not known until the update runs") == 1


def test_the_server_dry_runs_what_changed_but_never_the_platform_api(stack, sandbox, namespace):
    node_type = f'kp.vcluster.NodeType("{unique()}", spec={{"resources": {{"cpu": "4", "memory": "8Gi"}}}})\n'
    with FaultProxy(sandbox) as proxy:
        stack.configure({"kubeplatform:kubeconfig": proxy.kubeconfig()})
        stack.preview(program(namespace, node_type, 'config_map("fine")\n'))
        patched = [request.path for request in proxy.requests if request.method == "PATCH"]
        run = stack.preview(program(namespace, 'deployment("web", spec={"replicaz": 2})'), fails=True)
        assert proxy.writes == []
    assert patched == [f"/api/v1/namespaces/{namespace}/configmaps/fine"]
    assert f"Deployment {namespace}/web was refused" in run.text
    assert "replicaz" in run.text


VALUES = {
    "three": 3,
    "huge": 2**62 + 1,
    "half": 0.5,
    "null": None,
    "empty": {},
    "none": [],
    "node_selector": {"__proto": [None, False, "", "(null)", "(text) (integer) 1"]},
}


def test_values_arrive_exactly(stack, cluster, namespace):
    source = {"repo_url": "https://git.example.com/shop/a", "path": ".", "helm": {"values_object": VALUES}}
    stack.up(
        program(
            namespace,
            f"""
            from pulumi_kubernetes.meta.v1 import ObjectMetaArgs
            shop = project("shop")
            application("a", shop.name, {source!r})
            metadata = ObjectMetaArgs(namespace=NS, labels={{"team_name": shop.name}})
            kp.argocd.AppProject("typed", metadata=metadata, spec={{"namespaceResourceWhitelist": []}})
            pulumi.export("place", [shop.namespace, shop.name, shop.uid])
            """,
        )
    )
    arrived = cluster.get(argo("Application", namespace, "a"))["spec"]["source"]["helm"]["valuesObject"]
    assert repr(sorted(arrived.items())) == repr(sorted(VALUES.items()))
    typed = cluster.get(argo("AppProject", namespace, "typed"))
    assert typed["spec"] == {"namespaceResourceWhitelist": []}
    assert typed["metadata"]["labels"]["team_name"] == "shop"
    shop = cluster.get(argo("AppProject", namespace, "shop"))
    assert stack.outputs()["place"] == [namespace, "shop", shop["metadata"]["uid"]]


def test_one_run_installs_a_namespace_and_a_crd_and_uses_them_in_any_order(stack, cluster):
    namespace, group = unique(), f"{unique()}.example.com"

    def version(*fields):
        schema = {"type": "object", "properties": {name: {"type": "integer"} for name in fields}}
        return program(
            namespace,
            f"""
            application("cart", "shop")
            thing("{group}/v1", "Widget", "widget", {{"spec": {dict.fromkeys(fields, 1)!r}}})
            config_map("settings")
            project("shop")
            kp.Object("crd", manifest={crd(group, schema)!r})
            kp.Object(NS, manifest={{"apiVersion": "v1", "kind": "Namespace"}})
            """,
        )

    def precedes(run, pairs):
        order = [step.name for step in run.steps]
        return all(order.index(first) < order.index(second) for first, second in pairs)

    pairs = [(namespace, "shop"), ("shop", "cart"), ("crd", "widget"), (namespace, "settings")]
    assert precedes(stack.up(version("size")), pairs)
    assert cluster.get(Ref(f"{group}/v1", "Widget", "widget", namespace))["spec"] == {"size": 1}

    # The server cannot judge a new field by the schema that this same run will give it.
    assert stack.preview(version("size", "weight")).changes == {"crd": "update", "widget": "update"}
    assert precedes(stack.destroy(), [pair[::-1] for pair in pairs])
    assert cluster.get(config_map(namespace, "settings")) is None
