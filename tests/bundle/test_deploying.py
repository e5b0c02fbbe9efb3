"""A bundle's order of work, its failures, and what it asks of the API server."""

import threading

import pytest

from kubeplatform.lifecycle.bundle.deploying import deploy, destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.ownership import STACK_LABEL
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import with_metadata
from kubeplatform.sandbox.controllers import FAIL
from pulumi_kubeplatform import rules as r
from tests.bundle.deployer import written
from tests.bundle.manifests import config_map, crd, deployment, make
from tests.harness import eventually, unique
from tests.harness.proxy import ALWAYS, lose_reply, status


def test_a_crd_and_its_objects_come_and_go_in_order(bundle, proxy, cluster):
    group = f"{unique()}.example.com"
    widget, gadget = make(f"{group}/v1", "Widget", "w"), make(f"{group}/v1", "Gadget", "g")
    everything = [widget, gadget, crd(group), crd(group, "Gadget", "Cluster"), config_map("c")]
    bundle.up(*everything)
    order = written(proxy)
    assert order.index("w") > max(order.index("c"), order.index(f"widgets.{group}"))
    assert cluster.get(Ref.of(gadget))

    with pytest.raises(PlatformError, match=r"deleting it would delete Widget .*/w, which is to stay"):
        bundle.up(widget)
    assert f"- CustomResourceDefinition widgets.{group} (with every object of its kind)" in bundle.preview()
    destroy(bundle.session, bundle.state)
    order = written(proxy, "DELETE")
    assert (sorted(order[:2]), order[-1]) == (["g", "w"], "c")
    assert cluster.get(Ref.of(crd(group))) is None


def test_only_what_changed_is_written_and_what_left_is_pruned_last(bundle, proxy, live):
    bundle.up(config_map("same"), config_map("edited"), config_map("dropped"))
    after = [config_map("same"), config_map("edited", a="2"), config_map("added")]
    assert bundle.preview(*after) == [
        "1 to create, 1 to update, 1 to delete",
        "+ ConfigMap added",
        "~ ConfigMap edited",
        '~ data.a: "1" => "2"',
        "- ConfigMap dropped",
    ]
    proxy.reset()
    bundle.up(*after)
    assert sorted(written(proxy)) == ["added", "edited"]
    assert proxy.writes[-1].method == "DELETE"
    assert live(config_map("dropped")) is None


def test_a_failure_holds_back_dependants_and_pruning_and_forgets_nothing(bundle, live):
    bundle.up(config_map("old"))
    late = config_map("late", {"change-rule": "upsert after upserting web"})
    broken = deployment("web", {"change-group": "web", FAIL: "no image"})
    pending = bundle.up(broken, late, config_map("aside"), fails=True)
    assert "1 of the bundle's 4 changes are done, 1 failed, and 2 were held back" in pending
    assert "no image" in pending
    assert bundle.names == ["aside", "old", "web"]
    assert live(late) is None

    bundle.up(deployment("web", {"change-group": "web"}, replicas=2), late, config_map("aside"))
    assert bundle.names == ["aside", "late", "web"]
    assert live(config_map("old")) is None


def test_a_write_whose_reply_never_comes_is_still_deleted(bundle, proxy, live, monkeypatch):
    monkeypatch.setenv("KUBEPLATFORM_RETRY_SECONDS", "0")
    proxy.inject(lose_reply, method="PATCH", times=ALWAYS)
    bundle.up(config_map("c"), fails=True)
    assert live(config_map("c"))
    destroy(bundle.session, bundle.state)
    assert live(config_map("c")) is None


def test_unblock_changes_lets_dependants_start_during_the_wait(bundle, cluster, live, ref):
    group = f"{unique()}.example.com"
    bundle.up(crd(group))
    widget = make(f"{group}/v1", "Widget", "w", {"change-group": "w"})
    late = config_map("late", {"change-rule": "upsert after upserting w"})
    conditions = r.condition("Accepted", means="unblockChanges"), r.condition("Ready")
    rules = r.config(wait=[r.wait_for(*conditions, on=r.custom_resource())])
    seen = []

    def controller():
        for awaited, condition in ((widget, "Accepted"), (late, "Ready")):
            eventually(lambda awaited=awaited: live(awaited))
            seen.append(live(late) is not None)
            cluster.patch(ref(widget), {"status": {"conditions": [{"type": condition, "status": "True"}]}})

    thread = threading.Thread(target=controller)
    thread.start()
    bundle.up(crd(group), widget, late, rules=rules)
    thread.join()
    assert seen == [False, True]
    destroy(bundle.session, bundle.state)


def test_a_stuck_delete_names_the_finalizer_and_stays_in_state(bundle, cluster, ref):
    held = with_metadata(config_map("held"), finalizers=["example.com/hold"])
    bundle.up(held, config_map("c"))
    assert "example.com/hold" in bundle.up(config_map("c"), delete_timeout=1, fails=True)
    assert bundle.names == ["c", "held"]
    cluster.patch(ref(held), {"metadata": {"finalizers": None}})
    bundle.up(config_map("c"))
    assert bundle.names == ["c"]


def test_cancelling_stops_a_destroy(bundle, proxy):
    bundle.up(*(config_map(f"c{n}") for n in range(40)))
    # Never fires: the test only needs to hear of the first delete.
    proxy.inject(status(500), method="DELETE", when=lambda _: bundle.session.cancelled.set())
    with pytest.raises(PlatformError, match="cancelled"):
        destroy(bundle.session, bundle.state)
    assert 0 < len(written(proxy, "DELETE")) <= 8


def test_requests_grow_by_one_for_each_object_written_and_none_for_one_read(bundle, proxy, cluster):
    many = [config_map(f"c{n}") for n in range(60)]
    bundle.state = deploy(bundle.session, bundle.spec(many), bundle.state, bundle.claimant)
    assert len(proxy.writes) == 60
    assert len(proxy.requests) < 70
    assert (
        len(cluster.list("v1", "ConfigMap", bundle.namespace, labels={STACK_LABEL: bundle.claimant.label}))
        == 60
    )
    proxy.reset()
    assert Plan(bundle.session, bundle.spec(many), bundle.state, preview=True).steps == []
    assert proxy.requests == []
    bundle.refresh()
    assert len(proxy.requests) == 1


def test_a_condition_that_outlasts_its_timeout_fails_the_wait(bundle, cluster, ref):
    group = f"{unique()}.example.com"
    objects = crd(group), make(f"{group}/v1", "Widget", "w")
    bundle.up(*objects)
    cluster.patch(ref(objects[1]), {"status": {"conditions": [{"type": "Stalled", "status": "True"}]}})
    conditions = r.condition("Stalled", means="failure", timeout="500ms"), r.condition("Ready")
    rules = r.config(wait=[r.wait_for(*conditions, on=r.custom_resource())])
    pending = bundle.up(objects[0], {**objects[1], "spec": {"size": 2}}, rules=rules, fails=True)
    assert "failed: Stalled=True has held for 0.5s" in pending
    destroy(bundle.session, bundle.state)
