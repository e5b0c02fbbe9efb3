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
