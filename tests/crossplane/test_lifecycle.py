"""A composite declared as a plain object, as `kp.Object` and `kp.Bundle` do, is still treated as one."""

import pytest

from kubeplatform.lifecycle.deleting import delete
from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.records import Desired
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.writing import deploy
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig, with_metadata
from kubeplatform.sandbox.controllers import STALE
from tests.crossplane.manifests import config_map, manifest
from tests.crossplane.previewing import name_of
from tests.harness import eventually

US = Claimant(stack="organization/shop/test", instance="one")


@pytest.fixture
def session(cluster):
    return Session(cluster, print)


def test_a_stale_ready_does_not_end_the_wait(platform, session, namespace):
    record = deploy(session, Desired(manifest=platform.app(namespace)), US)
    assert (record.desired.kind, record.pending) == (None, "")
    changed = with_metadata(platform.app(namespace, size=2), annotations={STALE: "forever"})
    record = deploy(session, Desired(manifest=changed), US, record, timeout=1)
    assert "Crossplane has yet to report Synced and Ready" in record.pending


def test_deletion_waits_for_what_a_nested_composite_made_also_on_a_second_try(platform, session, namespace):
    cluster, disk = platform.cluster, Ref("v1", "ConfigMap", "disk", namespace)
    held = with_metadata(config_map("disk"), finalizers=["cloud.test/deleting"])
    spec = {"crossplane": {"compositionRef": {"name": name_of(platform.parts)}}, "resources": {"disk": held}}
    app = platform.app(namespace, resources={"db": manifest(f"{platform.group}/v1", "Part", "db", spec=spec)})
    record = deploy(session, Desired(manifest=app, delete_timeout=1), US)
    eventually(lambda: cluster.get(disk))

    for _ in range(2):
        with pytest.raises(PlatformError, match="is not gone"):
            delete(session, record, cluster.get(record.ref))
        eventually(lambda: dig(cluster.get(disk), "metadata", "deletionTimestamp"))
    cluster.patch(disk, {"metadata": {"finalizers": None}})
    eventually(lambda: cluster.get(record.ref) is None)
    delete(session, record, None)
