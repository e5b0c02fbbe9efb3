import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kubeplatform.kube import Client, Connection
from kubeplatform.model.errors import ApiError, Conflict, Denied, Unreachable
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import with_metadata
from tests.harness.proxy import ALWAYS, drop, lose_reply, page, status
from tests.kube.objects import config_map, refusing_socket

DEFAULT = Ref("v1", "Namespace", "default")


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The transport's pauses, which pass on its clock alone."""
    made = []
    clock = SimpleNamespace(sleep=made.append, monotonic=lambda: sum(made), time=time.time)
    monkeypatch.setattr("kubeplatform.kube.transport.time", clock)
    return made


@pytest.mark.parametrize("fault", [status(429), status(500), status(503), page(502), drop, lose_reply])
def test_a_passing_fault_is_survived(client, proxy, name, fault):
    injected = [proxy.inject(fault, method=method, times=3) for method in ("GET", "PATCH", "POST", "DELETE")]
    uid = client.create(config_map(name))["metadata"]["uid"]
    assert client.apply(config_map(name, a="1"))["metadata"]["uid"] == uid
    client.delete(Ref("v1", "ConfigMap", name), uid=uid)
    assert client.get(Ref("v1", "ConfigMap", name)) is None
    assert [each.hits for each in injected] == [3, 3, 3, 3]


def test_retry_after_is_honoured(client, proxy, pauses):
    proxy.inject(status(429, retry_after=7), times=2)
    assert client.get(DEFAULT)
    assert pauses == [7, 7]


@pytest.mark.parametrize(
    ("fault", "error", "least", "most"),
    [
        (status(500), ApiError, 5, 15),
        (status(429, retry_after=1), ApiError, 55, 60),
        (status(429, retry_after=3600), ApiError, 0, 0),
        (page(503), ApiError, 55, 60),
        (drop, Unreachable, 55, 60),
        (status(401), Denied, 0, 0),
        (status(403), Denied, 0, 0),
    ],
)
def test_retries_are_bounded(client, proxy, pauses, fault, error, least, most):
    client.get(DEFAULT)
    proxy.inject(fault, times=ALWAYS)
    with pytest.raises(error):
        client.get(DEFAULT)
    assert least <= sum(pauses) <= most


def test_a_server_that_has_just_started_may_refuse_for_a_moment(client, proxy):
    client.get(DEFAULT)
    proxy.inject(drop)
    proxy.inject(status(403), times=2)
    assert client.get(DEFAULT)


def test_a_cluster_that_never_answered_fails_quickly_and_is_remembered(sandbox, pauses):
    with refusing_socket() as reserved:
        server = f"https://127.0.0.1:{reserved.getsockname()[1]}"
        client = Client(Connection(kubeconfig=sandbox.kubeconfig_for({}, server=server)))

        def failure(number):
            with pytest.raises(Unreachable, match=f"cannot reach {server}.*Connection refused"):
                client.get(Ref(f"group{number}.example.com/v1", "Widget", "a"))

        failure(0)
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(failure, range(50)))
    assert len(pauses) == 2
    assert sum(pauses) < 1


def test_a_retried_create_never_claims_the_object_of_another(client, proxy, name):
    client.create(config_map(name), manager="other")
    proxy.inject(lose_reply, method="POST")
    with pytest.raises(Conflict):
        client.create(with_metadata(config_map(name), labels={"owner": "us"}))


def test_a_delete_whose_reply_was_lost_succeeds_while_a_finalizer_holds(client, proxy, name):
    live = client.apply(with_metadata(config_map(name), finalizers=["example.com/hold"]))
    ref, metadata = Ref.of(live), live["metadata"]
    proxy.inject(lose_reply, method="DELETE")
    client.delete(ref, uid=metadata["uid"], resource_version=metadata["resourceVersion"])
    assert client.patch(ref, {"metadata": {"finalizers": None}})["metadata"]["deletionTimestamp"]


def test_what_would_happen_twice_is_not_sent_twice(client, proxy, name):
    ref = Ref.of(client.apply(with_metadata(config_map(name), finalizers=["example.com/a", "example.com/b"])))
    proxy.reset()
    proxy.inject(lose_reply, when=lambda seen: seen.is_write, times=ALWAYS)
    with pytest.raises(Unreachable, match="may have been carried out"):
        client.patch(ref, [{"op": "remove", "path": "/metadata/finalizers/0"}])
    with pytest.raises(Unreachable, match="may have been carried out"):
        client.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": name}})
    assert len(proxy.writes) == 2
    assert client.get(ref)["metadata"]["finalizers"] == ["example.com/b"]


def test_an_error_that_repeats_the_token_is_cleaned(sandbox, client, proxy):
    proxy.inject(status(403, message=f"not for Bearer {sandbox.token}"))
    with pytest.raises(Denied, match=r"^not for Bearer \[secret\]$"):
        client.get(DEFAULT)
