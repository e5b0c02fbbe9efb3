"""Versioned objects in a bundle."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from kubeplatform.lifecycle.bundle.deploying import destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from tests.bundle.manifests import config_map, deployment


def test_versions_follow_content_and_the_oldest_are_pruned(bundle, live):
    def release(value):
        settings = config_map("settings", {"versioned": "", "num-versions": "1"}, a=value)
        bundle.up(settings, deployment("web", settings="settings"), wait=False)
        return live(deployment("web"))["spec"]["template"]["spec"]["containers"][0]["envFrom"][0][
            "configMapRef"
        ]["name"]

    assert [release(value) for value in "abc"] == [f"settings-ver-{n}" for n in (1, 2, 3)]
    assert bundle.names == ["settings-ver-2", "settings-ver-3", "web"]
    assert live(config_map("settings-ver-2"))["data"] == {"a": "b"}
    bundle.up(deployment("web"), wait=False)
    assert live(config_map("settings-ver-2")) is live(config_map("settings-ver-3")) is None


@pytest.mark.parametrize(("value", "name"), [("kept", "settings-ver-7"), ("new", "settings-ver-8")])
def test_a_takeover_goes_on_from_the_latest_version_and_edits_none(bundle, plant, live, value, name):
    old, _ = (
        plant(config_map(f"settings-ver-{n}", {"versioned": ""}, a=a)) for n, a in ((1, "old"), (7, "kept"))
    )
    bundle.claimant = replace(bundle.claimant, adopt=True)
    bundle.up(config_map("settings", {"versioned": ""}, a=value))
    assert bundle.names == [name]
    assert (live(old), live(config_map("settings-ver-7"))["data"]) == (old, {"a": "kept"})


def test_an_object_that_becomes_versioned_is_pruned_though_the_program_declares_its_name(bundle, ref):
    bundle.up(config_map("settings"))
    bundle.up(config_map("settings", {"versioned": ""}), elsewhere={ref(config_map("settings")).key})
    assert bundle.names == ["settings-ver-1"]


def test_a_renewal_falls_due_with_time(bundle):
    token = config_map("token", {"versioned": "", "renew-duration": "1h"})
    bundle.up(token)
    later = datetime.now(UTC) + timedelta(minutes=61)
    (step,) = Plan(bundle.session, bundle.spec([token]), bundle.state, now=later).steps
    assert step.ref.name == "token-ver-2"


def test_a_rename_keeps_the_older_versions_and_goes_on_pruning_them(bundle, live):
    def settings(value):
        return config_map("settings", {"versioned": "", "num-versions": "2"}, a=value)

    for value in "ab":
        bundle.up(settings(value))
    renamed = bundle.sibling()
    assert renamed.preview(settings("b"))[0] == "1 to update"
    renamed.up(settings("b"))
    destroy(bundle.session, bundle.state)
    assert live(config_map("settings-ver-1"))["data"] == {"a": "a"}
    for value in "cd":
        renamed.up(settings(value))
    assert live(config_map("settings-ver-1")) is None
