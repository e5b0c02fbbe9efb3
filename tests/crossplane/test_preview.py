"""What a composite will remove, change and add."""

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.crossplane.kinds import COMPOSITE
from kubeplatform.model.authored import MARK_PREFIX
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, with_metadata
from tests.crossplane.functions import dead_address
from tests.crossplane.manifests import (
    OPEN_SPEC,
    config_map,
    manifest,
    step,
    xrd,
)
from tests.crossplane.previewing import name_of, reader_for, rules_of


def deployment(replicas=1, **container):
    container = {"name": "web", "image": "web:1", "ports": [{"containerPort": 80}], **container}
    template = {
        "metadata": {"labels": {"app": "web"}},
        "spec": {"containers": [container], "hostNetwork": False},
    }
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifest("apps/v1", "Deployment", "web", spec=spec)


def policy(**rule):
    spec = {"podSelector": {}, "ingress": [{"ports": [{"port": 80}], **rule}]}
    return manifest("networking.k8s.io/v1", "NetworkPolicy", "web", spec=spec)


def test_a_new_composite_lists_additions_and_admits_unknown_names(platform, namespace):
    app = platform.app(namespace, resources={"named": config_map("fixed"), "unnamed": config_map()})
    assert platform.forecast(app) == [
        f"Composition {name_of(platform.plain)}: 2 to add",
        f"  + ConfigMap {namespace}/fixed (named)",
        f"  + ConfigMap {namespace}/cart-<generated> (unnamed)",
    ]


def test_removals_come_first_then_changes_by_field_then_additions(platform, namespace):
    before = {"a": config_map("a", kept="1", changed="old", dropped="x"), "z": config_map("z")}
    after = {"a": config_map("a", kept="1", changed="new", added="y"), "b": config_map("b")}
    platform.deploy(platform.app(namespace, resources=before))
    platform.cluster.patch(Ref("v1", "ConfigMap", "a", namespace), {"data": {"theirs": "1"}}, manager="other")

    assert platform.forecast(platform.app(namespace, resources=after)) == [
        f"Composition {name_of(platform.plain)}: 1 to remove, 1 to change, 1 to add",
        f"  - ConfigMap {namespace}/z (z)",
        f"  ~ ConfigMap {namespace}/a (a)",
        '      ~ data.changed: "old" => "new"',
        "      - data.dropped",
        '      + data.added: "y"',
        f"  + ConfigMap {namespace}/b (b)",
    ]


def test_a_predicted_generated_name_is_the_one_that_appears(platform, namespace):
    platform.deploy(platform.app(namespace))
    app = platform.app(namespace, resources={"unnamed": config_map()})
    _, line = platform.forecast(app)
    platform.deploy(app)
    (made,) = platform.cluster.list("v1", "ConfigMap", namespace, labels={"crossplane.io/composite": "cart"})
    assert line == f"  + {Ref.of(made)} (unnamed)"


def test_server_defaults_and_respellings_are_no_change(platform, namespace):
    web = deployment(resources={"requests": {"cpu": 0.5, "memory": "1024Mi"}}, args=[])
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "value"}}
    app = platform.app(namespace, resources={"web": web, "policy": policy(), "secret": secret})
    platform.deploy(app)
    assert platform.forecast(app) == []
    app["spec"]["note"] = "changes nothing"
    assert platform.forecast(app) == [f"Composition {name_of(platform.plain)}: no composed resource changes"]


def test_fields_dropped_inside_keyed_and_whole_lists_are_shown(platform, namespace):
    env = [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]
    before = {"web": deployment(env=env), "policy": policy(**{"from": [{"podSelector": {}}]})}
    platform.deploy(platform.app(namespace, resources=before))
    after = {"web": deployment(3, env=env[:1]), "policy": policy()}
    assert platform.forecast(platform.app(namespace, resources=after))[1:] == [
        f"  ~ NetworkPolicy {namespace}/web (policy)",
        "      - spec.ingress[0].from",
        f"  ~ Deployment {namespace}/web (web)",
        "      ~ spec.replicas: 1 => 3",
        "      - spec.template.spec.containers[0].env[1]",
    ]


def test_a_changed_kind_leaves_the_old_resource_behind(platform, namespace):
    platform.deploy(platform.app(namespace, resources={"store": config_map("store")}))
    account = {"apiVersion": "v1", "kind": "ServiceAccount"}
    assert platform.forecast(platform.app(namespace, resources={"store": account}))[1:] == [
        f"  + ServiceAccount {namespace}/store (store)",
        f"  ? ConfigMap {namespace}/store (store) is left behind, and is no longer managed",
    ]


def test_nested_composites_are_followed_into_additions_changes_and_removals(platform, namespace):
    def app(**inner):
        own = {"compositionRef": {"name": name_of(platform.parts)}}
        part = manifest(f"{platform.group}/v1", "Part", "db", spec={"crossplane": own, "resources": inner})
        return platform.app(namespace, resources={"db": part})

    first = app(disk=config_map("disk", size="1"), log=config_map("log"))
    assert platform.forecast(first)[1:] == [
        f"  + Part {namespace}/db (db)",
        f"  + ConfigMap {namespace}/disk (disk, in Part db)",
        f"  + ConfigMap {namespace}/log (log, in Part db)",
    ]
    platform.deploy(first)
    platform.settle(manifest(f"{platform.group}/v1", "Part", "db", namespace))
    assert platform.forecast(first) == []

    changed = platform.forecast(app(disk=config_map("disk", size="2")))
    assert changed[1] == f"  - ConfigMap {namespace}/log (log, in Part db)"
    assert changed[-2:] == [
        f"  ~ ConfigMap {namespace}/disk (disk, in Part db)",
        '      ~ data.size: "1" => "2"',
    ]
    assert platform.forecast(platform.app(namespace))[0].endswith(": 3 to remove")


def test_a_composition_of_its_own_kind_is_refused(platform, namespace):
    endless = platform.composition()
    endless["spec"]["pipeline"] = [
        step(platform.function, given={"resources": {"again": platform.app(None, endless)}})
    ]
    (finding,) = platform.preview(endless, platform.app(namespace, endless)).findings
    assert "nest more than 10 deep" in finding.message


@pytest.mark.parametrize("option", ["functions", "stack_functions"])
def test_addresses_can_be_options(platform, namespace, option):
    app = platform.app(namespace, resources={"a": config_map("a")})
    given = {option: {platform.function: platform.server.address}}
    assert platform.forecast(app, addressed=False, **given)[0].endswith("1 to add")


def test_a_dead_address_is_named_for_each_composite(platform, namespace):
    apps = [platform.app(namespace, name=name) for name in ("cart", "till")]
    with dead_address() as address:
        report = platform.preview(*apps, functions={platform.function: address})
    assert rules_of(report) == ["render-unavailable"] * 2
    assert all(f"at {address} does not answer" in finding.message for finding in report.findings)


def test_an_unknown_value_is_admitted_and_left_for_the_update(platform, namespace):
    platform.deploy(platform.app(namespace))
    report = platform.preview(platform.app(namespace, size=UNKNOWN), protect_composed=True)
    assert report.findings == []
    assert "Not rendered" in report.notes[0][1] and "not known until the update" in report.notes[0][1]


def test_a_reader_who_may_not_see_the_composed_resources_is_told(platform, sandbox, namespace):
    platform.deploy(platform.app(namespace, resources={"a": config_map("a")}))
    groups = [platform.group, "apiextensions.crossplane.io", "pkg.crossplane.io"]
    blind = reader_for(sandbox, [{"apiGroups": groups, "resources": ["*"]}])
    report = platform.preview(platform.app(namespace), connect=lambda: blind, protect_composed=True)
    assert rules_of(report) == ["render-unavailable", "composed-deletion"]
    assert f"ConfigMap {namespace}/a" in report.findings[0].message


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ({"fatal": "no quota left"}, 'pipeline step "compose" returned a fatal result: no quota left'),
        ({"resources": {"a": config_map("Not_A_Name")}}, "invalid name"),
        ({"resources": {"a": manifest("v1", "Namespace", "a")}}, "cluster-scoped Namespace"),
        ({"resources": {"a": {"data": {}}}}, "needs an apiVersion and a kind"),
    ],
)
def test_what_crossplane_would_refuse_fails_the_preview(platform, namespace, spec, said):
    report = platform.preview(platform.app(namespace, **spec))
    assert report.failed and rules_of(report) == ["render-failed"]
    assert said in report.findings[0].message


def test_required_resources_come_from_the_program_before_the_cluster(platform, namespace):
    copying = platform.composition({"copy": {"matchName": "source", "namespace": namespace}})
    source, app = (
        manifest("v1", "ConfigMap", "source", namespace, data={"a": "1"}),
        platform.app(namespace, copying),
    )
    platform.deploy(source, copying, app)
    assert platform.forecast(app) == []
    assert platform.preview({**source, "data": {"a": UNKNOWN}}, app).notes == []
    assert platform.forecast({**source, "data": {"a": "2"}}, app)[2:] == ['      ~ data.a: "1" => "2"']


def test_a_claim_is_rendered_as_its_composite(platform, namespace):
    disks = platform.composition({"resources": {"volume": manifest("v1", "Namespace", None)}}, kind="XDisk")
    claim = manifest(f"{platform.group}/v1", "Disk", "data", namespace, spec={})
    assert platform.forecast(disks, claim)[1:] == ["  + Namespace data-<generated>-<generated> (volume)"]


def test_with_no_cluster_everything_is_shown_as_new(platform):
    app = platform.app("shop", resources={"a": config_map("a")})
    declared = [platform.definitions[0], platform.plain, platform.declared_function]
    report = run_checks([*(Subject(each, kind_of(each)) for each in declared), Subject(app, COMPOSITE)])
    assert report.findings == []
    assert "+ ConfigMap shop/a (a)" in report.notes[0][1] and "cannot be read" in report.notes[0][1]


def test_dropping_the_pause_annotation_shows_what_resuming_does(platform, namespace):
    app = platform.app(namespace, resources={"a": config_map("a")})
    platform.deploy(app)
    paused = with_metadata(platform.app(namespace), annotations={"crossplane.io/paused": "true"})
    platform.cluster.apply(with_metadata(paused, labels={f"{MARK_PREFIX}owner": "us"}))
    assert platform.forecast(paused) == []
    assert platform.forecast(platform.app(namespace))[1:] == [f"  - ConfigMap {namespace}/a (a)"]


def test_a_claims_labels_reach_its_composite(platform, namespace):
    disks = platform.composition({"label": "team"}, kind="XDisk")
    claim = manifest(f"{platform.group}/v1", "Disk", "data", namespace, spec={})
    labelled = with_metadata(claim, labels={"team": "shop"})
    assert platform.forecast(disks, labelled)[1:] == ["  + ConfigMap default/shop (labelled)"]


def test_a_cluster_scoped_requirement_is_found_in_any_namespace(platform, namespace):
    copying = platform.composition(
        {"copy": {"kind": "Namespace", "matchName": namespace, "namespace": "any"}}
    )
    app = platform.app(namespace, copying)
    platform.deploy(copying, app)
    assert platform.cluster.get(Ref("v1", "ConfigMap", "copy", namespace))["data"] == {"from": namespace}
    assert platform.forecast(app) == []


def test_a_waived_schema_finding_does_not_switch_protection_off(platform, namespace):
    platform.deploy(platform.app(namespace, resources={"a": config_map("a")}))
    stricter = xrd(platform.group, schema={**OPEN_SPEC, "required": ["size"]})
    report = platform.preview(
        stricter, platform.app(namespace), waive=["composite-schema"], protect_composed=True
    )
    assert rules_of(report) == ["composed-deletion"]
