"""What a GitOpsProject works out by itself. `test_deploying.py` deploys one."""

import pulumi
import pytest

from pulumi_kubeplatform.argocd.gitops_project import (
    _application_spec,
    _own_namespaces,
    _refuse_patterns,
    _repository_suffix,
    _shape_fault,
)
from tests.argocd.objects import HERE, REPO

HOME = {"server": HERE, "name": "in-cluster", "namespace": "shop"}


def test_an_application_takes_the_first_repository_and_destination():
    spec = _application_spec(
        {"path": "web", "namespace": "shop-web", "sync": True}, [REPO, "other"], [HOME], False
    )
    assert spec["source"] == {"repo_url": REPO, "path": "web"}
    assert spec["destination"] == {"server": HERE, "namespace": "shop-web"}
    assert "source" not in _application_spec({"sources": []}, [REPO], [HOME], False)


@pytest.mark.parametrize(
    ("repository", "destination", "key"),
    [
        ("https://git.example.com/*", HOME, "repo_url"),
        (REPO, {**HOME, "namespace": "{a,b}"}, "namespace"),
        (REPO, {"name": "prod-*", "namespace": "shop"}, "destination"),
    ],
)
def test_a_pattern_is_never_taken_as_a_default(repository, destination, key):
    with pytest.raises(pulumi.RunError, match=f"its own `{key}`"):
        _refuse_patterns("web", _application_spec({"path": "web"}, [repository], [destination], False))


def test_a_destination_without_a_namespace_permits_no_namespace_object():
    assert _own_namespaces([{"server": HERE}, {"server": HERE, "namespace": ""}]) == []


def test_repositories_of_one_name_get_children_of_their_own():
    first, second = (_repository_suffix("shop", {"url": f"git@{host}:a/My_Repo.git"}) for host in "ab")
    assert first != second
    assert first.startswith("my-repo-")


def test_the_kubernetes_spelling_replaces_the_default_policy():
    spec = _application_spec({"path": "web", "syncPolicy": {}}, [REPO], [HOME], False)
    assert (spec["sync_policy"], spec["source"]) == ({}, {"repo_url": REPO, "path": "web"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"name": 7}, "name must be"),
        ({"repositories": REPO}, "repositories must be a plain list"),
        ({"repositories": [{"url": REPO, "project": "other"}]}, "repositories[0] cannot set project"),
        ({"destinations": HOME}, "destinations must be a plain list"),
        ({"destinations": ["shop"]}, "destinations[0] must be a plain mapping"),
        ({"applications": ["web"]}, "applications must be a plain mapping"),
        ({"applications": {"web": "deploy"}}, "applications['web'] must be"),
        ({"applications": {"web": {"destination": "prod"}}}, "applications['web'].destination must be"),
    ],
)
def test_an_argument_of_the_wrong_shape_is_named(arguments, words):
    usual = {
        "name": "shop",
        "repositories": [REPO],
        "destinations": None,
        "cluster_resources": (),
        "applications": None,
    }
    assert _shape_fault(**usual) is None
    assert words in _shape_fault(**usual | arguments)
