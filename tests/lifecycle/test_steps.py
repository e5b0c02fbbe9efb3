"""Single steps of the lifecycle against the API server, where a race or a fault has to be staged."""

from dataclasses import replace

import pytest

from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.planning import verify_cluster
from kubeplatform.lifecycle.records import Desired, from_stored
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.writing import deploy, write
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind
from tests.harness.proxy import FaultProxy
from tests.lifecycle.programs import argo, config_map, plant, uid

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


def test_the_objects_own_uid_outweighs_the_clusters_marks(session, namespace):
    record = deploy(session, declared(config_map(namespace, "witness")), US)
    elsewhere = replace(record, cluster={"uid": "another"})
    verify_cluster(session, elsewhere)
    with pytest.raises(PlatformError, match="leads to another cluster"):
        verify_cluster(session, replace(elsewhere, uid="another"))


def test_a_newer_state_format_is_refused():
    with pytest.raises(PlatformError, match="Upgrade pulumi-kubeplatform"):
        from_stored('{"format": 2}')
