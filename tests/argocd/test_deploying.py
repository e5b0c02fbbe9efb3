"""Applications, projects, Secrets and GitOpsProject through the Pulumi CLI. Each fixture is one step."""

import json
from base64 import b64encode

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.certificates import KeyPair
from tests.argocd.objects import API, HERE, REPO, application, project, text_of

PAIR = KeyPair.authority("test")
PLANTED = "planted-credential"
PRELUDE = f"""
import pulumi
from pulumi_kubeplatform import argocd

config = pulumi.Config()
HOME = {{"namespace": config.require("namespace")}}
CERTIFICATE, KEY, PLANTED = {PAIR.certificate!r}, {PAIR.key!r}, {PLANTED!r}


def app(name, asks={{}}, project="shop", repo={REPO!r}, revision="v1",
        policy={{"automated": {{}}}}, to={{"server": {HERE!r}}}, **more):
    annotations = {{f"sandbox.kubeplatform.dev/{{key}}": value for key, value in asks.items()}}
    source = {{
        "repo_url": repo,
        "path": "deploy",
        "target_revision": revision,
        "kustomize": {{"images": [f"web:{{revision}}"], "force_common_labels": False}},
        "helm": {{}},
    }}
    destination = {{**to, "namespace": "web"}}
    spec = {{"project": project, "source": source, "destination": destination, "sync_policy": policy}}
    return argocd.Application(name, metadata={{**HOME, "annotations": annotations}}, spec=spec, **more)
"""
PROGRAM = (
    PRELUDE
    + """
second = config.get_bool("second")

awkward = {"stale": "1", "failed-attempts": "1"}
web = app("web", awkward, revision="v2" if second else "v1", to={"name": "prod"}, cascade=True)
app("manual", policy=None)
app("synced", policy=None, sync=True, cascade="background")
app("guest", project="live-only")

argocd.AppProject("shop", metadata=HOME, spec={
    "source_repos": ["https://git.example.com/shop/*"] + ["https://git.example.com/blog/*"] * (not second),
    "destinations": [{"server": "*", "namespace": "web"}],
    "roles": [{"name": "ci", "policies": ["p,proj:shop:ci,applications,get,shop/*,allow"]}],
})
argocd.AppProject("shrinking", metadata=HOME, spec={"roles": None if second else [{"name": "ci"}]})
argocd.Cluster(
    "prod-secret",
    name="prod",
    server=pulumi.Output.from_input("https://prod.example.com"),
    bearer_token=PLANTED,
    tls_client_config={"ca_data": CERTIFICATE, "server_name": "prod"},
    namespaces=["web", pulumi.Output.from_input("db")],
    cluster_resources=True,
    shard=2,
    metadata={**HOME, "labels": {"tier": "a"}},
)
argocd.Cluster(
    "gke",
    server="https://gke.example.com",
    exec_provider_config={"command": "in", "args": ["gcp"], "env": {"my_key": PLANTED}, "api_version": "v1"},
    metadata=HOME,
)
argocd.Repository(
    "repo", url="https://git.example.com/shop/web.git", github_app_id=7, github_app_private_key=KEY,
    enable_lfs=pulumi.Output.from_input(None), insecure=False, metadata=HOME,
)
argocd.RepoCreds("creds", url="https://git.example.com/sh", username="git", password=PLANTED, metadata=HOME)

team = argocd.GitOpsProject(
    "team",
    pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="7m")),
    namespace=HOME["namespace"],
    repositories=[
        "https://git.example.com/team/deploy",
        {"url": "registry.example.com/charts", "type": "helm", "enable_oci": True, "password": PLANTED},
    ],
    admins=["leads"],
    create_namespaces=True,
    applications={
        "api": {"path": "api"},
        "cache": {"repo_url": "registry.example.com/charts", "chart": "cache", "target_revision": "1.2.3"},
    },
)
pulumi.export("web", web.status.apply(lambda it: [it.sync, it.health, it.images, it.conditions]))
pulumi.export("cache", team.applications["cache"].status.apply(lambda it: it.revision))
"""
)
THEIR_TOKEN = {"iat": 1700000000, "id": "theirs"}


@pytest.fixture(scope="module")
def get(cluster, module_namespace):
    return lambda kind, name: cluster.get(
        Ref("v1" if kind == "Secret" else API, kind, name, module_namespace)
    )


@pytest.fixture(scope="module")
def shop(new_stack, cluster, module_namespace):
    cluster.apply(project("live-only", module_namespace, sourceRepos=[REPO]), manager="test")
    return new_stack(PROGRAM, config={"namespace": module_namespace})


@pytest.fixture(scope="module")
def created(shop):
    return shop.up()


@pytest.fixture(scope="module")
def edited(shop, created, cluster, module_namespace):
    """Argo CD's server issues tokens, someone adds an Application, and then the program changes."""
    policies = {"shop": {"policies": ["p, proj:shop:ci, applications, get, shop/*, allow"]}, "shrinking": {}}
    for name, rest in policies.items():
        patch = {"spec": {"roles": [{"name": "ci", "jwtTokens": [THEIR_TOKEN], **rest}]}}
        cluster.patch(Ref(API, "AppProject", name, module_namespace), patch, manager="argocd-server")
    source = {"repoURL": "https://git.example.com/blog/site", "path": "."}
    cluster.apply(application("blog", module_namespace, source=source), manager="test")
    assert shop.preview(args=["--refresh"]).changes == {}
    shop.configure({"second": "true"})
    return shop.up()


@pytest.fixture(scope="module")
def destroyed(shop, edited):
    return shop.destroy()


def test_outputs_are_typed_and_current(shop, created):
    assert shop.outputs() == {"web": ["Synced", "Healthy", ["web:v1"], []], "cache": "1.2.3"}


def test_the_controller_rewrote_the_spec_and_that_was_no_drift(created, get):
    assert get("Application", "web")["spec"]["source"].keys() == {
        "repoURL",
        "path",
        "targetRevision",
        "kustomize",
    }
    assert get("Application", "web")["spec"]["source"]["kustomize"] == {"images": ["web:v1"]}


def test_without_automated_sync_the_wait_ends_and_says_so(created, get):
    assert get("Application", "manual")["status"]["sync"]["status"] == "OutOfSync"
    assert "automated sync off" in created.text


def test_cascading_is_a_choice(created, get):
    finalizers = [
        get("Application", name)["metadata"].get("finalizers") for name in ("manual", "web", "synced")
    ]
    assert finalizers == [
        None,
        ["resources-finalizer.argocd.argoproj.io"],
        ["resources-finalizer.argocd.argoproj.io/background"],
    ]


def test_clusters_are_stored_as_argo_cd_reads_them(created, get):
    secret = get("Secret", "prod-secret")
    data = text_of(secret)
    assert {"tier": "a", "argocd.argoproj.io/secret-type": "cluster"}.items() <= secret["metadata"][
        "labels"
    ].items()
    assert json.loads(data.pop("config")) == {
        "bearerToken": PLANTED,
        "tlsClientConfig": {"caData": b64encode(PAIR.certificate.encode()).decode(), "serverName": "prod"},
    }
    assert data == {
        "name": "prod",
        "server": "https://prod.example.com",
        "namespaces": "web,db",
        "clusterResources": "true",
        "shard": "2",
    }
    assert json.loads(text_of(get("Secret", "gke"))["config"]) == {
        "execProviderConfig": {
            "command": "in",
            "args": ["gcp"],
            "env": {"my_key": PLANTED},
            "apiVersion": "v1",
        }
    }


def test_repositories_are_stored_as_argo_cd_reads_them(created, get):
    assert text_of(get("Secret", "repo")) == {
        "url": f"{REPO}.git",
        "githubAppID": "7",
        "githubAppPrivateKey": PAIR.key,
        "insecure": "false",
    }
    assert get("Secret", "creds")["metadata"]["labels"]["argocd.argoproj.io/secret-type"] == "repo-creds"


def test_plain_credentials_are_secrets_and_addresses_are_not(shop, created):
    shown = shop.state_text + "".join(run.output for run in shop.runs)
    for credential in (PLANTED, b64encode(PLANTED.encode()).decode(), PAIR.key.splitlines()[1]):
        assert credential not in shown
    assert shop.resource("prod-secret")["inputs"]["stringData"]["server"] == "https://prod.example.com"


def test_a_gitops_project_permits_only_its_own(created, get, cluster, module_namespace):
    spec = get("AppProject", "team")["spec"]
    assert spec["sourceRepos"] == ["https://git.example.com/team/deploy", "registry.example.com/charts"]
    assert spec["destinations"] == [{"server": HERE, "namespace": "team"}]
    assert spec["clusterResourceWhitelist"] == [{"group": "", "kind": "Namespace", "name": "team"}]
    assert {role["name"]: role.get("groups") for role in spec["roles"]} == {
        "admin": ["leads"],
        "deployer": None,
        "viewer": None,
    }
    (own,) = (
        it
        for it in cluster.list("v1", "Secret", module_namespace)
        if it["metadata"]["name"].startswith("team-charts-")
    )
    assert text_of(own)["project"] == "team"
    assert get("Application", "team-api")["spec"]["syncPolicy"] == {
        "automated": {"selfHeal": True},
        "syncOptions": ["CreateNamespace=true"],
    }


def test_a_gitops_project_passes_its_timeouts_down(shop, created):
    assert shop.resource("team-api")["customTimeouts"]["create"] == 420


def test_a_change_waits_past_the_old_status(shop, edited):
    assert edited.changes == {"web": "update", "shop": "update", "shrinking": "update"}
    assert shop.outputs()["web"][2] == ["web:v2"]


def test_a_sync_is_not_started_again_by_other_changes(edited, get):
    assert len(get("Application", "synced")["status"]["history"]) == 1


def test_tokens_made_elsewhere_survive_an_edit(edited, get):
    assert get("AppProject", "shop")["spec"]["roles"][0]["jwtTokens"] == [THEIR_TOKEN]


def test_the_last_role_can_be_removed_although_argo_cd_has_written_to_it(edited, get):
    assert "roles" not in get("AppProject", "shrinking")["spec"]


def test_the_blast_radius_names_an_application_of_no_stack(edited, module_namespace):
    (warning,) = (text for text in edited.diagnostics("warning") if "blast-radius" in text)
    assert f"1 live Application: {module_namespace}/blog (repository)" in warning


def test_applications_go_before_what_they_name(destroyed, get):
    timeline = [
        (kind, event[kind]["metadata"]["urn"].rpartition("::")[2])
        for event in destroyed.events
        for kind in ("resourcePreEvent", "resOutputsEvent")
        if kind in event
    ]
    gone = timeline.index(("resOutputsEvent", "web"))
    assert all(
        gone < timeline.index(("resourcePreEvent", name)) for name in ("shop", "prod-secret", "repo", "creds")
    )
    assert get("Application", "web") is None


def test_a_preview_reports_every_mistake_at_once(shop, new_stack, module_namespace):
    program = """
app("stray", project="live-only", repo="https://git.example.com/other")
app("early", project="later")
argocd.AppProject("later", metadata=HOME, spec={"source_repos": ["*"], "destinations": [], "sync_window": []})
tls = {"insecure": True, "ca_data": CERTIFICATE, "sever_name": "x"}
argocd.Cluster("both", server="https://x", tls_client_config=tls, metadata=HOME)
argocd.ResourceOverride("lua", kind="Pod", health_lua="if then", namespace=HOME["namespace"])
argocd.KustomizeOptions("one", build_options="-a", namespace=HOME["namespace"])
argocd.KustomizeOptions("two", build_options="-b", namespace=HOME["namespace"])
"""
    run = new_stack(config={"namespace": module_namespace}).preview(PRELUDE + program, fails=True)
    rules = ["source-not-permitted", "destination-not-permitted", "credential-conflict", "lua-syntax"]
    for rule in [*(f"argocd-{name}" for name in rules), "unknown-field", "duplicate-object"]:
        assert f"[{rule}]" in run.text
    assert "did you mean serverName? [unknown-field]" in run.text


def test_a_failed_sync_fails_the_run_and_the_next_one_recovers(shop, new_stack, module_namespace):
    stack = new_stack(config={"namespace": module_namespace})
    program = PRELUDE + 'app("broken", {}, project="live-only", policy=None, sync=True)'
    failed = stack.up(program.replace('"broken", {}', '"broken", {"fail": "quota exceeded"}'), fails=True)
    assert "sync Failed: quota exceeded" in failed.text
    assert stack.up(program).changes == {"broken": "update"}
