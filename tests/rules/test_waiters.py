import pytest

from kubeplatform.rules import RuleSet, Stopwatch, builtin_readiness
from kubeplatform.rules.waiters import MINIMUM_AVAILABLE
from pulumi_kubeplatform import rules as r

VERSIONS = {"Job": "batch/v1", "Pod": "v1", "Service": "v1", "App": "kappctrl.k14s.io/v1alpha1"}
FOUR = {"replicas": 4}


def true(*names):
    return {"conditions": [{"type": name, "status": "True"} for name in names]}


def counts(total, updated, ready):
    return {"replicas": total, "updatedReplicas": updated, "readyReplicas": ready, "availableReplicas": ready}


def state_of(kind, spec, status, **metadata):
    live = {
        "apiVersion": VERSIONS.get(kind, "apps/v1"),
        "kind": kind,
        "metadata": {"name": "x", "generation": 2, **metadata},
        "spec": spec,
        "status": {"observedGeneration": 2, **status},
    }
    return builtin_readiness(live).state


@pytest.mark.parametrize(
    ("kind", "spec", "status", "state"),
    [
        ("Deployment", FOUR, counts(4, 4, 4), "ready"),
        ("Deployment", FOUR, counts(4, 0, 4), "waiting"),
        ("Deployment", FOUR, {**counts(4, 4, 4), "observedGeneration": 1}, "waiting"),
        ("Deployment", FOUR, {**counts(4, 4, 4), **true("ReplicaFailure")}, "waiting"),
        ("Deployment", {"replicas": 0}, {}, "ready"),
        ("StatefulSet", FOUR, counts(4, 4, 4), "ready"),
        ("StatefulSet", FOUR, counts(4, 2, 4), "waiting"),
        (
            "StatefulSet",
            {**FOUR, "updateStrategy": {"rollingUpdate": {"partition": 2}}},
            counts(4, 2, 4),
            "ready",
        ),
        ("StatefulSet", FOUR, counts(5, 4, 4), "waiting"),
        ("DaemonSet", {}, {"desiredNumberScheduled": 2, "updatedNumberScheduled": 2}, "ready"),
        ("DaemonSet", {}, {"desiredNumberScheduled": 2, "updatedNumberScheduled": 1}, "waiting"),
        ("DaemonSet", {}, {"numberUnavailable": 1}, "waiting"),
        ("Job", {}, true("Complete"), "ready"),
        ("Pod", {}, {"phase": "Succeeded"}, "ready"),
        ("Pod", {}, {"phase": "Unknown"}, "failed"),
        ("Pod", {}, {"phase": "Running", **true("Initialized", "PodScheduled")}, "waiting"),
        ("Pod", {}, {"phase": "Running", **true("Initialized", "PodScheduled", "Ready")}, "ready"),
        ("Service", {"type": "ExternalName"}, {}, "ready"),
        ("Service", {"clusterIP": "None"}, {}, "ready"),
        ("App", {}, true("Reconciling"), "waiting"),
        ("App", {}, true("ReconcileFailed"), "failed"),
        ("App", {}, true("ReconcileSucceeded"), "ready"),
        ("ReplicaSet", FOUR, {}, "ready"),
    ],
)
def test_built_in_waiters(kind, spec, status, state):
    assert state_of(kind, spec, status) == state


def test_an_object_being_deleted_is_never_ready():
    assert state_of("ReplicaSet", {}, {}, deletionTimestamp="2026-01-01T00:00:00Z") == "waiting"


@pytest.mark.parametrize(
    ("minimum", "status", "state"),
    [
        ("50%", counts(4, 4, 2), "ready"),
        ("50%", counts(5, 2, 4), "waiting"),
        ("1%", counts(4, 4, 0), "waiting"),
        ("9", counts(4, 4, 4), "ready"),
        ("half", counts(4, 4, 4), "failed"),
    ],
)
def test_a_minimum_of_available_replicas_never_counts_old_ones(minimum, status, state):
    assert state_of("Deployment", FOUR, status, annotations={MINIMUM_AVAILABLE: minimum}) == state


def widget(status):
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"generation": 2}, "status": status}


@pytest.mark.parametrize(
    ("looks", "state"),
    [
        pytest.param({0: ["Stalled"], 29: ["Stalled"]}, "waiting", id="not yet"),
        pytest.param({0: ["Stalled"], 30: ["Stalled"]}, "failed", id="held"),
        pytest.param({0: [], 25: ["Stalled"], 50: ["Stalled"]}, "waiting", id="counted from its start"),
        pytest.param({0: ["Stalled"], 20: [], 21: ["Stalled"], 50: ["Stalled"]}, "waiting", id="a break"),
        pytest.param({0: ["Stalled"], 40: ["Ready"]}, "ready", id="healed"),
        pytest.param({0: ["Stalled", "Ready"]}, "waiting", id="no success while it holds"),
        pytest.param({0: ["Stalled", "Broken"]}, "failed", id="a plain failure does not wait for it"),
    ],
)
def test_a_condition_with_a_timeout_fails_once_it_has_held_that_long(looks, state):
    stalled = r.condition("Stalled", means="failure", timeout="30s")
    rule = r.wait_for(stalled, r.condition("Broken", means="failure"), r.condition("Ready"))
    rules, stopwatch = RuleSet.load([r.config(wait=[rule])]), Stopwatch(iter(looks).__next__)
    states = [rules.readiness(widget(true(*names)), stopwatch).state for names in looks.values()]
    assert states == ["waiting"] * (len(looks) - 1) + [state]


def test_an_observed_generation_that_is_text_fails_instead_of_waiting_for_ever():
    rules = RuleSet.load([r.config(wait=[r.wait_for(r.condition("Ready"), observed_generation=True)])])
    answer = rules.readiness(widget({"observedGeneration": "2", **true("Ready")}))
    assert (answer.state, "is no number" in answer.message) == ("failed", True)
