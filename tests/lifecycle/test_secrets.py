"""Planted secrets, sought in everything that a run prints or stores."""

import base64
import json

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import FAIL
from tests.lifecycle.programs import argo, config_map, deployment, plant, program

PLANTED = "plantedsecret"
"""Every secret here begins with this, padded to three lengths so that any base64 of it shows."""


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def spellings():
    return [PLANTED, *(encoded("x" * pad + PLANTED)[4:-4] for pad in range(3))]


def assert_nothing_leaked(stack):
    places = {repr(run.command): run.output + json.dumps(run.events) for run in stack.runs}
    places |= {str(path): path.read_text() for path in (stack.directory.parent / "state").rglob("*.json")}
    for place, text in places.items():
        assert not [spelling for spelling in spellings() if spelling in text], place


def version(namespace, number, more=""):
    return program(
        namespace,
        f"""
        import base64
        def hidden(name):
            return pulumi.Output.secret(f"{PLANTED}-{{name}}-{number}")
        deployment("web", env=[{{"name": "A", "value": "plain"}}, {{"name": "B", "value": hidden("env")}}])
        project("shop")
        helm = {{"values_object": {{"db": {{"password": hidden("values")}}}},
                "parameters": [{{"name": "token", "value": hidden("parameter")}}]}}
        source = {{"repo_url": "https://git.example.com/shop/a", "path": ".", "helm": helm}}
        cart = application("cart", "shop", source)
        data = {{"key": base64.b64encode(b"{PLANTED}-data-{number}").decode()}}
        text = {{"text": "{PLANTED}-text-{number}"}}
        thing("v1", "Secret", "by-nature", {{"data": data, "stringData": text}})
        new = {{"stringData": {{"key": "{PLANTED}-new"}}}}
        thing("v1", "Secret", "adopted", new, adopt=True, remove_added=True)
        whole = {{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"namespace": NS}}}}
        kp.Object("whole", manifest=hidden("whole").apply(lambda text: {{**whole, "data": {{"key": text}}}}))
        masks = kp.rules.config(mask=[kp.rules.field(["data"])])
        config_map("masked", {{"key": "{PLANTED}-masked-{number}"}}, rules=masks)
        def add_a_secret(args):
            manifest = {{**args.props["manifest"], "data": {{"key": hidden("transform")}}}}
            return pulumi.ResourceTransformResult({{**args.props, "manifest": manifest}}, args.opts)
        config_map("transformed", opts=ResourceOptions(transforms=[add_a_secret]))
        config_map("plain")
        pulumi.export("status", cart.status)
        """,
        more,
    )


def test_no_secret_leaks_through_a_whole_life(stack, cluster, namespace):
    adopted, by_nature = (Ref("v1", "Secret", name, namespace) for name in ("adopted", "by-nature"))
    plant(cluster, adopted, {"stringData": {"key": f"{PLANTED}-old", "extra": f"{PLANTED}-extra"}})
    assert "stringData.key" in stack.preview(version(namespace, 1)).text
    stack.up()
    assert cluster.get(adopted)["data"] == {"key": encoded(f"{PLANTED}-new")}
    assert cluster.get(config_map(namespace, "transformed"))["data"] == {"key": f"{PLANTED}-transform-1"}
    assert isinstance(stack.resource("plain")["outputs"]["__record"], str)

    assert set(stack.preview(version(namespace, 2)).changes) == {
        "web",
        "cart",
        "by-nature",
        "whole",
        "masked",
        "transformed",
    }
    stack.up(quiet=False)
    assert cluster.get(by_nature)["data"]["text"] == encoded(f"{PLANTED}-text-2")

    # Others move a secret along its list, and write secrets of their own where ours were.
    first = {"op": "add", "path": "/spec/source/helm/parameters/0", "value": {"name": "x", "value": "y"}}
    cluster.patch(argo("Application", namespace, "cart"), [first], manager="other")
    env = {
        "op": "replace",
        "path": "/spec/template/spec/containers/0/env/1/value",
        "value": f"{PLANTED}-theirs",
    }
    cluster.patch(deployment(namespace, "web"), [env], manager="other")
    for ref in (adopted, by_nature):
        theirs = {name: encoded(f"{PLANTED}-theirs") for name in ("text", "added")}
        cluster.patch(ref, {"data": theirs}, manager="other")
    stack.refresh()
    assert set(stack.preview().changes) == {"web", "cart", "by-nature", "adopted"}

    quoted = f"""
        deployment("quoted", annotations={{{FAIL!r}: hidden("q")}})
    """
    assert "[secret]" in stack.up(version(namespace, 2, quoted), fails=True).diagnostics("error")[0]
    refused = 'deployment("refused", spec={"strategy": {"type": hidden("strategy")}})'
    assert "spec.strategy" in stack.preview(version(namespace, 2, refused), fails=True).text
    finding = 'application("far", "shop", {"repo_url": hidden("URL"), "path": "."})'
    assert "does not permit" in stack.preview(version(namespace, 2, finding), fails=True).text

    assert_nothing_leaked(stack)
    stack.destroy()
    assert_nothing_leaked(stack)


def test_credentials_given_in_the_clear_are_encrypted(stack, sandbox, namespace):
    text = f"""
        own = kp.Provider("own", kubeconfig={sandbox.kubeconfig.read_text()!r})
        config_map("settings", opts=ResourceOptions(provider=own))
    """
    run = stack.up(program(namespace, text), quiet=False)
    assert sandbox.token in sandbox.kubeconfig.read_text()
    assert sandbox.token not in stack.state_text + run.output


def test_a_secret_that_ignore_changes_keeps_stays_secret(stack, namespace):
    def version(data):
        ignore = 'ResourceOptions(ignore_changes=["manifest.data.password"])'
        return program(namespace, f'config_map("settings", {data}, opts={ignore})')

    stack.up(version(f'{{"a": "1", "password": pulumi.Output.secret("{PLANTED}")}}'), quiet=False)
    assert stack.up(version('{"a": "2"}'), quiet=False).changes == {"settings": "update"}
    assert_nothing_leaked(stack)
