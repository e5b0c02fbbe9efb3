"""One stack, with a Provider for each form of connection."""

import json
import os
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from kubeplatform.model.ref import Ref
from tests.harness import grant, service_account_kubeconfig, unique
from tests.harness.proxy import FaultProxy
from tests.kube.kubeconfigs import kubeconfig, plugin_user
from tests.kube.tunnel import Tunnel

PROGRAM = """
import json
import pulumi
import pulumi_kubeplatform as kp

config = pulumi.Config()
for name, settings in json.load(open("providers.json")).items():
    opts = pulumi.ResourceOptions(provider=kp.Provider(name, **settings) if settings else None)
    if "platform_url" in settings:
        metadata = {"name": config.require("team")}
        manifest = {"apiVersion": "management.loft.sh/v1", "kind": "Team", "metadata": metadata}
    else:
        namespace = {} if name in ("in-cluster", "file-list") else {"namespace": config.require("namespace")}
        manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": namespace}
    kp.Object(name, opts, manifest=manifest)
"""
# A pod's credentials lie at a fixed path, which a test cannot write to.
AS_IN_A_POD = """
import pathlib
import kubeplatform.kube.locate
kubeplatform.kube.locate.SERVICE_ACCOUNT = pathlib.Path(__file__).parent
"""


@pytest.fixture(scope="module")
def world(sandbox, new_stack, module_namespace, module_cleanup, pulumi_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    tunnel = module_cleanup.enter_context(Tunnel(sandbox))
    gateway = module_cleanup.enter_context(FaultProxy(sandbox, prefix="/k8s/clusters/c-1"))
    platform = module_cleanup.enter_context(FaultProxy(sandbox, prefix="/kubernetes/management"))
    for user in ("carol", f"system:serviceaccount:{module_namespace}:ci"):
        rules = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]}]
        grant(sandbox.client, user, rules, module_namespace)

    pod_user = json.loads(service_account_kubeconfig(sandbox, module_namespace, "ci"))["users"][0]["user"]
    context = {
        "cluster": "kubeplatform-sandbox",
        "user": "kubeplatform-sandbox",
        "namespace": module_namespace,
    }
    for name, text in {
        "sitecustomize.py": AS_IN_A_POD,
        "token": pod_user["token"],
        "ca.crt": sandbox.authority.certificate,
        "namespace": module_namespace,
        "first": json.dumps({"current-context": "mine", "contexts": [{"name": "mine", "context": context}]}),
        "second": kubeconfig(sandbox),
    }.items():
        (folder / name).write_text(text)
    statuses = (
        {"token": sandbox.token, "expirationTimestamp": "2001-01-01T00:00:00Z"},
        {"token": sandbox.token},
    )
    (folder / "plugin").write_text(kubeconfig(sandbox, plugin_user(folder / "runs", *statuses)))
    through_tunnel = {"proxy_url": f"http://{tunnel.address}", "tls_server_name": "localhost"}
    providers = {
        "in-cluster": {},
        "file-list": {
            "kubeconfig": os.pathsep.join(str(folder / name) for name in ("no", "first", "second"))
        },
        "token": {"kubeconfig": kubeconfig(sandbox)},
        "certificate": {"kubeconfig": sandbox.user_kubeconfig("carol")},
        "plugin": {"kubeconfig": str(folder / "plugin")},
        "tunnel": {"kubeconfig": kubeconfig(sandbox, server="https://cluster.invalid", **through_tunnel)},
        "path": {"kubeconfig": gateway.kubeconfig()},
        "platform": {
            "platform_url": platform.url.removesuffix(platform.prefix),
            "access_key": sandbox.token,
            "ca_data": sandbox.authority.certificate,
        },
    }
    env = {
        "KUBECONFIG": "/nonexistent",
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": str(urlsplit(sandbox.server).port),
        "PYTHONPATH": os.pathsep.join([str(folder), pulumi_env["PYTHONPATH"]]),
    }
    team = unique("team")
    stack = new_stack(PROGRAM, config={"namespace": module_namespace, "team": team}, env=env)
    stack.write(files={"providers.json": json.dumps(providers)})
    stack.up()
    return SimpleNamespace(
        stack=stack,
        folder=folder,
        tunnel=tunnel,
        gateway=gateway,
        platform=platform,
        team=team,
        pod_user=pod_user,
    )


@pytest.mark.parametrize(
    "name", ["in-cluster", "file-list", "token", "certificate", "plugin", "tunnel", "path"]
)
def test_the_object_arrives(world, cluster, module_namespace, name):
    live = cluster.get(Ref("v1", "ConfigMap", name, module_namespace))
    assert live["metadata"]["uid"] == world.stack.resource(name)["outputs"]["uid"]


def test_each_went_its_own_way(world):
    assert "CONNECT cluster.invalid:443" in world.tunnel.greetings[0]
    assert [seen.path.rpartition("/")[2] for seen in world.gateway.writes] == ["path"]
    assert [seen.path.rpartition("/")[2] for seen in world.platform.writes] == [world.team]
    assert all(seen.path.startswith("/apis/management.loft.sh/") for seen in world.platform.requests)


def test_no_credential_is_shown_or_stored_in_the_clear(world, sandbox):
    everything = "".join([world.stack.state_text, *(run.output for run in world.stack.runs)])
    for credential in (sandbox.token, world.pod_user["token"], "client-key-data"):
        assert credential not in everything


def test_a_failing_plugin_is_an_error(world, sandbox):
    path = world.folder / "plugin"
    working = path.read_text()
    path.write_text(kubeconfig(sandbox, plugin_user(world.folder / "runs", "the session has expired")))
    try:
        run = world.stack.refresh(fails=True)
    finally:
        path.write_text(working)
    assert "failed with exit code 1: the session has expired" in run.text
    assert world.stack.resource("plugin")
