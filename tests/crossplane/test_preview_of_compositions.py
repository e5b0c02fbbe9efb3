"""What a changed Composition does to the composites that use it, and what protection makes of that."""

from copy import deepcopy

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.crossplane.kinds import COMPOSITE
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from tests.crossplane.manifests import config_map, manifest, xrd
from tests.crossplane.previewing import name_of, rules_of


@pytest.fixture
def changed_composition(platform, namespace):
    """A Composition that drops a resource of a live composite, and that composite."""
    used = platform.composition({"resources": {"old": config_map("old")}})
    app = platform.app(namespace, used)
    platform.deploy(used, app)
    assert platform.forecast(used) == []
    changed = deepcopy(used)
    changed["spec"]["pipeline"][0]["input"]["resources"] = {"new": config_map("new")}
    return changed, app


def test_a_changed_composition_shows_its_effect_once(platform, namespace, changed_composition):
    changed, app = changed_composition
    effect = [f"  - ConfigMap {namespace}/old (old)", f"  + ConfigMap {namespace}/new (new)"]
    assert platform.forecast(changed) == [
        "Other composites that use it: 1, with 1 affected",
        f"App {namespace}/cart: 1 to remove, 1 to add",
        *effect,
    ]
    assert platform.forecast(changed, app)[1:] == effect


def test_protection_holds_back_the_composition_too(platform, namespace, changed_composition):
    changed, app = changed_composition
    subjects = [
        Subject(changed, kind_of(changed)),
        Subject(app, COMPOSITE, options={"protect_composed": True}),
        Subject(platform.declared_function, kind_of(platform.declared_function)),
    ]
    findings = run_checks(subjects, Inventory(connect=lambda: platform.reader)).findings
    assert [(each.rule, each.object.split()[0]) for each in findings] == [
        ("composed-deletion", "Composition"),
        ("composed-deletion", "App"),
    ]
    assert f"would delete ConfigMap {namespace}/old" in findings[0].message


def test_protection_sees_the_moment_between_the_compositions_write_and_the_composites(
    platform, changed_composition
):
    changed, app = changed_composition
    taking_over = {**app, "spec": {**app["spec"], "resources": {"old": config_map("old")}}}
    (finding,) = platform.preview(changed, taking_over, protect_composed=True).findings
    assert (finding.rule, finding.object) == ("composed-deletion", f"Composition {name_of(changed)}")


def test_without_an_address_a_change_says_so_and_no_change_says_nothing(platform, changed_composition):
    changed, app = changed_composition
    assert platform.forecast(app, addressed=False, protect_composed=True) == []
    for declared in ([changed], [changed, app], [{**app, "spec": {**app["spec"], "size": 2}}]):
        (line,) = platform.forecast(*declared, addressed=False)
        assert line.startswith("Not rendered") and f"no address is given for {platform.function}" in line
        assert "composed-deletion" in rules_of(
            platform.preview(*declared, addressed=False, protect_composed=True)
        )


def test_a_nested_change_is_shown_when_the_outer_composite_cannot_be_rendered(platform, namespace):
    inner = platform.composition({"resources": {"old": config_map("old")}}, kind="Part")
    own = {"compositionRef": {"name": name_of(inner)}}
    part = manifest(f"{platform.group}/v1", "Part", "db", namespace, spec={"crossplane": own})
    app = platform.app(namespace, resources={"db": part})
    platform.deploy(inner, app)
    platform.settle(part)
    inner["spec"]["pipeline"][0]["input"]["resources"] = {}
    (line,) = platform.forecast(inner, app, addressed=False)
    assert line.startswith(f"Not rendered, so its effect on Part {namespace}/db is unknown")


def test_enforcing_another_composition_is_a_change_to_its_composites(platform, changed_composition):
    _, app = changed_composition
    enforcing = xrd(platform.group, enforcedCompositionRef={"name": name_of(platform.plain)})
    report = platform.preview(enforcing, app, addressed=False, protect_composed=True)
    assert "composed-deletion" in rules_of(report) and "Not rendered" in report.notes[0][1]


def test_a_packaged_composition_may_change_with_its_configuration(platform, namespace):
    revision = {"apiVersion": "pkg.crossplane.io/v1", "kind": "ConfigurationRevision"}
    packaged = platform.composition()
    packaged["metadata"]["ownerReferences"] = [{**revision, "name": "all-1", "uid": "u1"}]
    app = platform.app(namespace, packaged)
    platform.deploy(packaged, app)
    package = manifest("pkg.crossplane.io/v1", "Configuration", "all", spec={"package": "example.org/all:v2"})
    assert platform.forecast(app) == []
    assert "a Configuration may change it" in platform.forecast(package, app)[1]
    assert rules_of(platform.preview(package, app, protect_composed=True)) == ["composed-deletion"]
