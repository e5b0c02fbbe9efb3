"""Resources that own entries of shared objects, through the Pulumi CLI. Each fixture is one step."""

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.certificates import KeyPair
from tests.argocd.objects import API, GPG_KEY, GPG_KEY_ID, SSH_KEY
from tests.argocd.shared_objects import SIGNING_KEY, STOCK, install, verified_claims

CERTIFICATE = KeyPair.authority("test").certificate
HEALTH = "resource.customizations.health.a.io_Widget"
PROGRAM = f"""
import pulumi
from pulumi_kubeplatform import argocd

config = pulumi.Config()
here = {{"namespace": config.require("namespace")}}
new = "-renamed" if config.get_bool("renamed") else ""

token = argocd.ProjectToken("ci" + new, name="ci", project="shop", role="ci", expires_in="1h", **here)
argocd.ProjectToken("spare", project="shop", role="ci", **here)
shop = argocd.AppProject("shop", metadata=here, spec={{"description": new, "roles": [{{"name": "ci"}}]}})
for index in range(0 if new else 1, 12):
    host = f"host{{index}}"
    argocd.RepositoryCertificate(host, server_name=host, cert_type="ssh", cert_data={SSH_KEY!r}, **here)
argocd.RepositoryCertificate("tls", server_name="git.example.com", cert_data={CERTIFICATE!r}, **here)
key = argocd.GpgKey("gpg", key_data={GPG_KEY!r}, **here)
argocd.ResourceOverride(
    "widget" + new, group="a.io", kind="Widget", health_lua="return {{}}",
    use_open_libs=None if new else True,
    actions={{"definitions": [{{"name": "stop", "action_lua": "return obj"}}]}}, **here,
)
script = pulumi.Output.secret("return nil -- planted")
argocd.ResourceOverride("wild", group="*.b.io", kind="*", health_lua=script, **here)
argocd.KustomizeOptions("flags", build_options="--enable-helm", adopt=config.get_bool("adopt", True), **here)
argocd.KustomizeOptions("late", version="v5", binary_path=shop.uid.apply(lambda _: "/bin/k5"), **here)
pulumi.export("token", token.token)
pulumi.export("key_id", key.key_id)
"""


@pytest.fixture(scope="module")
def data(cluster, module_namespace):
    install(cluster, module_namespace)
    return lambda name: cluster.get(Ref("v1", "ConfigMap", name, module_namespace)).get("data", {})


@pytest.fixture(scope="module")
def shop(cluster, module_namespace):
    return lambda: cluster.get(Ref(API, "AppProject", "shop", module_namespace))


@pytest.fixture(scope="module")
def stack(new_stack, data, module_namespace):
    return new_stack(PROGRAM, config={"namespace": module_namespace, "adopt": "false"})


@pytest.fixture(scope="module")
def previews(stack):
    refused = stack.preview(fails=True)
    stack.configure({"adopt": None})
    return refused, stack.preview()


@pytest.fixture(scope="module")
def token(stack, previews):
    stack.up()
    return stack.outputs(show_secrets=True)["token"]


@pytest.fixture(scope="module")
def renamed(stack, token):
    stack.configure({"renamed": "true"})
    return stack.up()


def test_an_entry_that_exists_is_refused_unless_adopted(previews, data):
    refused, adopting = previews
    assert '"kustomize.buildOptions"' in refused.text
    assert "Helm release argo" in refused.text
    assert "adopt=True" in refused.text
    assert "will be adopted, with a new value" in adopting.text
    assert data("argocd-cm") == STOCK["argocd-cm"]


def test_entries_written_at_once_are_all_there(stack, token, data):
    lines = data("argocd-ssh-known-hosts-cm")["ssh_known_hosts"].splitlines()
    assert sorted(lines[2:]) == sorted(f"host{index} ssh-ed25519 {SSH_KEY}" for index in range(1, 12))
    assert data("argocd-tls-certs-cm") == {"git.example.com": CERTIFICATE}
    assert data("argocd-gpg-keys-cm") == {GPG_KEY_ID: GPG_KEY}
    assert stack.outputs()["key_id"] == GPG_KEY_ID
    assert data("argocd-cm") == {
        "url": "https://argocd",
        "kustomize.buildOptions": "--enable-helm",
        "kustomize.path.v5": "/bin/k5",
        "resource.customizations": "# Ours.\nPod: {}\n'*.b.io/*':\n  health.lua: return nil -- planted\n",
        HEALTH: "return {}",
        "resource.customizations.useOpenLibs.a.io_Widget": "true",
        "resource.customizations.actions.a.io_Widget": (
            "definitions:\n- action.lua: return obj\n  name: stop\n"
        ),
    }


def test_a_token_is_one_that_argo_cd_would_accept(token, shop):
    claims = verified_claims(token, shop())
    assert (claims["iss"], claims["sub"]) == ("argocd", "proj:shop:ci")
    assert (claims["nbf"], claims["exp"]) == (claims["iat"], claims["iat"] + 3600)
    assert len({record["iat"] for record in shop()["spec"]["roles"][0]["jwtTokens"]}) == 2


def test_a_rename_and_an_edit_of_the_project_lose_nothing(renamed, token, data, shop):
    assert (renamed.changes["widget"], renamed.changes["ci"], renamed.changes["shop"]) == (
        "delete",
        "delete",
        "update",
    )
    assert data("argocd-cm")[HEALTH] == "return {}"
    assert "resource.customizations.useOpenLibs.a.io_Widget" not in data("argocd-cm")
    assert verified_claims(token, shop())
    assert len(shop()["spec"]["roles"][0]["jwtTokens"]) == 2


def test_drift_is_shown_and_repaired(stack, renamed, cluster, module_namespace, data):
    patch = {
        "data": {
            HEALTH: "return 1",
            "kustomize.path.v5": None,
            "resource.customizations": "'*.b.io/*': {health.lua: planted-too}",
        }
    }
    cluster.patch(Ref("v1", "ConfigMap", "argocd-cm", module_namespace), patch, manager="kubectl-edit")
    assert "was changed by kubectl-edit" in stack.refresh().text
    repaired = stack.up(quiet=False)
    assert repaired.changes == {"widget-renamed": "update", "late": "update", "wild": "update"}
    assert '"return 1" => "return {}"' in repaired.text
    assert (data("argocd-cm")[HEALTH], data("argocd-cm")["kustomize.path.v5"]) == ("return {}", "/bin/k5")


def test_replacing_a_token_revokes_the_old_one(stack, renamed, token, shop):
    stack.up(args=["--replace", stack.resource("ci-renamed")["urn"]])
    assert verified_claims(token, shop()) is None
    assert verified_claims(stack.outputs(show_secrets=True)["token"], shop())


def test_secrets_stay_secret(stack, renamed, token):
    shown = stack.state_text + "".join(run.output for run in stack.runs if run.command[1] != "stack")
    assert "planted" not in shown
    assert token.rpartition(".")[2] not in shown
    assert SIGNING_KEY not in shown


def test_destroy_leaves_what_others_wrote(stack, renamed, data, cluster, module_namespace):
    stack.destroy()
    assert data("argocd-ssh-known-hosts-cm") == STOCK["argocd-ssh-known-hosts-cm"]
    assert data("argocd-cm").keys() - {"resource.customizations"} == {"url"}
    for live in cluster.list("v1", "ConfigMap", module_namespace):
        assert not any("kubeplatform" in name for name in live["metadata"].get("annotations", {}))
