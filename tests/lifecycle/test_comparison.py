"""What counts as drift, as a pure function of a declaration and a live object."""

import copy
import random

import pytest

from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.records import Desired
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import format_path, leaves, replaced
from kubeplatform.rules import RuleSet

WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "n"}}
APPLICATION = {**WIDGET, "apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}


def drift(declared, live, owners=None, *, base=WIDGET, filled=None):
    desired = Desired(manifest={**base, "spec": declared})
    managed = [{"manager": name, "fieldsV1": {"f:spec": fields}} for name, fields in (owners or {}).items()]
    found = {**base, "metadata": {**base["metadata"], "managedFields": managed}, "spec": live}
    return Target(desired, Ref.of(base), RuleSet.load()).drift(found, filled or {})


def paths(edits):
    return [format_path(edit.path[1:]) for edit in edits]


OURS = {FIELD_MANAGER: {"f:a": {}}}
PORT = 'k:{"port":80,"protocol":"TCP"}'
CASES = {
    "equal": ({"a": 1}, {"a": 1}, OURS, [], []),
    "changed": ({"a": 1}, {"a": 2}, {"x": {"f:a": {}}}, ["a"], []),
    "true is not one": ({"a": 1}, {"a": True}, {"x": {"f:a": {}}}, ["a"], []),
    "removed": ({"a": 1}, {}, None, ["a"], []),
    "dropped zeros": ({"a": False, "b": "", "c": [], "d": {"e": 0}}, {}, None, [], []),
    "invented zeros": ({}, {"a": {}, "b": False}, {"x": {"f:a": {}, "f:b": {}}}, [], []),
    "server default": ({"a": 1}, {"a": 1, "b": 2}, OURS, [], []),
    "added": ({"a": 1}, {"a": 1, "b": 2}, {**OURS, "x": {"f:b": {}}}, [], ["b"]),
    "added, untracked": ({"a": 1}, {"a": 1, "b": 2}, None, [], ["b"]),
    "left by a killed run": ({}, {"a": 1}, OURS, ["a"], []),
    "canonical quantity": ({"limits": {"cpu": 0.5}}, {"limits": {"cpu": "500m"}}, None, [], []),
    "another quantity": ({"limits": {"cpu": 1}}, {"limits": {"cpu": "500m"}}, None, ["limits.cpu"], []),
    "a version is no quantity": ({"a": "1.10"}, {"a": "1.1"}, None, ["a"], []),
    "longer atomic list": ({"a": [1]}, {"a": [1, 2]}, {"x": {"f:a": {}}}, ["a"], []),
    "added in an atomic list": ({"a": [{}]}, {"a": [{"b": 1}]}, {"x": {"f:a": {}}}, ["a[0].b"], []),
    "keyed list, others first": (
        {"a": [{"port": 80}]},
        {"a": [{"port": 1, "protocol": "TCP"}, {"port": 80, "protocol": "TCP"}]},
        {FIELD_MANAGER: {"f:a": {PORT: {"f:port": {}}}}, "x": {"f:a": {PORT.replace("80", "1"): {".": {}}}}},
        [],
        ["a[0]"],
    ),
}


@pytest.mark.parametrize(("declared", "live", "owners", "changed", "added"), CASES.values(), ids=CASES)
def test_differences(declared, live, owners, changed, added):
    found = drift(declared, live, owners)
    assert (paths(found.changed), paths(found.added)) == (changed, added)


def test_a_zero_that_means_something_is_missed():
    declared = {"syncPolicy": {"automated": {}}, "source": {"helm": {"valuesObject": {"replicas": 0}}}}
    live = {"syncPolicy": {}, "source": {"helm": {"valuesObject": {}}}}
    found = drift(declared, live, base=APPLICATION)
    assert paths(found.changed) == ["syncPolicy.automated", "source.helm.valuesObject.replicas"]


def test_what_the_server_did_on_write_is_excused_until_it_changes_again():
    (mutation,) = drift({"image": "web"}, {"image": "mirror/web"}).changed
    filled = {"spec.image": mutation.digest}
    assert drift({"image": "web"}, {"image": "mirror/web"}, filled=filled).changed == []
    assert paths(drift({"image": "web"}, {"image": "evil/web"}, filled=filled).changed) == ["image"]


def tree(rng, depth=3):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([1, 7, "x", "yes", True, 2.5])
    if rng.random() < 0.3:
        return [tree(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    return {key: tree(rng, depth - 1) for key in rng.sample("abcdef", rng.randint(1, 3))}


def test_any_one_edit_is_found_exactly():
    rng = random.Random(3)
    for _ in range(200):
        declared = {"top": tree(rng)}
        assert drift(declared, copy.deepcopy(declared)).changed == []
        path, _ = rng.choice(list(leaves(declared)))
        live = replaced(declared, path, lambda _: "edited")
        found = drift(declared, live)
        assert (paths(found.changed), found.observed["spec"]) == ([format_path(path)], live)
