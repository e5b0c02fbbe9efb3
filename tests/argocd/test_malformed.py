"""Whatever stands in a field, the checks answer with findings and never with a traceback."""

import json
import random

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.argocd.parts import PARTS
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.links import needs, supplies
from kubeplatform.model.part import PART_API_VERSION
from kubeplatform.model.values import UNKNOWN, leaves, replaced
from tests.argocd.objects import GPG_KEY, REPO, SSH_KEY, Listing, application, config_map, project, secret

ABSENT = object()
ODDITIES = [ABSENT, None, UNKNOWN, "", "!", "/[/", "{\\", "é\0", "- 1", 7, True, [], [None], {}, {"a": []}]
SOURCE = {"repoURL": REPO, "path": ".", "ref": "a", "helm": {"values": "a: 1", "valuesObject": {"a": 1}}}
WINDOW = {"kind": "deny", "schedule": "0 1 * * *", "duration": "1h", "timeZone": "UTC", "clusters": ["*"]}
SELECTOR = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "a", "operator": "In", "values": ["b"]}]}


def part(kind, /, **spec):
    metadata = {"name": "mine", "namespace": "argocd"}
    return {"apiVersion": PART_API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}


OBJECTS = [
    application(
        namespace="team",
        sources=[SOURCE],
        destination={"name": "prod", "namespace": "web"},
        syncPolicy={"automated": {"enabled": True}, "retry": {"backoff": {"duration": "5s"}}},
    ),
    application(
        "hydrated",
        sourceHydrator={
            "drySource": {"repoURL": REPO, "path": ".", "targetRevision": "a"},
            "syncSource": {"path": "b", "targetBranch": "b"},
        },
    ),
    project(
        labels={"a": "b"},
        sourceRepos=[REPO, "!x"],
        sourceNamespaces=["team"],
        permitOnlyProjectScopedClusters=True,
        roles=[{"name": "ci", "policies": ["p, proj:shop:ci, logs, get, shop/*, allow"], "groups": ["g"]}],
        syncWindows=[WINDOW],
        destinationServiceAccounts=[{"server": "*", "defaultServiceAccount": "a"}],
    ),
    project("base", syncWindows=[WINDOW]),
    secret(
        "cluster",
        "a",
        name="prod",
        server="https://p",
        project="shop",
        namespaces="a",
        shard="1",
        config="{}",
    ),
    secret(
        "repository", "b", url=REPO, project="shop", type="git", username="u", sshPrivateKey="k", depth="1"
    ),
    config_map(
        {
            "globalProjects": json.dumps([{"projectName": "base", "labelSelector": SELECTOR}]),
            "resource.customizations": "Pod: {}",
            "resource.customizations.actions.Pod": "definitions: []",
        }
    ),
    part(
        "ResourceOverride",
        group="a",
        kind="B",
        healthLua="",
        actions={"definitions": [{"name": "a", "action.lua": ""}]},
    ),
    part("RepositoryCertificate", serverName="h", certType="ssh", certData=SSH_KEY),
    part("GpgKey", keyData=GPG_KEY),
    part("KustomizeOptions", version="v", binaryPath="/k"),
    part("ProjectToken", project="shop", role="ci", name="a", expiresIn="1h"),
]
PART_KINDS = {each.kind.kind: each.kind for each in PARTS}


def spoilt(manifest, path, oddity):
    if oddity is not ABSENT:
        return replaced(manifest, path, lambda _: oddity)

    def without(parent):
        return {key: it for key, it in parent.items() if key != path[-1]} if isinstance(parent, dict) else []

    return replaced(manifest, path[:-1], without)


@pytest.mark.parametrize("index", range(len(OBJECTS)), ids=[each["kind"] for each in OBJECTS])
def test_any_value_in_any_field(index):
    chance, original = random.Random(index), OBJECTS[index]
    live = Listing(project(), project("base"), application(), application("hydrated"))
    paths = sorted({path[:end] for path, _ in leaves(original) for end in range(1, len(path) + 1)}, key=repr)
    if original["kind"] in PART_KINDS:
        paths = [path for path in paths if path[0] == "spec"]  # The resource itself writes the rest.
    reports = set()
    for path in paths:
        for oddity in chance.sample(ODDITIES, 3):
            manifests = [*OBJECTS[:index], spoilt(original, path, oddity), *OBJECTS[index + 1 :]]
            kinds = [
                PART_KINDS.get(was["kind"]) or kind_of(now)
                for was, now in zip(OBJECTS, manifests, strict=True)
            ]
            subjects = list(map(Subject, manifests, kinds))
            reports.add(tuple(run_checks(subjects, Inventory(connect=lambda: live)).findings))
            needs(subjects[index]), supplies(subjects[index])
    assert len(reports) > 1
