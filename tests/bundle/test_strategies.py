"""The annotations that say whether an object is updated, replaced, orphaned or left alone."""

import pytest

from kubeplatform.lifecycle.bundle.deploying import destroy
from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.controllers import FAIL
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, deployment
from tests.harness import require_program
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
    with pytest.raises(PlatformError, match=r"spec\.selector cannot change in place.*fallback-on-replace"):
        bundle.preview(deployment("web", selector="new"))
    assert "fallback-on-replace" in bundle.up(deployment("web", selector="new"), fails=True)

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


def test_an_overlay_can_call_off_an_update(bundle, live):
    require_program("ytt")
    overlay = (
        '#@ load("@ytt:overlay", "overlay")\n#@overlay/match by=overlay.all\n---\nmetadata:\n'
        '  #@overlay/match missing_ok=True\n  annotations: {kapp.k14s.io/noop: ""}\n'
    )
    for value in "xy":
        bundle.up(config_map("c", a=value), rules=r.config(rebase=[r.overlay(overlay)]))
    assert live(config_map("c"))["data"] == {"a": "x"}
