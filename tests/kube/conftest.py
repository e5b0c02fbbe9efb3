import pytest

from tests.harness import unique
from tests.harness.proxy import FaultProxy


@pytest.fixture
def proxy(sandbox):
    with FaultProxy(sandbox) as running:
        yield running


@pytest.fixture
def client(proxy):
    return proxy.client()


@pytest.fixture
def name():
    return unique()


@pytest.fixture
def impatient(monkeypatch):
    """Clients made from here on give up at the first failure."""
    monkeypatch.setenv("KUBEPLATFORM_RETRY_SECONDS", "0")
    monkeypatch.setattr("kubeplatform.kube.discovery.SETTLE_SECONDS", ())
    monkeypatch.setattr("kubeplatform.kube.client.SETTLE_SECONDS", ())
