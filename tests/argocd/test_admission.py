import random
from datetime import UTC, datetime

import pytest

from kubeplatform.model.values import UNKNOWN, leaves, replaced
from tests.argocd.objects import HERE, REPO, Listing, application, broken, config_map, project, report, secret

PROD = "https://prod.example.com"
OTHER = {"repoURL": "https://git.example.com/blog/site", "path": "."}
TO_PROD = {"name": "prod", "namespace": "web"}
GLOBAL = config_map({"globalProjects": "- projectName: base\n  labelSelector: {matchLabels: {tier: a}}"})
NIGHTLY = {"kind": "allow", "schedule": "0 22 * * *", "duration": "2h", "applications": ["*"]}
NOON = datetime(2025, 1, 15, 12, tzinfo=UTC)


def cluster(**more):
    return secret("cluster", "prod", name="prod", server=f"{PROD}/", **more)


@pytest.mark.parametrize("live", [False, True], ids=["declared", "live"])
@pytest.mark.parametrize(
    ("app", "others", "rules"),
    [
        (
            application(),
            [project(sourceRepos=[]), secret("repository", url=f"{REPO}.git", project="shop")],
            [],
        ),
        (
            application(),
            [project(sourceRepos=[]), secret("repository", url=REPO, project="blog")],
            ["source-not-permitted"],
        ),
        (application(destination=TO_PROD), [project(destinations=[]), cluster(project="shop")], []),
        (
            application(destination=TO_PROD),
            [project(destinations=[]), cluster(project="shop", namespaces="api, db")],
            ["destination-not-permitted"],
        ),
        (
            application(destination=TO_PROD),
            [project(destinations=[{"server": PROD, "namespace": "*"}]), cluster()],
            [],
        ),
        (
            application(destination=TO_PROD),
            [project(destinations=[{"server": "https://staging.*", "namespace": "*"}]), cluster()],
            ["destination-not-permitted"],
        ),
        (
            application(destination=TO_PROD),
            [project(permitOnlyProjectScopedClusters=True), cluster()],
            ["destination-not-permitted"],
        ),
        (
            application(destination=TO_PROD),
            [project(permitOnlyProjectScopedClusters=True), cluster(project="shop")],
            [],
        ),
        (
            application(destination=TO_PROD),
            [project(), cluster(), secret("cluster", name="prod", server="https://b.example.com")],
            ["ambiguous-cluster"],
        ),
        (application(), [project(sourceRepos=[], labels={"tier": "a"}), project("base"), GLOBAL], []),
        (
            application(),
            [project(sourceRepos=[], labels={"tier": "b"}), project("base"), GLOBAL],
            ["source-not-permitted"],
        ),
        (
            application(),
            [project(labels={"tier": "a"}), project("base", syncWindows=[NIGHTLY]), GLOBAL],
            ["sync-window-closed"],
        ),
        (application(namespace="team"), [project()], ["namespace-not-permitted"]),
        (application(namespace="team"), [project(sourceNamespaces=["/^(?!kube-)/"])], []),
        (
            application(namespace="team"),
            [
                project(sourceNamespaces=["*"]),
                config_map({"application.namespaces": "a, b"}, "argocd-cmd-params-cm"),
            ],
            ["namespace-not-enabled"],
        ),
        (application(namespace="second"), [project(sourceRepos=[]), project(namespace="second")], []),
        (
            application(
                source=None,
                sourceHydrator={
                    "drySource": {"repoURL": REPO, "path": ".", "targetRevision": "HEAD"},
                    "syncSource": {"repoURL": OTHER["repoURL"], "path": "out", "targetBranch": "prod"},
                },
            ),
            [project(sourceRepos=[REPO])],
            ["source-not-permitted"],
        ),
    ],
)
def test_admission(app, others, rules, live):
    found = broken(app, live=Listing(*others), now=NOON) if live else broken(app, *others, now=NOON)
    assert found == rules


def test_what_cannot_be_known_offline_is_said_and_is_no_error():
    result = report(
        application(destination=TO_PROD), project(destinations=[{"server": PROD, "namespace": "*"}])
    )
    assert not result.findings
    assert any("destinations" in reason for reason in result.skipped)
    assert broken(application(destination=TO_PROD), project(permitOnlyProjectScopedClusters=True)) == []
    assert broken(application()) == []


def test_the_live_cluster_settles_what_is_missing():
    assert broken(application(), live=Listing()) == ["unknown-project"]
    assert broken(application(destination=TO_PROD), live=Listing(project())) == ["unknown-cluster"]
    disabled = config_map({"cluster.inClusterEnabled": "false"})
    assert broken(application(), live=Listing(project(), disabled)) == ["unknown-cluster"]


@pytest.mark.parametrize(
    ("app_namespace", "project_namespace", "rules"),
    [
        (None, "argocd", ["namespace-not-permitted"]),
        ("argocd", None, ["namespace-not-permitted"]),
        (None, None, []),
    ],
)
def test_an_object_without_a_namespace_goes_in_the_connections(app_namespace, project_namespace, rules):
    both = application(namespace=app_namespace), project(namespace=project_namespace)
    assert broken(*both, live=Listing()) == rules
    assert broken(*both) == []


def test_a_declaration_outranks_the_live_object():
    assert broken(application(), project(), live=Listing(project(sourceRepos=[]))) == []


def test_known_siblings_of_an_unknown_are_checked():
    app = application(source=None, sources=[{"repoURL": UNKNOWN, "path": "."}, OTHER], destination=UNKNOWN)
    (finding,) = report(app, project(sourceRepos=[REPO])).findings
    assert finding.path == "spec.sources[1].repoURL"


def test_an_unknown_never_makes_a_finding():
    objects = [
        application(namespace="team", destination=TO_PROD),
        project(
            labels={"tier": "a"},
            sourceRepos=[],
            destinations=[],
            sourceNamespaces=["team"],
            permitOnlyProjectScopedClusters=True,
            roles=[
                {"name": "ci", "policies": ["p, proj:shop:ci, logs, get, shop/*, allow"], "groups": ["g"]}
            ],
        ),
        cluster(project="shop", namespaces="web"),
        project("base", destinations=[], syncWindows=[{**NIGHTLY, "kind": "deny"}]),
        GLOBAL,
    ]
    assert broken(*objects, now=NOON) == []
    for index, manifest in enumerate(objects):
        paths = {path[:end] for path, _ in leaves(manifest) for end in range(1, len(path) + 1)}
        identity = {("metadata",), ("metadata", "name")} if manifest is GLOBAL else set()
        for path in paths - {("apiVersion",), ("kind",)} - identity:
            changed = [*objects[:index], replaced(manifest, path, lambda _: UNKNOWN), *objects[index + 1 :]]
            assert broken(*changed, now=NOON, live=Listing()) == [], (manifest["kind"], path)


def test_the_order_of_a_projects_entries_does_not_matter():
    chance = random.Random(3)
    servers, spaces = ["*", HERE, f"!{HERE}", f"!{PROD}", PROD], ["*", "web", "!web", "!db", "db"]
    verdicts = set()
    for _ in range(60):
        entries = [{"server": chance.choice(servers), "namespace": chance.choice(spaces)} for _ in range(3)]
        first, second = (
            "destination-not-permitted" in broken(application(), project(destinations=order))
            for order in (entries, entries[::-1])
        )
        assert first == second, entries
        verdicts.add(first)
    assert verdicts == {True, False}


def test_a_closed_window_says_when_it_opens():
    (finding,) = report(
        application(syncPolicy={"automated": {}}), project(syncWindows=[NIGHTLY]), now=NOON
    ).findings
    assert "automated syncs until 2025-01-15 22:00 UTC" in finding.message


def test_blast_radius_names_only_what_the_change_breaks():
    live = Listing(
        project(sourceRepos=["https://git.example.com/**"]),
        application("kept"),
        application("lost", source=OTHER),
        application("moved", source=OTHER),
        application("refused-already", source={"repoURL": "https://example.org/x", "path": "."}),
        application("elsewhere", source=OTHER, project="blog"),
    )
    (finding,) = report(project(sourceRepos=[REPO]), application("moved"), live=live).findings
    assert (finding.rule, finding.severity) == ("argocd-blast-radius", "warning")
    assert "1 live Application: argocd/lost (repository)" in finding.message


def test_an_applications_own_mistake_is_no_blast_radius():
    live = Listing(project(sourceRepos=[REPO]), application())
    assert broken(project(sourceRepos=[REPO]), application(source=OTHER), live=live) == [
        "source-not-permitted"
    ]


def test_blast_radius_of_a_global_project():
    live = Listing(GLOBAL, project("base"), project(sourceRepos=[], labels={"tier": "a"}), application())
    (finding,) = report(project("base", sourceRepos=[]), live=live).findings
    assert "argocd/web" in finding.message


def test_requests_do_not_grow_with_the_program():
    def requests(count):
        objects = [
            each
            for index in range(count)
            for each in (project(f"p{index}"), application(f"a{index}", project=f"p{index}"))
        ]
        live = Listing(*objects)
        assert broken(*objects, live=live) == []
        return live.requests

    assert requests(50) == requests(1)
