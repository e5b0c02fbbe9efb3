"""The offline checks, and how a Composition is selected."""

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.crossplane.claims import claimed
from kubeplatform.families.crossplane.definitions import Definition, changed_scope
from kubeplatform.families.crossplane.kinds import COMPOSITE
from kubeplatform.families.crossplane.schedule import schedule_fault
from kubeplatform.families.crossplane.selection import select_composition, select_revision
from kubeplatform.model.cluster import ApiResource
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, leaves, replaced
from tests.crossplane.manifests import TEXT, composition, function, manifest, operation, step, xrd

GROUP = "shop.test"
SCHEMA = {
    "type": "object",
    "required": ["size"],
    "properties": {"size": {"type": "integer"}, "diskType": TEXT},
}
XRD, FUNCTION = xrd(GROUP, schema=SCHEMA), function("fn")
GOLD = composition("gold", GROUP, step("fn"), metadata={"labels": {"tier": "gold"}})
SILVER = composition("silver", GROUP, step("fn"))
CLAIMS = {"kind": "Claim", "plural": "claims"}
BY_LABEL = {"compositionSelector": {"matchLabels": {"tier": "gold"}}}
VERSION = XRD["spec"]["versions"][0]
SECRET = {"name": "a", "source": "Secret", "secretRef": {"name": "a", "namespace": "b"}}
BOTH = {"requirementName": "a", "apiVersion": "v1", "kind": "Pod", "name": "a", "matchLabels": {}}


class ListedCluster:
    default_namespace = "default"

    def __init__(self, objects):
        self.objects = objects

    def resource(self, _api_version, _kind):
        return ApiResource("", True, frozenset())

    def list(self, _api_version, kind, _namespace="", *, labels=None):
        return [each for each in self.objects if each["kind"] == kind]


def subjects(manifests):
    return [Subject(each, kind_of(each) or COMPOSITE) for each in manifests]


def findings(*declared, live=()):
    report = run_checks(subjects(declared), Inventory(connect=lambda: ListedCluster(live)))
    return [(finding.rule, finding.path) for finding in report.findings]


def app(own=None, version="v1", **spec):
    spec = {"size": 1, **spec, **({"crossplane": own} if own else {})}
    return manifest(f"{GROUP}/{version}", "App", "cart", "shop", spec=spec)


def field(schema):
    return xrd(GROUP, schema={"type": "object", "properties": {"a": schema}})


def steps(*each):
    return composition("c", GROUP, *each)


@pytest.mark.parametrize(
    ("declared", "rule", "path_end"),
    [
        ({**XRD, "metadata": {"name": "app"}}, "xrd-name", "metadata.name"),
        (xrd("shop"), "xrd-name", "spec.group"),
        (xrd(GROUP, names={"kind": "App", "plural": "Apps"}), "xrd-name", "names.plural"),
        (xrd(GROUP, api="v1", claimNames={**CLAIMS, "kind": "App"}), "xrd-name", "claimNames.kind"),
        (xrd(GROUP, claimNames=CLAIMS), "xrd-legacy-only", "claimNames"),
        (xrd(GROUP, api="v1", scope="Cluster", connectionSecretKeys=[]), "xrd-legacy-only", "Keys"),
        (xrd(GROUP, conversion={"strategy": "None"}), "xrd-conversion", "conversion"),
        (xrd(GROUP, versions=[VERSION, {**VERSION, "name": "v2"}]), "xrd-versions", "versions"),
        (xrd(GROUP, versions=[VERSION, {**VERSION, "referenceable": False}]), "xrd-versions", "[1].name"),
        (xrd(GROUP, versions=[{**VERSION, "served": False}]), "xrd-versions", "served"),
        (xrd(GROUP, versions=[{**VERSION, "schema": {}}]), "xrd-versions", "openAPIV3Schema"),
        (field({"description": "untyped"}), "xrd-schema", "a.type"),
        (field({"type": "array"}), "xrd-schema", "a.items"),
        (field({"$ref": "#/b"}), "xrd-schema", 'a["$ref"]'),
        (field({"type": "integer", "default": "1"}), "xrd-schema", "a.default"),
        (field({"type": "string", "required": True}), "xrd-schema", "a.required"),
        (field("string"), "xrd-schema", ".a"),
        (xrd(GROUP, schema={"properties": {"crossplane": TEXT}}), "xrd-shadowed-field", "crossplane"),
        (steps(step("fn"), step("fn")), "pipeline-duplicate-name", "[1].step"),
        (steps(step("fn", credentials=[SECRET, SECRET])), "pipeline-duplicate-name", "[1].name"),
        (steps(step("fn", credentials=[{**SECRET, "source": "None"}])), "pipeline-credentials", "[0]"),
        (steps(step("fn", input={"api_version": "a/v1", "kind": "A"})), "pipeline-input", "apiVersion"),
        (steps(step("fn", requirements={"requiredResources": [BOTH]})), "pipeline-selector", "[0]"),
        (steps(step("fm")), "function-not-found", "functionRef.name"),
        (function("other", package="crossplane/function:v1"), "package-reference", "package"),
        (function("other", package="example.org/function"), "package-reference", "package"),
        (
            operation("o", step("fn"), kind="CronOperation", schedule="daily"),
            "operation-schedule",
            "schedule",
        ),
        (app(), "composite-undefined", "kind"),
    ],
)
def test_a_mistake_is_found(declared, rule, path_end):
    ((found, path),) = findings(declared, FUNCTION)
    assert found == rule and path.endswith(path_end)


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ([app(), GOLD], []),
        ([app({"compositionSelector": {"matchLabels": {"tier": "gold"}}}), GOLD, SILVER], []),
        ([app(size="1"), GOLD], [("composite-schema", "spec.size")]),
        ([app(size=None), GOLD], [("composite-schema", "spec.size")]),
        ([app(disk_type="ssd"), GOLD], [("unknown-field", "spec.disk_type")]),
        ([app(compositionRef={"name": "gold"}), GOLD], [("unknown-field", "spec.compositionRef")]),
        (
            [app({"compositionRef": {"name": ["gold"]}, **BY_LABEL}), GOLD],
            [("composite-schema", "spec.crossplane.compositionRef.name")],
        ),
        ([app(version="v2"), GOLD], [("composite-schema", "apiVersion")]),
        ([app()], [("composition-not-found", "spec.crossplane.compositionRef")]),
        ([app(), GOLD, SILVER], [("composition-ambiguous", "spec.crossplane.compositionRef")]),
        (
            [app({"compositionRef": {"name": "c"}}), composition("c", GROUP, step("fn"), kind="Other")],
            [("composition-mismatch", "spec.crossplane.compositionRef")],
        ),
        (
            [replaced(GOLD, ("spec", "compositeTypeRef", "apiVersion"), lambda _: f"{GROUP}/v2")],
            [("composition-version", "spec.compositeTypeRef.apiVersion")],
        ),
    ],
)
def test_a_composite_is_held_against_its_xrd(declared, expected):
    assert findings(XRD, FUNCTION, *declared) == expected
    assert (
        findings(*declared, live=[{**XRD, "spec": {**XRD["spec"], "scope": "Namespaced"}}, FUNCTION])
        == expected
    )


def test_a_new_configuration_may_bring_what_is_missing():
    package = manifest("pkg.crossplane.io/v1", "Configuration", "all", spec={"package": "example.org/all:v1"})
    assert findings(package, app(), GOLD) == []
    assert len(findings(package, app(), GOLD, live=[package])) == 2


def test_a_choice_that_has_no_effect_is_pointed_out():
    enforcing = xrd(GROUP, enforcedCompositionRef={"name": "gold"})
    named = {"compositionRef": {"name": "silver"}}
    for declared, live in (([enforcing, app(named)], []), ([XRD, app(BY_LABEL)], [app(named)])):
        ((rule, _),) = findings(*declared, GOLD, SILVER, FUNCTION, live=live)
        assert rule == "composition-choice-ignored"


def test_an_enforced_composition_cannot_be_changed():
    old, new = (xrd(GROUP, enforcedCompositionRef={"name": name}) for name in ("gold", "silver"))
    assert findings(new, live=[old]) == [("xrd-field-fixed", "spec.enforcedCompositionRef.name")]
    assert findings(new, live=[XRD]) == []


def test_no_part_of_the_claim_names_can_be_changed():
    old, new = (xrd(GROUP, api="v1", claimNames=names) for names in (CLAIMS, {**CLAIMS, "shortNames": ["c"]}))
    assert findings(new, live=[old]) == [("xrd-field-fixed", "spec.claimNames.shortNames")]


def test_a_bound_composite_follows_its_claims_labels():
    def disk(kind, **labels):
        return manifest(f"{GROUP}/v1", kind, "data", "shop", metadata={"labels": labels}, spec={})

    claim = disk("Claim", new="1", **{"app.kubernetes.io/name": "reserved"})
    future = claimed(
        claim, disk("Claim", old="1"), disk("App", old="1", own="1"), Definition(xrd(GROUP, api="v1"))
    )
    assert future["metadata"]["labels"] == {"own": "1", "new": "1"}


def test_an_xrd_with_composites_is_not_replaced_unasked():
    renamed = xrd(GROUP, names={"kind": "App", "plural": "apps", "shortNames": ["ap"]})
    assert findings(renamed, live=[XRD, app()]) == [("xrd-replaced", "spec.names")]
    assert findings(xrd(GROUP, scope="Cluster"), live=[XRD, app()]) == [("xrd-replaced", "spec.scope")]
    assert findings(renamed, live=[XRD]) == []


def test_spelling_out_the_default_scope_replaces_nothing():
    def changes(old, new):
        return list(changed_scope(Subject(old), Subject(new)))

    assert changes(xrd(GROUP), xrd(GROUP, scope="Namespaced")) == []
    assert changes(xrd(GROUP, api="v1", scope="Cluster"), xrd(GROUP, scope="Cluster")) == []
    assert changes(xrd(GROUP, api="v1"), xrd(GROUP)) == [("spec", "scope")]


def test_no_unknown_value_causes_a_finding_or_a_crash():
    watch = operation(
        "w",
        step("fn", credentials=[SECRET]),
        kind="WatchOperation",
        watch={"apiVersion": "v1", "kind": "Pod"},
    )
    sound = [XRD, FUNCTION, GOLD, app({"compositionRef": {"name": "gold"}}), watch]
    assert findings(*sound) == []
    for index, declared in enumerate(sound):
        paths = {path[:end] for path, _ in leaves(declared) for end in range(1, len(path) + 1)}
        for path in paths - {("apiVersion",), ("kind",)}:
            partly = [*sound[:index], replaced(declared, path, lambda _: UNKNOWN), *sound[index + 1 :]]
            assert findings(*partly) == [], (declared["kind"], path)


@pytest.mark.parametrize(
    ("definition", "own", "selected"),
    [
        ({"enforcedCompositionRef": {"name": "gold"}}, {"compositionRef": {"name": "silver"}}, "gold"),
        ({"defaultCompositionRef": {"name": "gold"}}, {"compositionRef": {"name": "silver"}}, "silver"),
        ({"defaultCompositionRef": {"name": "silver"}}, {}, "silver"),
        (
            {"defaultCompositionRef": {"name": "silver"}},
            {"compositionSelector": {"matchLabels": {"tier": "gold"}}},
            "gold",
        ),
    ],
)
def test_selection_follows_crossplanes_order(definition, own, selected):
    inventory = Inventory(subjects([GOLD]), lambda: ListedCluster([SILVER]))
    assert (
        select_composition(app(own), Definition(xrd(GROUP, **definition)), inventory)["metadata"]["name"]
        == selected
    )


@pytest.mark.parametrize(
    ("policy", "own", "revision"),
    [
        ("Automatic", {"compositionRevisionRef": {"name": "gold-1"}}, None),
        ("Manual", {"compositionRevisionRef": {"name": "gold-1"}}, 1),
        ("Automatic", {"compositionRevisionSelector": {"matchLabels": {"channel": "stable"}}}, 2),
        ("Automatic", {"compositionRevisionSelector": {"matchLabels": {"tier": "gold"}}}, None),
    ],
)
def test_a_composite_may_be_held_to_an_earlier_revision(policy, own, revision):
    labels = {"labels": {"crossplane.io/composition-name": "gold", "channel": "stable"}}
    revisions = [
        manifest("a/v1", "CompositionRevision", f"gold-{n}", spec={"revision": n}, metadata=labels)
        for n in (1, 2)
    ]
    composite = app({**own, "compositionUpdatePolicy": policy})
    chosen = select_revision(
        composite, Definition(XRD), GOLD, Inventory(connect=lambda: ListedCluster(revisions))
    )
    assert chosen["spec"].get("revision") == revision


@pytest.mark.parametrize(
    "schedule", ["*/5 0-6,22 1 JAN-mar mon-fri", "@every 1h30m", "CRON_TZ=UTC 0 2 ? * 0"]
)
def test_good_schedules_pass(schedule):
    assert schedule_fault(schedule) == ""


@pytest.mark.parametrize(
    "schedule", ["* * * *", "0 0 * * * *", "60 * * * *", "* * * * 7", "5-1 * * * *", "*/0 * * * *", "@reboot"]
)
def test_bad_schedules_are_explained(schedule):
    assert schedule_fault(schedule)
