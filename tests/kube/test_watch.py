import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubeplatform.model.errors import Denied
from kubeplatform.model.ref import Ref
from tests.harness import eventually
from tests.harness.proxy import ALWAYS, expire_watch, page, rewrite, status
from tests.kube.objects import config_map

LONG = 60


@pytest.fixture
def no_polling(monkeypatch):
    """Only an event can tell of a change."""
    for constant in ("_FIRST_POLL_SECONDS", "_LAST_POLL_SECONDS", "_TRUST_SECONDS"):
        monkeypatch.setattr(f"kubeplatform.kube.watch.{constant}", 3600)


def streaming(changes):
    eventually(lambda: [changes.next(0.05)] and changes.stream and changes.stream.live)
    changes.next(0)


def watches(proxy):
    return [seen for seen in proxy.requests if seen.is_watch]


def test_an_object_is_followed_from_absent_to_absent(sandbox, client, name, no_polling):
    ref = Ref("v1", "ConfigMap", name)
    with client.watch(ref) as changes:
        assert changes.next(LONG) is None
        streaming(changes)
        sandbox.client.apply(config_map(name, a="1"))
        live = changes.next(LONG)
        assert live["data"] == {"a": "1"}
        assert changes.next(0.05) == live
        sandbox.client.delete(ref, uid=live["metadata"]["uid"])
        assert changes.next(LONG) is None
    eventually(lambda: not any(thread.name.endswith("/configmaps") for thread in threading.enumerate()))


def test_an_object_that_is_ready_at_once_needs_no_stream(client, proxy):
    with client.watch(Ref("v1", "Namespace", "default")) as changes:
        assert changes.next(LONG)
    assert [seen.path for seen in proxy.requests] == ["/api/v1", "/api/v1/namespaces/default"]


def test_never_older_than_our_own_write(client, name, no_polling):
    with client.watch(Ref("v1", "ConfigMap", name)) as changes:
        streaming(changes)
        for number in map(str, range(20)):
            client.apply(config_map(name, a=number))
            assert changes.next(0)["data"] == {"a": number}


def test_a_known_object_is_read_again_only_if_the_stream_shows_another_version(
    sandbox, client, proxy, name, no_polling
):
    with client.watch(Ref("v1", "ConfigMap", name)) as first:
        streaming(first)
        current, outdated = (sandbox.client.apply(config_map(f"{name}-{n}", a="1")) for n in (1, 2))
        sandbox.client.apply(config_map(f"{name}-2", a="2"))
        # Events come in order, so after this one the stream has seen them all.
        sandbox.client.apply(config_map(name))
        assert first.next(LONG)
        proxy.reset()
        with client.watch(Ref.of(current), current) as changes:
            assert changes.next(0) == current
        assert proxy.requests == []
        with client.watch(Ref.of(outdated), outdated) as changes:
            assert changes.next(0)["data"] == {"a": "2"}


def test_a_hundred_waits_share_one_stream(sandbox, client, proxy, name, no_polling):
    waiting = threading.Barrier(101, timeout=LONG)

    def wait(number):
        with client.watch(Ref("v1", "ConfigMap", f"{name}-{number}")) as changes:
            streaming(changes)
            waiting.wait()
            return changes.next(LONG)["data"]["a"]

    with ThreadPoolExecutor(100) as pool:
        results = pool.map(wait, range(100))
        waiting.wait()
        for number in range(100):
            sandbox.client.apply(config_map(f"{name}-{number}", a=str(number)))
        assert list(results) == [str(number) for number in range(100)]
    assert len(watches(proxy)) == 1


@pytest.mark.parametrize("fault", [expire_watch, page(200, '{"type": "MODI'), status(410), status(500)])
def test_a_broken_stream_is_started_again(sandbox, client, proxy, name, fault):
    proxy.inject(fault, watch=True)
    with client.watch(Ref("v1", "ConfigMap", name)) as changes:
        eventually(lambda: changes.next(0.05) or len(watches(proxy)) == 2)
        streaming(changes)
        proxy.hang_up()
        sandbox.client.apply(config_map(name))
        assert changes.next(LONG)
        eventually(lambda: len(watches(proxy)) >= 3)


def only_get(reply):
    return reply | {"resources": [item | {"verbs": ["get"]} for item in reply["resources"]]}


@pytest.mark.parametrize(
    ("fault", "where", "hits"),
    [
        (status(405), {"watch": True}, 1),
        (status(403), {"path": "/configmaps$"}, 1),
        (rewrite(only_get), {"path": "/v1$"}, 0),
    ],
    ids=["no watch", "no right to list", "not offered"],
)
def test_without_a_stream_it_polls(sandbox, client, proxy, name, fault, where, hits):
    injected = proxy.inject(fault, **where, times=ALWAYS)
    for number in "12":
        with client.watch(Ref("v1", "ConfigMap", name)) as changes:
            changes.next(0)
            eventually(lambda: [changes.next(0.05)] and (not hits or changes.stream.refused))
            sandbox.client.apply(config_map(name, a=number))
            assert changes.next(LONG)["data"] == {"a": number}
    assert injected.hits == 1
    assert len(watches(proxy)) == ("watch" in where)


def test_a_refusal_is_raised_and_not_taken_for_absence(client, proxy, name):
    with client.watch(Ref.of(client.apply(config_map(name)))) as changes:
        changes.next(0)
        proxy.inject(status(403), times=ALWAYS)
        with pytest.raises(Denied):
            changes.next(LONG)
