"""State knows its cluster: another one, or silence, never passes for "it is gone"."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import kubeplatform
import pulumi_kubeplatform
from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.certificates import KeyPair
from tests.harness import create_namespace, grant, service_account_kubeconfig, unique
from tests.harness.proxy import ALWAYS, FaultProxy, page, status
from tests.kube.kubeconfigs import kubeconfig
from tests.kube.objects import config_map, refusing_socket

# Each resource has a Provider that reads the file of its name, which a test then points elsewhere.
PROGRAM = """
import pulumi
import pulumi_kubeplatform as kp

config = pulumi.Config()
for name in config.require_object("names"):
    path = f"{config.get('folder') or '.'}/{name}"
    provider = None if name == "default" else kp.Provider(name, kubeconfig=path)
    kp.Object(name, pulumi.ResourceOptions(provider=provider), manifest={
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": config.require("namespace")},
        "data": {"round": config.require("round")},
    })
"""
USERS = ["admin", "tenant"]
CONFIG_MAPS = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]}]
ALL_OF_THEM = ["--continue-on-error"]


def settings(names, namespace, **more):
    return {"names": json.dumps(names), "namespace": namespace, "round": "1", **more}


def objects(cluster, namespace):
    return {Ref.of(item).name: item for item in cluster.list("v1", "ConfigMap", namespace)}


def stored(stack):
    return {
        each["urn"].rpartition("::")[2]
        for each in stack.resources
        if each["type"].startswith("pulumi-python:")
    }


def error_about(run, name):
    return " ".join(" ".join(run.diagnostics("error", name)).split())


def kubeconfigs(sandbox, namespace):
    """For an administrator, and for a tenant who may handle ConfigMaps in one namespace and nothing else."""
    tenant = unique("tenant")
    grant(sandbox.client, tenant, CONFIG_MAPS, create_namespace(sandbox.client, namespace))
    return {"admin": kubeconfig(sandbox), "tenant": sandbox.user_kubeconfig(tenant)}


@pytest.fixture(scope="module")
def misdirected(sandbox, new_sandbox, new_stack):
    other, namespace = new_sandbox(controllers=False).access, unique()
    stack = new_stack(PROGRAM, config=settings(USERS, namespace))
    stack.write(files=(right := kubeconfigs(sandbox, namespace)))
    stack.up()

    wrong = kubeconfigs(other, namespace)
    # A copy with all of our marks, as a restored backup has them, is still in another cluster.
    copy = config_map("admin", namespace)
    marks = objects(sandbox.client, namespace)["admin"]["metadata"]
    other.client.apply(
        copy | {"metadata": copy["metadata"] | {key: marks[key] for key in ("labels", "annotations")}}
    )
    before = [objects(each.client, namespace) for each in (sandbox, other)]
    stack.configure({"round": "2"})
    stack.write(files=wrong)
    runs = {}
    for user in USERS:  # An update stops at the first refusal.
        runs["up", user] = stack.up(args=["--target", stack.resource(user)["urn"]], fails=True)
    refresh, destroy = stack.refresh(fails=True), stack.destroy(args=ALL_OF_THEM, fails=True)
    for user in USERS:
        runs |= {("refresh", user): refresh, ("destroy", user): destroy}
    after = [objects(each.client, namespace) for each in (sandbox, other)]
    stack.write(files=right)
    return SimpleNamespace(other=other, runs=runs, before=before, after=after, stored=stored(stack))


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("verb", ["up", "refresh", "destroy"])
def test_another_cluster_is_refused_and_both_are_named(misdirected, sandbox, verb, user):
    message = error_about(misdirected.runs[verb, user], user)
    assert re.search(f"lives in {sandbox.server} .*another cluster: {misdirected.other.server} ", message)


def test_neither_cluster_nor_the_state_is_touched(misdirected):
    assert misdirected.after == misdirected.before
    assert misdirected.stored == set(USERS)


@pytest.fixture(scope="module")
def moved(sandbox, cluster, new_stack, module_cleanup):
    """Each user gets new credentials or a new address. One object of each is deleted meanwhile."""
    namespace = unique()
    old = kubeconfigs(sandbox, namespace)
    names = [f"{user}-{fate}" for user in USERS for fate in ("kept", "deleted")]
    stack = new_stack(PROGRAM, config=settings(names, namespace))
    stack.write(files={name: old[name.partition("-")[0]] for name in names})
    stack.up(quiet=False)

    gateway = FaultProxy(sandbox, prefix="/c-1", authority=KeyPair.authority("gateway"))
    balancer = FaultProxy(sandbox)
    grant(cluster, successor := unique("tenant"), CONFIG_MAPS, namespace)
    new = {
        "admin": module_cleanup.enter_context(gateway).kubeconfig(),
        "tenant": module_cleanup.enter_context(balancer).kubeconfig(as_user=successor),
    }
    stack.write(files={name: new[name.partition("-")[0]] for name in names})
    preview = stack.preview()
    for name, live in objects(cluster, namespace).items():
        if name.endswith("-deleted"):
            cluster.delete(Ref.of(live), uid=live["metadata"]["uid"])
    refresh = stack.refresh()
    stack.destroy()
    return SimpleNamespace(preview=preview, refresh=refresh, left=objects(cluster, namespace))


def test_new_credentials_and_a_new_address_change_nothing(moved):
    assert moved.preview.changes == {}


def test_the_same_cluster_is_believed_about_what_is_gone(moved):
    assert moved.refresh.changes == {"admin-deleted": "delete", "tenant-deleted": "delete"}
    assert moved.left == {}


OUTAGES = {
    "unauthorized": (status(401), "401 Unauthorized"),
    "forbidden": (status(403, message="it is forbidden"), "it is forbidden"),
    "failing": (status(500), "500 Internal Server Error"),
    "unavailable": (page(503), "503 Service Unavailable"),
    "default-backend": (page(404), "404 Not Found"),
    "unreachable": (None, "Connection refused"),
}


@pytest.fixture(scope="module")
def silenced(sandbox, cluster, new_stack, module_cleanup):
    namespace = create_namespace(cluster)
    stack = new_stack(
        PROGRAM, config=settings([*OUTAGES], namespace), env={"KUBEPLATFORM_RETRY_SECONDS": "1"}
    )
    stack.write(files=dict.fromkeys(OUTAGES, kubeconfig(sandbox)))
    stack.up(quiet=False)

    for name, (fault, _) in OUTAGES.items():
        if fault:
            proxy = module_cleanup.enter_context(FaultProxy(sandbox))
            proxy.inject(fault, times=ALWAYS)
            stack.write(files={name: proxy.kubeconfig()})
    port = module_cleanup.enter_context(refusing_socket()).getsockname()[1]
    stack.write(files={"unreachable": kubeconfig(sandbox, server=f"https://127.0.0.1:{port}")})
    runs = {
        "refresh": stack.refresh(fails=True),
        "destroy": stack.destroy(
            args=ALL_OF_THEM, fails=True, env={"KUBEPLATFORM_FORGET_CLUSTER": "another"}
        ),
    }
    kept = stored(stack)
    variable, value = re.search(r"(KUBEPLATFORM_FORGET_CLUSTER)=(\w+)", runs["refresh"].text).groups()
    stack.destroy(env={variable: value})
    return SimpleNamespace(runs=runs, kept=kept, forgotten=stored(stack), left=objects(cluster, namespace))


@pytest.mark.parametrize("name", OUTAGES)
@pytest.mark.parametrize("verb", ["refresh", "destroy"])
def test_an_outage_is_never_gone_and_names_the_opt_in(silenced, verb, name):
    assert re.search(
        f"{OUTAGES[name][1]}.*KUBEPLATFORM_FORGET_CLUSTER=", error_about(silenced.runs[verb], name)
    )
    assert name in silenced.kept


def test_the_opt_in_forgets_and_deletes_nothing(silenced):
    assert silenced.forgotten == set()
    assert silenced.left.keys() == OUTAGES.keys()


def test_another_machine_with_a_later_release_takes_over(
    sandbox, cluster, namespace, make_stack, pulumi_env, tmp_path
):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    for name in ("default", "explicit"):
        (first / name).write_text(kubeconfig(sandbox))
    config = settings(["default", "explicit"], namespace, folder=str(first))
    with make_stack(PROGRAM, config=config, env={"KUBECONFIG": first / "default"}) as stack:
        stack.up(quiet=False)

        first.rename(second)
        (second / "default").write_text(service_account_kubeconfig(sandbox, namespace, "ci"))
        grant(cluster, f"system:serviceaccount:{namespace}:ci", CONFIG_MAPS, namespace)
        stack.directory = stack.directory.rename(second / "checkout")
        stack.configure({"folder": str(second)})
        # Another place and other line numbers would both show in a provider that was pickled by value.
        for package in (kubeplatform, pulumi_kubeplatform):
            copy = shutil.copytree(Path(package.__file__).parent, second / "lib" / package.__name__)
            for module in Path(copy).rglob("*.py"):
                module.write_text(f"# A later release.\n{module.read_text()}")
        stack.env |= {
            "KUBECONFIG": second / "default",
            "PYTHONPATH": f"{second / 'lib'}:{pulumi_env['PYTHONPATH']}",
        }

        assert stack.preview().changes == {}
        assert stack.refresh().changes == {}
        assert stack.destroy().changes == {"default": "delete", "explicit": "delete"}
    assert objects(cluster, namespace) == {}
