"""The annotations that say whether an object is updated, replaced, orphaned or left alone."""

import pytest

from kubeplatform.lifecycle.bundle.deploying import destroy
from kubeplatform.lifecycle.bundle.refreshing import as_found
from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.controllers import FAIL
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, deployment, make
from tests.harness import require_program, unique
from tests.harness.proxy import ALWAYS, status


def test_a_skipped_object_that_failed_is_waited_for_again(bundle):
    web = deployment("web", {"update-strategy": "skip", FAIL: "no image"})
    bundle.up(web, fails=True)
    assert "? Deployment web (is not updated, and is waited for again)" in bundle.preview(web)
    assert "no image" in bundle.up(web, fails=True)


def test_a_replacement_that_admission_refuses_deletes_nothing(bundle, proxy, live):
    strategy = {"update-strategy": "always-replace"}
    bundle.up(config_map("c", strategy))
    proxy.inject(status(403, message="denied by policy"), method="PATCH", times=ALWAYS)
    assert "denied by policy" in bundle.up(config_map("c", strategy, a="2"), fails=True)
    assert live(config_map("c"))["data"] == {"a": "1"}


def test_an_object_that_is_never_updated_can_still_become_an_orphan(bundle, live):
    bundle.up(config_map("seed", {"update-strategy": "skip"}))
    bundle.up(config_map("seed", {"update-strategy": "skip", "delete-strategy": "orphan"}))
    assert bundle.preview(config_map("c"))[0] == "1 to create, 1 to orphan"
    destroy(bundle.session, bundle.state)
    assert live(config_map("seed"))


def test_an_immutable_field_changes_only_with_a_strategy_and_a_valid_manifest(bundle, live):
    bundle.up(deployment("web"), wait=False)
    uid = live(deployment("web"))["metadata"]["uid"]
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(PlatformError, match=r"selector cannot change in place.*fallback-on-replace"):
            attempt(deployment("web", selector="new"))

    strategy = {"update-strategy": "fallback-on-replace"}
    assert "replicas" in bundle.up(deployment("web", strategy, selector="new", replicas=-1), fails=True)
    assert live(deployment("web"))["metadata"]["uid"] == uid

    replaced = deployment("web", strategy, selector="new")
    assert bundle.preview(replaced)[1].startswith("+- Deployment web (deleted and then created again")
    bundle.up(replaced, wait=False)
    assert live(replaced)["metadata"]["uid"] != uid


def test_always_replace_and_skip(bundle, plant, live):
    def release(value):
        strategies = {"fresh": "always-replace", "seed": "skip", "theirs": "skip"}
        bundle.up(*(config_map(name, {"update-strategy": how}, a=value) for name, how in strategies.items()))
        return {name: live(config_map(name)) for name in strategies}

    theirs = plant(config_map("theirs"))
    first, second = release("x"), release("y")
    assert first["fresh"]["metadata"]["uid"] != second["fresh"]["metadata"]["uid"]
    assert (second["fresh"]["data"], second["seed"]["data"]) == ({"a": "y"}, {"a": "x"})
    destroy(bundle.session, bundle.state)
    assert live(theirs) == theirs


def test_exists_noop_disable_wait_and_create_strategy(bundle, plant, live):
    needed = config_map("needed", {"exists": "", "change-group": "needed"})
    late = config_map("late", {"change-rule": "upsert after upserting needed"})
    assert "has not appeared" in bundle.up(needed, late, timeout=1, fails=True)
    assert live(late) is None

    theirs, _ = plant(config_map("needed")), plant(config_map("shared"))
    shared = config_map("shared", {"create-strategy": "fallback-on-update"}, a="2")
    bundle.up(
        needed,
        late,
        shared,
        config_map("noop", {"noop": ""}),
        deployment("web", {"disable-wait": "", FAIL: "x"}),
    )
    assert bundle.names == ["late", "shared", "web"]
    assert (live(needed), live(shared)["data"], live(config_map("noop"))) == (theirs, {"a": "2"}, None)


def test_an_orphan_stays_and_loses_our_marks(bundle, live):
    orphan = config_map("orphan", {"delete-strategy": "orphan"})
    bundle.up(orphan, config_map("c"))
    assert bundle.preview(config_map("c"))[0] == "1 to orphan"
    bundle.up(config_map("c"))
    assert live(orphan)["metadata"]["labels"] == {"kapp.k14s.io/orphaned": ""}
    assert bundle.names == ["c"]


@pytest.fixture
def calling_off():
    """Rules whose overlay marks every object that exists as `noop`."""
    require_program("ytt")
    overlay = (
        '#@ load("@ytt:overlay", "overlay")\n#@overlay/match by=overlay.all\n---\nmetadata:\n'
        "  #@overlay/match-child-defaults missing_ok=True\n  #@overlay/match missing_ok=True\n"
        '  annotations: {kapp.k14s.io/noop: ""}\n'
    )
    return r.config(rebase=[r.overlay(overlay)])


def test_an_overlay_can_call_off_an_update(bundle, live, calling_off):
    for value in "xy":
        bundle.up(config_map("c", a=value), rules=calling_off)
    assert live(config_map("c"))["data"] == {"a": "x"}


def test_someone_elses_object_that_an_overlay_leaves_alone_needs_consent_and_is_then_quiet(
    bundle, plant, live, calling_off
):
    theirs = plant(config_map("c"))
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(PlatformError, match="not managed by this stack"):
            attempt(config_map("c", a="2"), rules=calling_off)
    shared = config_map("c", {"create-strategy": "fallback-on-update-or-noop"}, a="2")
    for _ in range(2):
        bundle.up(shared, rules=calling_off)
        assert not as_found(bundle.session, bundle.state).differs_from(bundle.state.spec)
    assert live(theirs) == theirs
    bundle.up(shared)
    assert live(theirs)["data"] == {"a": "2"}


def test_a_refresh_notices_that_a_skipped_object_of_someone_elses_has_gone(bundle, cluster, plant, live, ref):
    seed = config_map("seed", {"update-strategy": "skip"}, a="ours")
    theirs = plant(config_map("seed"))
    bundle.up(seed)
    cluster.delete(ref(seed), uid=theirs["metadata"]["uid"])
    bundle.refresh()
    assert any("seed was deleted elsewhere" in line for line in bundle.said)
    bundle.up(seed)
    assert live(seed)["data"] == {"a": "ours"}


def test_an_object_of_a_kind_that_is_not_served_yet_is_waited_for(bundle):
    awaited = make(f"{unique()}.example.com/v1", "Widget", "w", {"exists": ""})
    assert "has not appeared" in bundle.up(awaited, timeout=1, fails=True)


def test_a_deploy_refuses_a_change_that_needs_a_new_object_even_with_no_preview(bundle, proxy):
    bundle.up({**config_map("frozen"), "immutable": True})
    proxy.reset()
    with pytest.raises(PlatformError, match=r"(?s)nothing was written.*data cannot change in place"):
        bundle.up({**config_map("frozen", a="2"), "immutable": True}, config_map("c"))
    assert proxy.writes == []


def test_an_immutable_field_that_only_the_server_knows_of_gets_the_same_advice(bundle):
    def driver(attaches):
        return make("storage.k8s.io/v1", "CSIDriver", bundle.namespace, spec={"attachRequired": attaches})

    bundle.up(driver(True))
    assert "fallback-on-replace" in bundle.up(driver(False), fails=True)
    destroy(bundle.session, bundle.state)
