"""Adoption, moves and renames: what a bundle may write, and what it may delete."""

from dataclasses import replace

import pytest

from kubeplatform.lifecycle.bundle.deploying import destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.state import APP_LABEL, State
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import with_metadata
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, deployment, make
from tests.harness import unique


def test_a_rerun_after_a_kill_takes_its_own_objects(bundle, live):
    empty = bundle.state
    bundle.up(deployment("web"), wait=False)
    before = live(deployment("web"))
    bundle.state = State.new("another", "name")
    bundle.up(deployment("web"), wait=False)
    assert live(deployment("web"))["metadata"]["uid"] == before["metadata"]["uid"]
    assert live(deployment("web"))["spec"] == before["spec"]
    assert bundle.state.app == empty.app


def test_a_foreign_object_stops_everything_until_it_is_adopted(bundle, proxy, plant, live):
    service = make("v1", "Service", "web", spec={"selector": {"run": "web"}, "ports": [{"port": 80}]})
    planted = [plant(deployment("web")), plant(service)]
    wanted = [deployment("web"), service, config_map("c")]
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(
            PlatformError, match=r"(?s)Deployment .*/web exists .* someone.*Service .*/web exists"
        ):
            attempt(*wanted)
    assert proxy.writes == []

    bundle.claimant = replace(bundle.claimant, adopt=True)
    assert bundle.preview(*wanted)[0] == "1 to create, 2 to update"
    bundle.up(*wanted)
    for before in planted:
        assert live(before)["metadata"]["uid"] == before["metadata"]["uid"]
        assert live(before)["spec"]["selector"] == before["spec"]["selector"]
    assert APP_LABEL in live(deployment("web"))["spec"]["template"]["metadata"]["labels"]


def test_a_new_workload_is_scoped_unless_that_is_turned_off(bundle, live):
    bundle.up(deployment("scoped"), wait=False)
    bundle.up(deployment("scoped"), deployment("plain"), scope_labels=False, wait=False)
    assert live(deployment("scoped"))["spec"]["selector"]["matchLabels"] == {
        "run": "web",
        APP_LABEL: bundle.state.app,
    }
    assert live(deployment("plain"))["spec"]["selector"]["matchLabels"] == {"run": "web"}


def test_an_object_that_moves_to_another_bundle_is_never_deleted(bundle, live, ref):
    moving = config_map("moving")
    bundle.up(moving, config_map("c"))
    uid = live(moving)["metadata"]["uid"]
    bundle.up(config_map("c"), elsewhere={ref(moving).key})
    assert bundle.names == ["c", "moving"]
    bundle.sibling().up(moving)
    destroy(bundle.session, bundle.state)
    assert live(moving)["metadata"]["uid"] == uid


def test_a_move_that_is_reverted_takes_the_object_back(bundle, live, ref):
    moving = config_map("moving")
    bundle.up(moving, config_map("c"))
    bundle.up(config_map("c"), elsewhere={ref(moving).key})
    other = bundle.sibling()
    other.up(moving)
    bundle.up(moving, config_map("c"))
    destroy(other.session, other.state)
    assert live(moving)


def test_a_rename_that_is_reverted_keeps_every_object_and_never_writes_a_skipped_one(
    bundle, cluster, live, ref
):
    objects = [config_map("c"), config_map("seed", {"update-strategy": "skip"})]
    bundle.up(*objects)
    cluster.patch(ref(objects[1]), {"data": {"a": "grown"}}, manager="someone")
    renamed = bundle.sibling()
    renamed.up(*objects)
    assert renamed.names == ["c", "seed"]

    Plan(bundle.session, bundle.spec(objects), bundle.state).guard_what_stays()
    destroy(bundle.session, renamed.state)
    assert [live(one)["data"] for one in objects] == [{"a": "1"}, {"a": "grown"}]
    destroy(bundle.session, bundle.state)
    assert not any(map(live, objects))


@pytest.mark.parametrize("inhabitant", ["orphaned", "moved", "another resource's"])
def test_a_namespace_is_not_pruned_with_objects_that_are_to_stay(bundle, inhabitant):
    home = unique()
    notes = {"delete-strategy": "orphan"} if inhabitant == "orphaned" else None
    inside = with_metadata(config_map("inside", notes), namespace=home)
    bundle.up(make("v1", "Namespace", home), *([] if inhabitant == "another resource's" else [inside]))
    with pytest.raises(PlatformError, match=f"would delete ConfigMap {home}/inside"):
        bundle.up(config_map("c"), elsewhere=() if notes else {Ref.of(inside).key})


def test_an_object_made_again_by_someone_else_is_not_pruned(bundle, cluster, plant, live, ref):
    bundle.up(config_map("taken"), config_map("c"))
    cluster.delete(ref(config_map("taken")), uid=live(config_map("taken"))["metadata"]["uid"])
    theirs = plant(config_map("taken"))
    bundle.up(config_map("c"))
    assert live(theirs) == theirs


def test_another_cluster_is_refused_before_any_write(bundle, proxy):
    bundle.up(config_map("c"))
    ((key, record),) = bundle.state.records.items()
    there = {mark: f"other-{value}" for mark, value in record.cluster.items()}
    bundle.state = replace(bundle.state, records={key: replace(record, cluster=there, uid="made-there")})
    proxy.reset()
    for step in (
        lambda: bundle.up(config_map("d")),
        bundle.refresh,
        lambda: destroy(bundle.session, bundle.state),
    ):
        with pytest.raises(PlatformError, match="another cluster"):
            step()
    assert proxy.writes == []


def test_an_objects_uid_proves_the_cluster_when_its_marks_have_changed(bundle, live):
    def rotate_the_authority():
        records = bundle.state.records
        stale = {key: replace(record, cluster={"ca": "before"}) for key, record in records.items()}
        bundle.state = replace(bundle.state, records=stale)

    bundle.up(config_map("c"))
    for step in (bundle.refresh, lambda: bundle.up(config_map("d"))):
        rotate_the_authority()
        step()
    rotate_the_authority()
    destroy(bundle.session, bundle.state)
    assert live(config_map("c")) is live(config_map("d")) is None


def test_a_bundle_with_an_orphan_in_its_own_namespace_can_be_renamed(bundle, cluster):
    home = unique()
    inside = with_metadata(config_map("inside", {"delete-strategy": "orphan"}), namespace=home)
    objects = [make("v1", "Namespace", home), inside]
    bundle.up(*objects)
    bundle.sibling().up(*objects)
    before = [cluster.get(Ref.of(one)) for one in objects]
    destroy(bundle.session, bundle.state)
    assert [cluster.get(Ref.of(one)) for one in objects] == before


def test_a_rename_that_is_reverted_orphans_nothing(bundle, live):
    kept = config_map("kept", {"delete-strategy": "orphan"})
    bundle.up(kept)
    labels = live(kept)["metadata"]["labels"]
    renamed = bundle.sibling()
    renamed.up(kept)
    Plan(bundle.session, bundle.spec([kept]), bundle.state).guard_what_stays()
    destroy(bundle.session, renamed.state)
    assert live(kept)["metadata"]["labels"].keys() == labels.keys()


def test_a_new_bundle_takes_anothers_label_only_if_a_selector_holds_it(bundle):
    bundle.up(config_map("moving"), deployment("web"), wait=False)
    second, third = bundle.sibling(), bundle.sibling()
    second.up(config_map("moving"))
    third.up(deployment("web"), wait=False)
    assert second.state.app != third.state.app == bundle.state.app


def test_dropping_an_additional_label_leaves_it_where_it_is_immutable(bundle, live):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claims = [{"metadata": {"name": "data"}, "spec": claim}]
    database = {**deployment("db", replicas=0, volumeClaimTemplates=claims), "kind": "StatefulSet"}
    bundle.up(database, rules=r.config(additional_labels={"team": "blue"}), wait=False)
    assert bundle.preview(database)[0] == "1 to update"
    bundle.up(database, wait=False)
    spec = live(database)["spec"]
    assert "team" not in spec["template"]["metadata"]["labels"]
    assert spec["volumeClaimTemplates"][0]["metadata"]["labels"]["team"] == "blue"
