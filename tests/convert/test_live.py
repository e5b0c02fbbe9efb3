import pytest

from kubeplatform.cli import main
from kubeplatform.model.ref import Ref
from tests.harness import create_namespace
from tests.harness.proxy import FaultProxy, status


def create(cluster, namespace, kind, name, api_version="v1", metadata=None, **fields):
    metadata = {"name": name, "namespace": namespace, **(metadata or {})}
    return cluster.create(
        {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}, manager="test"
    )


@pytest.fixture(scope="module")
def shop(cluster, module_namespace):
    settings = create(cluster, module_namespace, "ConfigMap", "settings", data={"a": "b"})
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "settings", "uid": settings["metadata"]["uid"]}
    owned = {"ownerReferences": [{**owner, "controller": True}]}
    create(cluster, module_namespace, "ConfigMap", "derived", metadata=owned)
    marked = {"annotations": {"pulumi-kubeplatform/stack": "organization/shop/prod"}}
    create(cluster, module_namespace, "ConfigMap", "taken", metadata=marked)
    create(cluster, module_namespace, "AppProject", module_namespace, "argoproj.io/v1alpha1", spec={})
    labelled = {"labels": {"argocd.argoproj.io/secret-type": "repository"}}
    keys = {"url": "https://example.com/shop", "password": "not-for-print"}
    create(cluster, module_namespace, "Secret", "repository", metadata=labelled, stringData=keys)
    create(cluster, module_namespace, "Secret", "unrelated")
    return module_namespace


@pytest.fixture
def run(sandbox, capsys):
    def run(*arguments, kubeconfig=sandbox.kubeconfig):
        code = main(["convert", "--kubeconfig", str(kubeconfig), "--live", *arguments])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("kind", ["AppProject", "appprojects", "appproject.argoproj.io", "argocd.AppProject"])
def test_an_object_is_found_by_any_name_of_its_kind_in_any_namespace(run, shop, kind):
    code, program, _ = run(f"{kind}/{shop}")
    assert code == 0
    assert " ".join(program.split()).endswith(
        f'argocd.AppProject( "{shop}", metadata={{"namespace": "{shop}"}}, spec={{}}, adopt=True, )'
    )


def test_a_listing_leaves_out_what_a_controller_manages_unless_it_is_named(run, shop):
    _, program, notes = run("cm", "configmap/settings", "-n", shop)
    assert program.count('"name": "settings"') == 1
    assert "derived" not in program
    assert f"ConfigMap {shop}/derived is left out, because ConfigMap settings manages it" in notes
    assert f"ConfigMap {shop}/taken belongs to the stack organization/shop/prod" in notes
    assert "pulumi-kubeplatform/" not in program
    assert "derived" in run("cm/derived", "-n", shop)[1]


def test_a_listing_leaves_out_what_kubernetes_made(run, shop):
    _, program, notes = run("ns,clusterroles", "-A")
    assert f'"name": "{shop}"' in program
    assert '"name": "kube-system"' not in program
    assert '"name": "cluster-admin"' not in program
    assert "ClusterRole cluster-admin is left out, because Kubernetes manages it" in notes


def test_a_kind_with_no_objects_does_not_stop_the_others(run, shop):
    code, program, notes = run("jobs", "cm", "-n", shop)
    assert (code, "settings" in program) == (0, True)
    assert f"has no jobs in the namespace {shop}" in notes
    assert run("jobs", "-n", shop)[:2] == (1, "")


def test_it_says_how_to_aim_the_program_at_the_cluster_that_was_read(run, shop, sandbox):
    notes = run(f"ns/{shop}", "--context", "kubeplatform-sandbox")[2]
    assert "`pulumi config set kubeplatform:context kubeplatform-sandbox`" in notes
    assert f"`pulumi config set kubeplatform:kubeconfig {sandbox.kubeconfig}`" in notes
    assert sandbox.token not in run(f"ns/{shop}", kubeconfig=sandbox.kubeconfig.read_text())[2]


def test_a_typed_name_selects_among_secrets(run, shop):
    _, program, notes = run("argocd.Repository", "-n", shop)
    assert 'url="https://example.com/shop"' in program
    assert 'password=config.require_secret("repository_repository_password")' in program
    assert "unrelated" not in program
    assert "not-for-print" not in program + notes


def test_of_the_platforms_two_groups_ours_is_read(run, cluster, namespace):
    team = {
        "apiVersion": "management.loft.sh/v1",
        "kind": "Team",
        "metadata": {"name": namespace},
        "spec": {},
    }
    live = cluster.create(team, manager="test")
    _, program, _ = run(f"team/{namespace}")
    cluster.delete(Ref.of(live), uid=live["metadata"]["uid"])
    assert "vcluster.Team(" in program


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("configmapps", "serves no kind named configmapps; did you mean configmaps?"),
        ("configmap/missing", "has no configmap/missing in the namespace"),
        ("configmap/../secrets", "is not a valid name"),
        ("events", "several kinds are named events; give one of Event., Event.events.k8s.io"),
    ],
)
def test_a_request_that_finds_nothing_says_why(run, shop, request_, message):
    code, program, error = run(request_, "-n", shop)
    assert (code, program) == (1, "")
    assert message in error


def test_it_only_reads_and_outlasts_an_api_group_that_refuses(run, sandbox, cluster, tmp_path):
    namespace = create_namespace(cluster)
    with FaultProxy(sandbox) as proxy:
        refusal = proxy.inject(status(403), path="^/apis/batch/v1$")
        (tmp_path / "config").write_text(proxy.kubeconfig())
        code, program, _ = run(f"ns/{namespace}", kubeconfig=tmp_path / "config")
        assert {request.method for request in proxy.requests} == {"GET"}
    assert (code, refusal.hits) == (0, 1)
    assert f'"metadata": {{"name": "{namespace}"}}' in program
