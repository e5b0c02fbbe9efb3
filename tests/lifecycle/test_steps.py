"""Single steps of the lifecycle against the API server, where a race or a fault has to be staged."""

from dataclasses import replace

import pytest

from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.planning import foresee, verify_cluster
from kubeplatform.lifecycle.records import Desired, from_stored
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.writing import deploy, write
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind
from kubeplatform.model.ref import Ref
from tests.harness import unique
from tests.harness.proxy import FaultProxy
from tests.lifecycle.programs import argo, config_map, crd, deployment, plant, uid

US = Claimant(stack="organization/test/steps", instance="one")


def declared(ref, **rest):
    metadata = {"name": ref.name, "namespace": ref.namespace}
    return Desired(manifest={"apiVersion": ref.api_version, "kind": ref.kind, "metadata": metadata, **rest})


@pytest.fixture
def session(cluster):
    return Session(cluster, print)


def test_an_object_that_appears_between_the_read_and_the_write_is_not_taken(session, cluster, namespace):
    ref = config_map(namespace, "raced")
    plant(cluster, ref, {"data": {"a": "theirs"}})
    with pytest.raises(PlatformError, match="is not managed by this stack"):
        write(session, declared(ref, data={"a": "ours"}), US, live=None)
    assert cluster.get(ref)["data"] == {"a": "theirs"}


def test_a_new_custom_object_costs_one_request_and_is_never_written_over_another(sandbox, cluster, namespace):
    ours, theirs = (argo("AppProject", namespace, name) for name in ("ours", "theirs"))
    plant(cluster, theirs, {"spec": {"description": "theirs"}})
    before = cluster.get(theirs)
    with FaultProxy(sandbox) as proxy:
        session = Session(proxy.client(), print)
        record = deploy(session, declared(ours, spec={}), US)
        assert [seen.method for seen in proxy.requests if "/appprojects" in seen.path] == ["PATCH"]
        with pytest.raises(PlatformError, match="is not managed by this stack: it was written by someone"):
            deploy(session, declared(theirs, spec={"description": "ours"}), US)
        assert cluster.get(theirs) == before
        adopted = deploy(session, declared(theirs, spec={}), replace(US, adopt=True))
    assert (record.uid, adopted.uid) == (uid(cluster, ours), before["metadata"]["uid"])


@pytest.mark.parametrize("hook", ["after_write", "readiness", "status"])
def test_a_fault_after_the_write_still_gives_a_record(hook, session, cluster, namespace):
    ref = config_map(namespace, "written")
    desired = declared(ref)
    vars(desired)["kind"] = Kind(name="test:Faulty", api_version="", kind="", **{hook: lambda _: {}["oops"]})
    record = deploy(session, desired, US)
    assert record.uid == uid(cluster, ref)
    assert "KeyError: 'oops'" in record.pending


def test_a_key_dropped_from_string_data_leaves_the_secret(session, cluster, namespace):
    ref = replace(config_map(namespace, "keys"), kind="Secret")
    record = deploy(session, declared(ref, stringData={"a": "1", "b": "2"}), US)
    deploy(session, declared(ref, stringData={"a": "1"}), US, record)
    assert list(cluster.get(ref)["data"]) == ["a"]


def test_what_an_adopted_object_no_longer_declares_is_removed(session, cluster, namespace):
    def spec(*names):
        container = {"name": "main", "image": "web:1", "env": [{"name": n, "value": "1"} for n in names]}
        pod = {"containers": [container], **({"nodeSelector": {"disk": "ssd"}} if "B" in names else {})}
        labels = {"app": "web"}
        return {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        }

    ref = deployment(namespace, "adopted")
    cluster.create(declared(ref, spec={**spec("A", "B"), "replicas": 3}).manifest, manager="kubectl")
    record = deploy(session, declared(ref, spec=spec("A", "B")), replace(US, adopt=True), wait=False)
    assert not record.pending
    deploy(session, declared(ref, spec=spec("A")), US, record, wait=False)
    live = cluster.get(ref)["spec"]
    assert [each["name"] for each in live["template"]["spec"]["containers"][0]["env"]] == ["A"]
    assert ("nodeSelector" in live["template"]["spec"], live["replicas"]) == (False, 3)


def test_adoption_leaves_no_empty_map_behind(session, cluster, namespace):
    """To Argo CD, `automated: {}` still means "sync"."""
    ref = argo("Application", namespace, "adopted")
    manual = {"project": "p", "destination": {"namespace": "a"}}
    automated = declared(ref, spec={**manual, "syncPolicy": {"automated": {"prune": True}}})
    cluster.create(automated.manifest, manager="kubectl")
    record = deploy(session, automated, replace(US, adopt=True), wait=False)
    deploy(session, declared(ref, spec=manual), US, record, wait=False)
    assert cluster.get(ref)["spec"] == manual


def test_a_typo_is_not_taken_for_an_immutable_field(session, cluster, namespace):
    fixed = [{"rule": "self == oldSelf", "message": "region is immutable"}]
    fields = {
        "tags": {"type": "string", "enum": ["MUTABLE", "IMMUTABLE"]},
        "region": {"type": "string", "x-kubernetes-validations": fixed},
    }
    group = f"{unique()}.example.com"
    cluster.apply(crd(group, {"type": "object", "properties": fields}))
    ref = Ref(f"{group}/v1", "Widget", "registry", namespace)
    record = deploy(session, declared(ref, spec={"tags": "MUTABLE", "region": "a"}), US)
    assert foresee(session, declared(ref, spec={"region": "b"}), US, record) == ["spec.region"]
    with pytest.raises(PlatformError, match="Unsupported value"):
        foresee(session, declared(ref, spec={"tags": "mutable", "region": "a"}), US, record)


def test_the_objects_own_uid_outweighs_the_clusters_marks(session, namespace):
    record = deploy(session, declared(config_map(namespace, "witness")), US)
    elsewhere = replace(record, cluster={"uid": "another"})
    verify_cluster(session, elsewhere)
    with pytest.raises(PlatformError, match="leads to another cluster"):
        verify_cluster(session, replace(elsewhere, uid="another"))


def test_a_newer_state_format_is_refused():
    with pytest.raises(PlatformError, match="Upgrade pulumi-kubeplatform"):
        from_stored('{"format": 2}')
