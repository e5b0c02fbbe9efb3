"""Labels, versions, annotations and preflight decisions, beyond what was recorded from kapp."""

import pytest

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN
from kubeplatform.rules import RuleSet, annotations
from kubeplatform.rules.labels import labelled
from kubeplatform.rules.preflight import Access, granted_by, unsafe_crd_changes
from kubeplatform.rules.versions import resolve_versions
from pulumi_kubeplatform import rules as r

APP = {"example.com/app": "shop"}
WEB = {"run": "web"}
KAPP = {"kapp.k14s.io/app": "17"}
VERSIONED = {annotations.VERSIONED: ""}


def make(kind, name="x", namespace="shop", notes=None, api_version="v1", **body):
    metadata = {"name": name, "namespace": namespace, "annotations": notes or {}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def workload(selector, pods, kind="Deployment", api_version="apps/v1"):
    spec = {"selector": {"matchLabels": selector}, "template": {"metadata": {"labels": pods}}}
    return make(kind, api_version=api_version, spec=spec)


@pytest.mark.parametrize(
    ("live", "expected"),
    [
        pytest.param(None, workload(WEB | APP, WEB | APP), id="new"),
        pytest.param(workload(WEB, WEB), workload(WEB, WEB | APP), id="adopted"),
        pytest.param(workload(WEB | APP, WEB | APP), workload(WEB | APP, WEB | APP), id="ours"),
        pytest.param(workload(WEB | KAPP, WEB | KAPP), workload(WEB | KAPP, WEB | KAPP | APP), id="kapp's"),
    ],
)
def test_a_workload_keeps_the_selector_that_it_has(live, expected):
    assert labelled(RuleSet.load(), workload(WEB, WEB), APP, live=live)["spec"] == expected["spec"]


def test_turning_scoping_off_leaves_a_scoped_selector_alone():
    scoped = workload(WEB | APP, WEB | APP)
    result = labelled(RuleSet.load(), workload(WEB, WEB), APP, default_scoping=False, live=scoped)
    assert result["spec"] == scoped["spec"]


def test_an_adopted_job_and_service_keep_their_specs():
    for manifest in (workload(WEB, WEB, "Job", "batch/v1"), make("Service", spec={"selector": WEB})):
        assert labelled(RuleSet.load(), manifest, APP, live=manifest)["spec"] == manifest["spec"]


def test_a_label_rule_that_ends_at_a_scalar_is_refused():
    rules = RuleSet.load([r.config(ownership_labels=[r.field(["spec", "size"])])])
    with pytest.raises(PlatformError, match=r"Pod shop/x: spec\.size is to hold labels"):
        labelled(rules, make("Pod", spec={"size": 1}), APP)


def pod(namespace):
    return make("Pod", namespace=namespace, spec={"volumes": [{"configMap": {"name": "settings"}}]})


def test_a_reference_prefers_its_own_namespace():
    manifests = [
        *map(pod, "abc"),
        make("ConfigMap", "settings", "a", VERSIONED),
        make("ConfigMap", "settings", "b", VERSIONED),
        make("ConfigMap", "settings", "c"),
    ]
    existing = [Ref("v1", "ConfigMap", "settings-ver-7", "b")]
    result = resolve_versions(RuleSet.load(), manifests, existing, lambda _: True)
    names = [one["spec"]["volumes"][0]["configMap"]["name"] for one in result.manifests[:3]]
    assert names == ["settings-ver-1", "settings-ver-7", "settings"]


def test_a_new_version_ripples_through_explicit_references_in_any_order():
    def link(name, target, value="old"):
        notes = {annotations.EXPLICIT_REF: f"{{kind: ConfigMap, name: {target}, apiVersion: v1}}"}
        return make("ConfigMap", name, notes=VERSIONED | (notes if target else {}), data={"v": value})

    chain = [link("a", "b"), link("b", "c"), link("c", "d"), link("e", None)]
    first = resolve_versions(RuleSet.load(), [*chain, link("d", None)], [], lambda _: False).manifests
    assert first[0]["metadata"]["annotations"][annotations.EXPLICIT_REF] == (
        "apiVersion: v1\nkind: ConfigMap\nname: b-ver-1\n"
    )
    second = resolve_versions(
        RuleSet.load(), [*chain, link("d", None, "new")], map(Ref.of, first), first.__contains__
    )
    assert [Ref.of(one).name for one in second.manifests] == [
        "a-ver-2",
        "b-ver-2",
        "c-ver-2",
        "e-ver-1",
        "d-ver-2",
    ]
    assert [ref.name for ref in second.retained] == ["a-ver-1", "b-ver-1", "c-ver-1", "d-ver-1"]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("update-strategy", "replace", "use fallback-on-replace or always-replace or skip"),
        ("delete-strategy", "keep", "use orphan"),
        ("nonce", "1", 'use ""'),
        ("num-versions", "0", "at least 1"),
        ("num-versions", 3, "put quotes"),
        ("renew-duration", "3d", "Go duration"),
        ("apps-v1-deployment-wait-minimum-replicas-available", "half", "a count or a percentage"),
    ],
)
def test_a_bad_annotation_value_is_refused(key, value, message):
    with pytest.raises(PlatformError, match=f"Pod shop/x: the annotation kapp.k14s.io/{key} .*{message}"):
        list(annotations.review(make("Pod", notes={f"kapp.k14s.io/{key}": value})))


def test_annotations_without_effect_draw_a_warning():
    notes = {f"kapp.k14s.io/{key}": "" for key in ("deploy-logs", "versoined", "change-group.x", "exists")}
    logs, typo = annotations.review(make("Pod", notes=notes))
    assert "deploy-logs has no effect: pod logs" in logs
    assert "versoined has no effect: did you mean versioned?" in typo


def test_an_annotation_that_is_left_out_is_noticed_in_the_template_where_kapp_wants_it():
    def template(key):
        return {"metadata": {"annotations": {f"kapp.k14s.io/{key}": "", "example.com/other": ""}}}

    spec = {"template": template("deploy-logs"), "volumeClaimTemplates": [template("owned-for-deletion")]}
    logs, claims = annotations.review(make("StatefulSet", spec=spec))
    assert "deploy-logs has no effect" in logs
    assert "owned-for-deletion has no effect" in claims


@pytest.mark.parametrize("key", [annotations.CHANGE_GROUP, annotations.NUM_VERSIONS])
def test_an_annotation_may_wait_for_another_resources_output(key):
    assert list(annotations.review(make("Pod", notes={key: UNKNOWN}))) == []


def test_durations_are_go_durations():
    assert (
        annotations.renewal_seconds(make("Pod", notes={annotations.RENEW_DURATION: "1.5h30m500ms"})) == 7200.5
    )


def test_a_role_grants_every_combination():
    policy = [
        {"verbs": ["get", "list"], "apiGroups": [""], "resources": ["pods/log"]},
        {"verbs": ["get"], "nonResourceURLs": ["/healthz"]},
    ]
    granted = list(granted_by(policy, "shop"))
    assert list(map(str, granted)) == ["get pods/log in shop", "list pods/log in shop", "get /healthz"]
    assert granted[0].review()["spec"]["resourceAttributes"]["subresource"] == "log"
    assert granted[2] == Access("get", url="/healthz")


def test_a_crd_may_not_change_scope_or_lose_a_stored_version():
    live = {"spec": {"scope": "Namespaced"}, "status": {"storedVersions": ["v1"]}}
    assert not list(unsafe_crd_changes({"spec": {"scope": "Namespaced", "versions": [{"name": "v1"}]}}, live))
    scope, version = unsafe_crd_changes({"spec": {"scope": "Cluster", "versions": [{"name": "v2"}]}}, live)
    assert "from Namespaced to Cluster" in scope
    assert "lose v1" in version
