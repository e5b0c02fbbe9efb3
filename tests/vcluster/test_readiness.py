"""Each kind's wait, as a function of what was seen."""

from types import SimpleNamespace

import pytest

from kubeplatform.families import kind_of
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.values import replaced
from tests.vcluster.manifests import condition, instance, make, sized, terraform

LONG = 3600


def platform(*objects):
    return SimpleNamespace(
        get=lambda ref: next((each for each in objects if each["metadata"]["name"] == ref.name), None),
        list=lambda _, kind: [each for each in objects if each["kind"] == kind],
    )


def at(manifest, status):
    return {**manifest, "status": status}


def wait(live, before=None, *, reply=None, elapsed=0, memo=None, others=()):
    """The verdict on `live`, after a write that turned `before` into `reply`."""
    kind, reply, cluster = kind_of(live), reply or live, platform(*others)
    memo = kind.after_write(Observation(reply, reply, cluster, before=before, memo=memo or {}))
    verdict = kind.readiness(Observation(live, reply, cluster, before=before, elapsed=elapsed, memo=memo))
    return SimpleNamespace(state=verdict.state, message=verdict.message, memo=memo)


FAILED = {"phase": "Failed", "reason": "Broken", "message": "no route"}
UNRESOLVED = condition("TemplateResolved", False, reason="VersionNotFound", message="no route")
ARGO_DOWN = condition("ArgoIntegrationSynced", False, severity="Error", message="no route")
ENDED = {"state": {"terminated": {"exitCode": 1, "message": "no route"}}}
AVAILABLE = {"phase": "Available"}

# A spec, an edit of it, a status that is ready and one that has failed.
KINDS = {
    "NodeProvider": ({}, {"properties": {"a": "b"}}, AVAILABLE, FAILED),
    "NodeType": ({}, {"providerRef": "b"}, AVAILABLE, FAILED),
    "NodeClaim": ({}, {"typeRef": "b"}, AVAILABLE, FAILED),
    "NodeEnvironment": ({}, {"properties": {"a": "b"}}, AVAILABLE, FAILED),
    "Cluster": ({}, {"config": {"secretName": "b"}}, {"phase": "Initialized"}, FAILED),
    "Project": (
        {"argoCD": {"enabled": True}},
        {"argoCD": {"enabled": True, "namespace": "b"}},
        {"conditions": [condition("ArgoIntegrationSynced", True)]},
        {"conditions": [ARGO_DOWN]},
    ),
    "SpaceInstance": ({}, {"parameters": "a: b"}, {"phase": "Sleeping"}, {"conditions": [UNRESOLVED]}),
    "VirtualClusterInstance": (
        {},
        {"parameters": "a: b"},
        {"phase": "Ready"},
        {"phase": "Ready", "conditions": [UNRESOLVED]},
    ),
    "Task": (
        {},
        {"scope": {"roles": []}},
        {"podPhase": "Succeeded"},
        {"podPhase": "Failed", "containerState": ENDED},
    ),
    "NetworkPeer": ({}, {"nodeKey": "b"}, {"online": True}, None),
}


@pytest.mark.parametrize("kind", KINDS)
def test_ready_once_the_platform_says_so(kind):
    spec, _, ready, _ = KINDS[kind]
    assert wait(make(kind, **spec)).state == "waiting"
    verdict = wait(make(kind, **spec, status=ready))
    assert (verdict.state, verdict.message) == ("ready", "")


@pytest.mark.parametrize("kind", [kind for kind, case in KINDS.items() if case[3]])
def test_a_failure_quotes_the_platform(kind):
    spec, _, _, failed = KINDS[kind]
    assert wait(make(kind, **spec, status=failed)).state == ("failed" if kind == "Task" else "waiting")
    verdict = wait(make(kind, **spec, status=failed), elapsed=LONG)
    assert verdict.state == "failed"
    assert "no route" in verdict.message


@pytest.mark.parametrize("kind", KINDS)
def test_a_status_from_before_the_write_is_not_believed(kind):
    spec, edit, ready, failed = KINDS[kind]
    before, live = make(kind, **spec, status=ready), make(kind, **edit, status=ready)
    assert wait(live, before).state == "waiting"
    assert "not confirmed" in wait(live, before, elapsed=LONG).message
    assert wait(make(kind, **spec, displayName="cosmetic", status=ready), before).state == "ready"

    broken = make(kind, **spec, status=failed or {})
    assert wait(make(kind, **edit, status=failed or {}), broken, elapsed=LONG).state == "waiting"
    assert wait(live, broken).state == "ready"


def test_an_instance_is_awaited_through_failed():
    verdict = wait(make("VirtualClusterInstance", status=FAILED), elapsed=LONG)
    assert (verdict.state, verdict.message) == ("waiting", "phase is Failed: Broken: no route")


def test_an_instance_behind_its_template_is_ready_with_a_caveat():
    status = {"phase": "Ready", "conditions": [condition("TemplateSynced", False, message="edited")]}
    verdict = wait(make("SpaceInstance", status=status))
    assert (verdict.state, "edited" in verdict.message) == ("ready", True)


def test_a_full_node_type_is_no_fault():
    status = {"phase": "Pending", "conditions": [condition("HasCapacity", False)]}
    assert wait(make("NodeType", status=status)).state == "ready"


def test_a_network_peer_cluster_does_not_wait_for_its_agent():
    verdict = wait(make("Cluster", networkPeer=True))
    assert (verdict.state, "agent has not connected" in verdict.message) == ("ready", True)


def test_a_project_without_integrations_is_ready_at_once():
    assert wait(make("Project", quotas={"project": {"pods": "2"}}), make("Project")).state == "ready"


def test_a_new_cost_is_awaited_without_limit_and_across_runs():
    old_status = {"phase": "Available", "cost": 28}
    before = at(make("NodeType", resources={"cpu": 2, "memory": "4Gi"}), old_status)
    live = at(make("NodeType", resources={"cpu": 4, "memory": "16Gi"}), old_status)
    first = wait(live, before, elapsed=LONG)
    assert first.state == "waiting"
    assert wait(live, live, memo=first.memo, elapsed=LONG).state == "waiting"
    answered = at(live, {"phase": "Available", "cost": 72})
    assert wait(answered, before, reply=live).state == "ready"
    assert wait(answered, answered, memo=first.memo).state == "ready"


def definition(values):
    return {"helmRelease": {"chart": {"version": "0.32.1"}, "values": values}}


def deployed(values, digest="one", phase="Ready"):
    return {"phase": phase, "virtualCluster": definition(values), "deployHash": digest}


TEMPLATE = make(
    "VirtualClusterTemplate",
    "small",
    versions=[
        {
            "version": version,
            "template": definition(f"{key}: {{{{ .Values.size }}}}"),
            "parameters": [
                {"variable": "size", "defaultValue": "1"},
                {"variable": "unused"},
                {"variable": "si"},
            ],
        }
        for version, key in (("1.0.0", "a"), ("2.0.0", "b"))
    ],
)
ON_V1 = instance(version="1.0.0")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ON_V1, instance(version="2.x.x")),
        (ON_V1, instance(version="1.0.0", values={"size": 2})),
        (ON_V1, instance(template="missing")),
        (
            make("VirtualClusterInstance", template=definition("a: 1")),
            make("VirtualClusterInstance", template=definition("a: 2")),
        ),
    ],
    ids=["version", "parameter", "template", "inline"],
)
def test_an_edit_of_an_instance_must_be_rendered_and_deployed(old, new):
    before, reply = at(old, deployed("a: 1")), at(new, deployed("a: 1"))

    def state(status):
        return wait(at(new, status), before, reply=reply, elapsed=LONG, others=[TEMPLATE]).state

    assert state(deployed("a: 1")) == "waiting"
    assert state(deployed("a: 1", phase="Sleeping") | {"kubernetesVersion": "v1.34.0"}) == "waiting"
    assert state(deployed("a: 2")) == "waiting"
    assert state(deployed("a: 2", "two")) == "ready"

    memo = wait(reply, before, others=[TEMPLATE]).memo
    for status, expected in [
        (deployed("a: 1"), "waiting"),
        (deployed("a: 2"), "waiting"),
        (deployed("a: 2", "two"), "ready"),
    ]:
        later = at(new, status)
        assert wait(later, later, memo=memo, elapsed=LONG).state == expected


@pytest.mark.parametrize(
    "new",
    [instance(version="1.x.x"), instance(version="1.0.0", values={"size": "1", "unused": "x", "si": "x"})],
    ids=["same version", "same values"],
)
def test_an_edit_that_renders_the_same_is_not_awaited_for_ever(new):
    before, live = at(ON_V1, deployed("a: 1")), at(new, deployed("a: 1"))
    assert wait(live, before, elapsed=LONG, others=[TEMPLATE]).state == "ready"


def lagging(reason):
    return {"conditions": [condition("TemplateSynced", False, reason=reason)]}


def test_news_of_the_template_does_not_answer_an_edit_of_the_instance():
    before, reply = at(ON_V1, deployed("a: 1")), at(instance(version="2.0.0"), deployed("a: 1"))
    live = at(reply, deployed("a: 1") | lagging("NewTemplateVersionAvailable"))
    assert wait(live, before, reply=reply, elapsed=LONG, others=[TEMPLATE]).state == "waiting"


def test_what_was_rendered_between_the_read_and_the_write_does_not_answer_it():
    before, reply = at(ON_V1, deployed("a: 0")), at(instance(version="2.0.0"), deployed("a: 1", "two"))
    assert wait(reply, before, elapsed=LONG, others=[TEMPLATE]).state == "waiting"


def test_an_owed_edit_outlives_later_ones_until_it_is_taken_back():
    first, owed, later = (
        at(each, deployed("a: 1"))
        for each in (ON_V1, instance(version="2.0.0"), instance(version="2.0.0", values={"unused": "x"}))
    )
    memo = wait(owed, first, others=[TEMPLATE]).memo
    second = wait(later, owed, memo=memo, elapsed=LONG, others=[TEMPLATE])
    assert second.state == "waiting"
    undone = wait(first, later, memo=second.memo, elapsed=LONG, others=[TEMPLATE])
    assert (undone.state, undone.memo) == ("ready", {})


def test_a_failure_ends_the_wait_for_an_owed_edit_and_a_recovery_does_not():
    before, reply = (make("NodeType", cost=cost, status=AVAILABLE | {"cost": 1}) for cost in (1, 2))
    failed = at(reply, FAILED | {"cost": 1})
    assert wait(failed, before, reply=reply, elapsed=LONG).state == "failed"
    assert wait(reply, at(before, failed["status"]), reply=failed, elapsed=LONG).state == "waiting"


def test_a_status_that_moves_by_itself_confirms_nothing():
    before = make("Cluster", status={"phase": "Initialized", "online": False})
    live = make("Cluster", config={"secretName": "b"}, status={"phase": "Initialized", "online": True})
    assert wait(live, before).state == "waiting"
    assert "not confirmed" in wait(live, before, elapsed=LONG).message


def test_a_new_chart_is_confirmed_only_once_it_is_deployed():
    newer = {"helmRelease": {"chart": {"version": "0.33.0"}, "values": "a: 1"}}
    before, reply = (
        make("VirtualClusterInstance", template=each, status=deployed("a: 1"))
        for each in (definition("a: 1"), newer)
    )
    rendered, done = (at(reply, deployed("", each) | {"virtualCluster": newer}) for each in ("one", "two"))
    assert wait(rendered, before, reply=reply).state == "waiting"
    assert "not confirmed" in wait(rendered, before, reply=reply, elapsed=LONG).message
    verdict = wait(done, before, reply=reply)
    assert (verdict.state, verdict.message) == ("ready", "")


def test_sync_once_is_awaited_until_it_is_reset_and_its_changes_are_deployed():
    behind = deployed("a: 1") | lagging("TemplateChangesAvailable")
    asking = replaced(ON_V1, ("spec", "templateRef"), lambda ref: ref | {"syncOnce": True})

    def state(manifest, status, start=behind):
        live, before, reply = at(manifest, status), at(ON_V1, start), at(asking, start)
        return wait(live, before, reply=reply, elapsed=LONG, others=[TEMPLATE]).state

    assert "set templateRef.syncOnce" in wait(at(ON_V1, behind)).message
    assert state(asking, deployed("a: 1"), start=deployed("a: 1")) == "waiting"
    assert state(ON_V1, deployed("a: 1"), start=deployed("a: 1")) == "ready"
    assert state(ON_V1, behind) == state(ON_V1, deployed("a: 2")) == "waiting"
    assert state(ON_V1, deployed("a: 2", "two")) == "ready"


def test_undoing_an_edit_that_was_never_acted_on_is_ready_at_once():
    before, live = (
        make("VirtualClusterInstance", template=definition(values), status=deployed("a: 1"))
        for values in ("a: 2", "a: 1")
    )
    assert wait(live, before).state == "ready"


def test_a_provider_is_ready_when_its_new_node_types_exist():
    small, large = sized("small", 2, "4Gi"), sized("large", 8, "32Gi")
    before, live = terraform("aws", small, status=AVAILABLE), terraform("aws", small, large, status=AVAILABLE)
    made = [
        make("NodeType", f"aws.{entry['name']}", providerRef="aws", resources=entry["resources"])
        for entry in (small, large)
    ]
    verdict = wait(live, before, elapsed=LONG, others=made[:1])
    assert (verdict.state, "aws.large" in verdict.message) == ("waiting", True)
    assert wait(live, live, elapsed=LONG, others=made[:1]).state == "waiting", "in a later run"
    assert wait(live, others=made[:1]).state == "waiting", "on creation"
    assert wait(live, before, others=made).state == "ready"
    assert wait(before, live, others=made).state == "waiting"
    assert wait(before, live, others=made[:1]).state == "ready"


def test_a_provider_is_not_ready_on_node_types_from_before_the_edit():
    def offered(cpu, **fields):
        return terraform("aws", sized("a", cpu, "4Gi", {"a/gpu": 0}, **fields), status=AVAILABLE)

    def made(cpu, **fields):
        size = {"cpu": cpu, "memory": "4Gi", "a/gpu": "0"}
        return [make("NodeType", "a", providerRef="aws", resources=size, **fields)]

    assert wait(offered("0.5"), offered(2), elapsed=LONG, others=made("2")).state == "waiting"
    assert wait(offered("0.5"), offered(2), others=made("500m")).state == "ready"
    zoned = {"properties": {"zone": "a"}}
    assert wait(offered(2), offered(2, **zoned), others=made("2", **zoned)).state == "waiting"
    assert wait(offered(2), offered(2, **zoned), others=made("2")).state == "ready"


def test_an_owned_key_that_comes_without_its_value_is_reported():
    assert wait(make("OwnedAccessKey"), reply=make("OwnedAccessKey", key="k")).state == "ready"
    assert wait(make("OwnedAccessKey")).state == "waiting"
    assert "not given out" in wait(make("OwnedAccessKey"), elapsed=LONG).message


@pytest.mark.parametrize("sent", [[], [{"name": "aws.*"}]])
def test_a_field_that_the_reply_lacks_is_an_error(sent):
    desired = make("Project", allowedNodeTypes=sent, defaultNodeProfile="")
    after_write = kind_of(desired).after_write
    assert after_write(Observation(make("Project", allowedNodeTypes=sent), desired, platform())) == {}
    with pytest.raises(PlatformError, match=r"spec\.allowedNodeTypes: the platform is too old.*v4\.10"):
        after_write(Observation(make("Project"), desired, platform()))
