"""`kp.Bundle` through the real CLI: secrets, drift, failure, moves and refusals."""

import base64
import json
from types import SimpleNamespace

import pytest

from kubeplatform.files import dump_yaml
from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import FAIL
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, crd, deployment, make
from tests.harness.mocks import run_mocked

HEAD = """
import pulumi
import pulumi_kubeplatform as kp
from pulumi_kubeplatform import rules
"""

SECRETS = """
def config_map(name, **data):
    return {{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"name": name}}, "data": data}}

anchor = kp.Bundle("anchor", namespace="{ns}", objects=[config_map("anchor")])
token = pulumi.Output.secret("planted-token-{n}")
bundle = kp.Bundle("secrets", namespace="{ns}", files=["*.yml"], objects=[
    config_map("mixed", token=token, colour="red", anchor=anchor.selector),
    pulumi.Output.secret(config_map("whole", k="planted-whole")),
])
pulumi.export("members", bundle.members)
"""


def secret_files(n):
    mask = r.config(mask=[r.field(["data"], on=r.annotated("example.com/private"))])
    holder = make("v1", "ConfigMap", "rules", data={"config.yml": dump_yaml(mask)})
    holder["metadata"]["labels"] = {"kapp.k14s.io/config": ""}
    password = make("v1", "Secret", "db", {"versioned": ""}, stringData={"password": f"planted-password-{n}"})
    masked = config_map("masked", {"example.com/private": ""}, key=f"planted-masked-{n}")
    return {"all.yml": dump_yaml(holder, password, masked, config_map("gone"), config_map("untouched"))}


@pytest.fixture(scope="module")
def secrets(new_stack, cluster, module_namespace):
    def ref(name, kind="ConfigMap"):
        return Ref("v1", kind, name, module_namespace)

    stack = new_stack(HEAD + SECRETS.format(ns=module_namespace, n=1))
    stack.write(files=secret_files(1))
    story = SimpleNamespace(stack=stack, ref=ref, first=stack.preview(), states=[])
    stack.up(quiet=False)
    story.states.append(stack.state_text)

    cluster.patch(ref("mixed"), {"data": {"colour": "grey", "token": "planted-by-hand"}}, manager="someone")
    cluster.patch(
        ref("db-ver-1", "Secret"), {"stringData": {"password": "planted-by-hand"}}, manager="someone"
    )
    cluster.delete(ref("gone"), uid=cluster.get(ref("gone"))["metadata"]["uid"])
    story.refresh = stack.refresh()
    story.states.append(stack.state_text)
    story.drift = stack.preview()

    stack.write(HEAD + SECRETS.format(ns=module_namespace, n=2), files=secret_files(2))
    story.rotation = stack.preview()
    stack.up()
    story.states.append(stack.state_text)
    return story


def test_no_secret_is_ever_shown_or_stored_in_the_clear(secrets):
    stack = secrets.stack
    seen = [*secrets.states, *(run.output + json.dumps(run.events) for run in stack.runs)]
    for text in seen:
        assert "planted" not in text
        assert base64.b64encode(b"planted-p").decode() not in text
        assert base64.b64encode(b"planted-b").decode() not in text
    assert "ciphertext" in stack.resource("secrets")["outputs"]["__record"]


def test_only_the_secret_parts_are_hidden(secrets, module_namespace):
    mixed = json.loads(secrets.stack.resource("secrets")["inputs"]["objects"]["ConfigMap mixed"])
    assert (mixed["data"]["colour"], mixed["data"]["token"]) == ("red", "[secret]")
    assert f"Secret {module_namespace}/db-ver-2" in secrets.stack.outputs()["members"]


def test_an_unknown_value_leaves_the_rest_of_the_preview_intact(secrets, module_namespace):
    assert f"+ ConfigMap {module_namespace}/mixed (some values are not known yet)" in secrets.first.text
    assert '"red"' in secrets.first.text


def test_drift_is_shown_by_field_and_by_manager(secrets):
    assert "data.colour was changed by someone" in secrets.refresh.text
    assert '~ colour: "grey" => "red"' in secrets.drift.text
    assert "+ ConfigMap gone" in secrets.drift.text
    assert "~ data.token: [secret] => [secret]" in secrets.drift.text
    assert "untouched" not in secrets.drift.text


def test_up_repairs_drift_and_writes_the_real_values(secrets, cluster):
    assert "~ data.key: [secret] => [secret]" in secrets.rotation.text
    data = {
        name: cluster.get(secrets.ref(name))["data"] for name in ("mixed", "whole", "masked", "gone", "rules")
    }
    assert (data["mixed"]["colour"], data["mixed"]["token"]) == ("red", "planted-token-2")
    assert (data["whole"], data["masked"]) == ({"k": "planted-whole"}, {"key": "planted-masked-2"})
    assert (
        base64.b64decode(cluster.get(secrets.ref("db-ver-2", "Secret"))["data"]["password"])
        == b"planted-password-2"
    )


def test_a_failed_bundle_holds_back_dependants_and_its_objects_can_move(stack, cluster, namespace):
    def program(name, objects, rest):
        return f'{HEAD}\nfirst = kp.Bundle("{name}", namespace="{namespace}", objects={objects!r})\n{rest}'

    def uid(name):
        found = cluster.get(Ref("v1", "ConfigMap", name, namespace))
        return found and found["metadata"]["uid"]

    def after(name):
        manifest = {**config_map(name), "metadata": {"name": name, "namespace": namespace}}
        return f'kp.Object("{name}", pulumi.ResourceOptions(depends_on=[first]), manifest={manifest!r})\n'

    names = ["stays", "to-object", "to-bundle"]
    broken = [deployment("web", {FAIL: "no image"}), *map(config_map, names)]
    failed = stack.up(program("first", broken, after("dependant")), fails=True)
    assert "no image" in failed.text
    uids = list(map(uid, names))
    assert all(uids)
    assert uid("dependant") is None

    second = f'kp.Bundle("second", namespace="{namespace}", objects=[{config_map("to-bundle")!r}])\n'
    rest = after("dependant") + after("to-object") + second
    stack.up(program("first", [deployment("web", replicas=2), config_map("stays")], rest))
    assert uid("dependant")
    stack.up(program("renamed", [deployment("web", replicas=2), config_map("stays")], rest), quiet=False)
    assert list(map(uid, names)) == uids
    stack.destroy()
    assert not any(map(uid, names))


def test_an_empty_set_prunes_only_when_that_is_allowed(stack, cluster, namespace):
    def program(words=""):
        return f'{HEAD}\nkp.Bundle("set", namespace="{namespace}", files="k8s/*.yml"{words})'

    ref = Ref("v1", "ConfigMap", "c", namespace)
    stack.write(files={"k8s/c.yml": dump_yaml(config_map("c", {"nonce": ""}))})
    stack.up(program(), quiet=False)
    assert '~ metadata.annotations["kapp.k14s.io/nonce"]' in stack.preview().text
    stack.write(files={"k8s/c.yml": "# nothing\n"})
    assert "allow_empty=True" in stack.up(fails=True).text
    (stack.directory / "k8s/c.yml").unlink()
    assert "matches no .yaml" in stack.up(fails=True).text
    assert cluster.get(ref)
    stack.up(program(", allow_empty=True"), quiet=False)
    assert cluster.get(ref) is None


def test_one_preview_reports_every_mistake_with_its_file(stack, namespace):
    application = make(
        "argoproj.io/v1alpha1", "Application", "cart", spec={"project": "default", "sauce": {}}
    )
    stack.write(files={"a.yml": dump_yaml(application, config_map("twice", {"deploy-logs": ""}))})
    run = stack.preview(
        f"""{HEAD}
kp.Bundle("a", namespace="{namespace}", files=["a.yml"], rules={{"waitRule": []}})
kp.Bundle("b", namespace="{namespace}", objects=[{config_map("twice")!r}])
kp.Bundle("c", objects=[{config_map("c", {"update-strategy": "never"})!r}])
kp.Bundle("d", objects=[{{"kind": "ConfigMap", "metadata": 3}}, {{"apiVersion": "v1", "kind": "Pod"}}])
""",
        fails=True,
    )
    for expected in (
        "spec.sauce",
        "[duplicate-object]",
        "a.yml:",
        "deploy-logs has no effect",
        "did you mean waitRules",
        "cannot be 'never'",
        "apiVersion",
        "metadata",
    ):
        assert expected in run.text


def test_what_is_not_known_yet_is_previewed_as_such(stack, namespace):
    run = stack.preview(
        f"""{HEAD}
later = kp.Bundle("first", namespace="{namespace}", objects=[{config_map("c")!r}]).selector
definition = {crd("later.example.com")!r}
kp.Bundle("namespace", namespace=later, objects=[{config_map("d")!r}])
kp.Bundle("whole", objects=later.apply(lambda _: []))
kp.Bundle("parts", namespace="{namespace}", objects=[
    later,
    {{**definition, "spec": later}},
    {{"apiVersion": "v1", "kind": "Secret", "metadata": {{"name": later}}, "stringData": later}},
    {{"apiVersion": "v1", "kind": "ConfigMap", "metadata":
     {{"name": "e", "labels": later, "annotations": later}}}},
])
"""
    )
    assert run.text.count("(its name is not known yet)") == 4
    assert run.text.count("(some values are not known yet)") == 2


def test_a_cycle_fails_the_preview_even_with_no_cluster(stack):
    loop = config_map("loop", {"change-group": "a", "change-rule": "upsert after upserting a"})
    offline = {"KUBECONFIG": "/nonexistent"}
    run = stack.preview(f'{HEAD}\nkp.Bundle("b", objects=[{loop!r}])', fails=True, env=offline)
    assert "form a cycle: upsert ConfigMap default/loop waits for upsert ConfigMap default/loop" in run.text


def test_an_object_that_is_never_written_needs_only_a_name_and_may_be_declared_elsewhere():
    application = make("argoproj.io/v1alpha1", "Application", "cart", {"exists": ""})
    listed = {"apiVersion": "v1", "kind": "ConfigMapList", "items": [config_map("shared", {"noop": ""})]}
    run = run_mocked(
        f"""{HEAD}
kp.Bundle("maker", namespace="shop", objects=[{config_map("shared")!r}])
kp.Bundle("user", namespace="shop", objects={[application, listed]!r})
"""
    )
    user = run.resource("pulumi-python:dynamic/kubeplatform:Bundle", "user")
    assert sorted(user["inputs"]["objects"]) == ["Application cart", "ConfigMap shared"]
