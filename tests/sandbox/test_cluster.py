"""The shared sandbox is a real cluster, and a closed one."""

import os
import ssl
import stat
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest

from kubeplatform.families import all_kinds
from kubeplatform.kube import Connection, connect
from kubeplatform.model.errors import Denied
from kubeplatform.model.ref import Ref
from tests.harness import create_namespace, eventually, grant, service_account_kubeconfig, unique

READ_CONFIG_MAPS = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}]


def config_map(namespace, name, **metadata):
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": namespace, **metadata},
    }


def listeners(sandbox):
    return [
        (process.info["name"], connection.laddr)
        for process in psutil.process_iter(["name", "cmdline"])
        if any(str(sandbox.directory) in word for word in process.info["cmdline"] or ())
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]


def test_every_kind_that_we_know_is_served(cluster):
    custom = [kind for kind in all_kinds() if kind.custom and kind.kind]
    assert len(custom) > 20
    for kind in custom:
        assert cluster.resource(kind.api_version, kind.kind).plural == kind.plural


def test_garbage_is_collected(cluster, namespace):
    owner = cluster.create(config_map(namespace, "owner"))
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"]}
    child = cluster.create(config_map(namespace, "child", ownerReferences=[reference]))
    cluster.delete(Ref.of(owner), uid=reference["uid"])
    eventually(lambda: cluster.get(Ref.of(child)) is None)


def test_a_deleted_namespace_goes_with_its_contents(cluster):
    namespace = Ref("v1", "Namespace", create_namespace(cluster))
    inside = cluster.create(config_map(namespace.name, "inside"))
    cluster.delete(namespace, uid=cluster.get(namespace)["metadata"]["uid"])
    eventually(lambda: cluster.get(namespace) is None)
    assert cluster.get(Ref.of(inside)) is None


@pytest.mark.parametrize("credential", ["certificate", "service-account"])
def test_other_users_may_do_only_what_is_granted(sandbox, cluster, namespace, credential):
    if credential == "certificate":
        user = unique("user")
        kubeconfig = sandbox.user_kubeconfig(user)
    else:
        user = f"system:serviceaccount:{namespace}:robot"
        kubeconfig = service_account_kubeconfig(sandbox, namespace, "robot")
    client = connect(Connection(kubeconfig=kubeconfig))
    cluster.create(config_map(namespace, "seen"))
    with pytest.raises(Denied):
        client.list("v1", "ConfigMap", namespace)
    grant(cluster, user, READ_CONFIG_MAPS, namespace)
    assert "seen" in [Ref.of(each).name for each in client.list("v1", "ConfigMap", namespace)]


def test_a_quiet_kind_can_be_watched_from_no_version(sandbox, namespace):
    # Creating the namespace has taken the cluster past the last change to any PriorityClass.
    watch = "/apis/scheduling.k8s.io/v1/priorityclasses?watch=true&timeoutSeconds=1"
    command, env = ["kubectl", "get", "--raw", watch], os.environ | sandbox.env
    eventually(lambda: '"type":"ADDED"' in subprocess.check_output(command, env=env, text=True), timeout=30)


def test_a_wrong_token_is_refused(sandbox):
    client = connect(Connection(kubeconfig=sandbox.kubeconfig_for({"token": "wrong"})))
    with pytest.raises(Denied) as refusal:
        client.list("v1", "Namespace")
    assert refusal.value.status == 401


def test_it_listens_on_loopback_only_and_keeps_its_files_private(sandbox):
    addresses = [address for _, address in listeners(sandbox)]
    assert {address.ip for address in addresses} == {"127.0.0.1"}
    assert urlsplit(sandbox.server).port in [address.port for address in addresses]
    assert stat.S_IMODE(sandbox.directory.stat().st_mode) == 0o700


def test_etcd_takes_the_api_servers_certificate_and_not_a_users(sandbox, tmp_path):
    def version(port, stem):
        context = ssl.create_default_context(cafile=sandbox.directory / "pki" / "etcd-ca.crt")
        context.load_cert_chain(stem.with_suffix(".crt"), stem.with_suffix(".key"))
        with urlopen(f"https://127.0.0.1:{port}/version", context=context, timeout=30) as reply:
            return reply.read()

    sandbox.authority.issue("someone").write(tmp_path / "user")
    ports = [address.port for name, address in listeners(sandbox) if name == "etcd"]
    assert len(ports) == 2
    for port in ports:
        assert b"etcdserver" in version(port, sandbox.directory / "pki" / "etcd")
        with pytest.raises(OSError):
            version(port, tmp_path / "user")


def test_the_pytest_plugin_loads_nothing_until_it_is_used():
    probe = "import sys, kubeplatform.sandbox.pytest_plugin; print(*sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    ours = [name for name in loaded if name.startswith("kubeplatform")]
    assert ours == ["kubeplatform", "kubeplatform.sandbox", "kubeplatform.sandbox.pytest_plugin"]
