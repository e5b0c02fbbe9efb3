"""Fixtures for the tests that use a `Deployer`."""

from dataclasses import replace

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import with_metadata
from tests.bundle.deployer import Deployer
from tests.bundle.manifests import config_map
from tests.harness.proxy import ALWAYS, FaultProxy, status


@pytest.fixture
def proxy(sandbox):
    with FaultProxy(sandbox) as made:
        yield made


@pytest.fixture
def bundle(proxy, namespace):
    return Deployer(proxy.client(), namespace)


@pytest.fixture
def ref(namespace):
    return lambda manifest: replace(Ref.of(manifest), namespace=namespace)


@pytest.fixture
def live(cluster, ref):
    return lambda manifest: cluster.get(ref(manifest))


@pytest.fixture
def plant(cluster, namespace):
    return lambda manifest: cluster.apply(with_metadata(manifest, namespace=namespace), manager="someone")


def test_refusals_of_every_write_end_the_run_early(bundle, proxy):
    proxy.inject(status(403), method="PATCH", times=ALWAYS)
    assert "were held back" in bundle.up(*(config_map(f"c{n}") for n in range(100)), fails=True)
    assert len(proxy.writes) < 50
