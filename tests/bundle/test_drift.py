"""A bundle's refresh, and the rules that leave fields to others."""

from kubeplatform.lifecycle.bundle.refreshing import as_found
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, deployment


def test_drift_is_shown_in_the_declaration_and_repaired(bundle, cluster, live, ref):
    declared = [config_map("edited"), config_map("deleted"), config_map("same")]
    bundle.up(*declared)
    cluster.patch(ref(declared[0]), {"data": {"a": "9"}}, manager="someone")
    cluster.delete(ref(declared[1]), uid=live(declared[1])["metadata"]["uid"])
    bundle.refresh()
    assert any("data.a was changed by someone" in line for line in bundle.said)
    found = [source.manifest for source in as_found(bundle.session, bundle.state).sources.values()]
    assert found == [config_map("edited", a="9"), config_map("same")]
    assert bundle.preview(*declared)[1:] == [
        "+ ConfigMap deleted",
        "~ ConfigMap edited",
        '~ data.a: "9" => "1"',
    ]
    bundle.up(*declared)
    assert [live(one)["data"] for one in declared] == [{"a": "1"}] * 3


def test_dropping_a_rule_puts_the_declared_value_back(bundle, cluster, live, ref):
    web, keep = deployment("web", replicas=1), r.keep(["spec", "replicas"], on=r.kind("apps", "Deployment"))
    bundle.up(web, config_map("c"), rules=r.config(rebase=[keep]), wait=False)
    cluster.patch(ref(web), {"spec": {"replicas": 5}}, manager="autoscaler")
    web["spec"]["minReadySeconds"] = 1
    bundle.up(web, config_map("c"), rules=r.config(rebase=[keep]), wait=False)
    assert live(web)["spec"]["replicas"] == 5
    assert bundle.preview(web, config_map("c"))[0] == "1 to update"
    bundle.up(web, config_map("c"), wait=False)
    assert live(web)["spec"]["replicas"] == 1


def test_the_preview_says_when_a_rule_overrides_a_change(bundle):
    rules = r.config("mine", rebase=[r.keep(["data", "a"])], exclude=[r.field(["data", "b"])])
    bundle.up(config_map("c", a="1", b="1", c="1"), rules=rules)
    assert bundle.preview(config_map("c", a="2", b="2", c="2"), rules=rules)[2:] == [
        '~ data.a: "1" => "2" (not applied: kept by mine: rebaseRules[0])',
        '~ data.b: "1" => "2" (not applied: excluded by mine: diffAgainstExistingFieldExclusionRules[0])',
        '~ data.c: "1" => "2"',
    ]


def test_state_is_encrypted_for_as_long_as_it_holds_live_values(bundle, cluster, ref):
    late = config_map("late", {"change-rule": "upsert after upserting first"})
    bundle.up(late)
    assert not bundle.state.holds_secrets
    cluster.patch(ref(late), {"data": {"a": "typed-by-hand"}}, manager="someone")
    bundle.refresh()
    bundle.up(late, config_map("first", {"change-group": "first", "exists": ""}), timeout=1, fails=True)
    assert bundle.state.holds_secrets
