from concurrent.futures import ThreadPoolExecutor

import pytest

from kubeplatform.kube import Connection, connect, on_warning
from kubeplatform.model.errors import ApiError, Conflict, Invalid, KindNotServed, NotFound, PlatformError
from kubeplatform.model.ref import Ref
from tests.harness import eventually
from tests.harness.proxy import ALWAYS, page, rewrite, status
from tests.kube.objects import config_map
from tests.lifecycle.programs import crd


def test_life_of_an_object(client, name):
    ref = Ref("v1", "ConfigMap", name)
    assert client.apply(config_map(name, a="1"), dry_run=True)["data"] == {"a": "1"}
    assert client.get(ref) is None
    uid = client.apply(config_map(name, a="1"))["metadata"]["uid"]
    assert client.patch(ref, {"data": {"a": "2", "b": "2"}}, manager="other")["data"] == {"a": "2", "b": "2"}
    assert client.patch(ref, [{"op": "remove", "path": "/data/b"}])["data"] == {"a": "2"}
    assert client.apply(config_map(name, a="3"))["data"] == {"a": "3"}
    with pytest.raises(Conflict):
        client.create(config_map(name))
    for preconditions in ({"uid": "another"}, {"uid": ""}, {"uid": uid, "resource_version": "1"}):
        with pytest.raises(Conflict):
            client.delete(ref, **preconditions)
    client.delete(ref, uid=uid)
    client.delete(ref, uid=uid)
    assert client.get(ref) is None


def test_text_arrives_exactly(client, name):
    text = "é😀 \x00\x7f\x85\u2028 \ufeff\uffff \\u0041 \t\r\n</>"
    assert client.apply(config_map(name, text=text))["data"] == {"text": text}


@pytest.mark.parametrize("mistake", [{"dat": {}}, {"data": {"a": 1}}, {"data": {"a b": ""}}, {"data": 1e999}])
def test_a_wrong_body_is_invalid_and_sent_at_most_once(client, proxy, name, mistake):
    with pytest.raises(Invalid):
        client.apply(config_map(name) | mistake)
    assert len(proxy.writes) <= 1


def test_a_missing_namespace_is_not_found(client, name):
    with pytest.raises(NotFound, match=f'namespaces "{name}" not found'):
        client.apply(config_map("a", name))


def test_a_name_stays_one_segment(client, proxy, name):
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
    odd = f"{name}:a b?c#d&é"
    client.apply({**role, "metadata": {"name": odd}})
    assert client.get(Ref(*role.values(), odd))["metadata"]["name"] == odd
    for wrong in ("", "..", f"{name}/status", "%2e"):
        with pytest.raises(Invalid, match="not a valid name"):
            client.delete(Ref("v1", "ConfigMap", wrong), uid="any")
    with pytest.raises(Invalid, match="not a valid namespace"):
        client.get(Ref("v1", "ConfigMap", "a", "default/secrets"))
    assert len(proxy.writes) == 1


@pytest.mark.parametrize(
    "labels", [{"a": "b,c=d"}, {"a!": "b"}, {"a": "=b"}, {"a": "b\n"}, {"a in (b),c": ""}]
)
def test_a_label_stays_one_term(client, labels):
    with pytest.raises(Invalid, match="cannot select by"):
        client.list("v1", "ConfigMap", labels=labels)


@pytest.mark.parametrize("expired", [0, 1])
def test_list_reads_every_page(client, proxy, name, monkeypatch, expired):
    monkeypatch.setattr("kubeplatform.kube.client._PAGE_SIZE", 2)
    for index, namespace in enumerate(["default"] * 4 + ["kube-public"]):
        body = config_map(f"{name}-{index}", namespace)
        body["metadata"]["labels"] = {"example.com/set": name}
        client.apply(body)
    fault = proxy.inject(status(410), when=lambda seen: "continue" in seen.query, times=expired)
    found = client.list("v1", "ConfigMap", labels={"example.com/set": name})
    assert [Ref.of(item).name for item in found] == [f"{name}-{index}" for index in range(5)]
    assert fault.hits == expired
    assert len(client.list("v1", "ConfigMap", "default", labels={"example.com/set": name})) == 4


def test_warnings_reach_the_listener(client):
    heard = []
    with on_warning(heard.append):
        client.list("v1", "Endpoints", "default")
    client.list("v1", "Endpoints", "default")
    assert len(heard) == 1
    assert "deprecated" in heard[0]


def test_a_hundred_callers_share_one_discovery(client, proxy):
    with ThreadPoolExecutor(100) as pool:
        found = list(pool.map(client.get, [Ref("v1", "Namespace", "default")] * 100))
    assert all(found)
    assert len(proxy.requests) == 101


def test_connections_are_values():
    connection = Connection(kubeconfig="token: hunter2\n\n", access_key="hunter2", context="a", insecure=True)
    assert connect(Connection.from_json(connection.to_json())) is connect(connection)
    assert "hunter2" not in repr(connection) + repr(vars(connect(connection)))
    assert Connection().to_json() == "{}"
    with pytest.raises(PlatformError, match="upgrade"):
        Connection.from_json('{"later": 1}')


def test_a_kind_comes_moves_to_another_version_and_goes(client, proxy, name):
    group = f"{name}.example.com"
    widget = {"apiVersion": f"{group}/v1", "kind": "Widget", "metadata": {"name": "a"}}
    ref = Ref.of(widget)
    assert client.get(ref) is None
    with pytest.raises(KindNotServed):
        client.apply(widget)

    definition = client.apply(crd(group))
    eventually(lambda: group in str(client.request("GET", "/apis")))
    uid = client.apply(widget)["metadata"]["uid"]

    client.apply(crd(group, served=["v2"]))
    eventually(lambda: client.get(ref)["apiVersion"] == f"{group}/v2")
    client.delete(ref, uid=uid)
    assert client.list(f"{group}/v2", "Widget") == []

    client.delete(Ref.of(definition), uid=definition["metadata"]["uid"])
    eventually(lambda: client.get(Ref.of(definition)) is None)
    assert client.get(Ref(f"{group}/v2", "Widget", "a")) is None


DOUBTFUL = {
    "an ingress's page": page(404),
    "a gateway's JSON": page(404, '{"message": "no route"}'),
    "a Status that names nothing": status(404, reason="NotFound"),
    "a Status about something else": status(404, reason="NotFound", details={"name": "prod"}),
    "a login page": page(200),
    "some other JSON": page(200, '{"ok": true}'),
    "a redirect": page(302, headers={"Location": "/login"}),
    "401": status(401),
    "403": status(403),
    "500": status(500),
    "503": status(503),
}


@pytest.mark.parametrize("answer", DOUBTFUL)
@pytest.mark.parametrize("path", ["", "/v1$", "/leases/"], ids=["everything", "discovery", "the object"])
def test_doubt_is_never_gone(impatient, proxy, answer, path):
    proxy.inject(DOUBTFUL[answer], path=path, times=ALWAYS)
    ref = Ref("coordination.k8s.io/v1", "Lease", "a")
    with pytest.raises(ApiError):
        proxy.client().get(ref)
    with pytest.raises(ApiError):
        proxy.client().delete(ref, uid="any")


def test_an_aggregated_api_that_is_down_at_another_version_is_not_gone(impatient, proxy):
    versions = [{"groupVersion": "down.example.com/v2"}]
    listed = {"groups": [{"name": "down.example.com", "versions": versions}]}
    proxy.inject(rewrite(lambda reply: reply | listed), path="^/apis$", times=ALWAYS)
    proxy.inject(page(503, "service unavailable"), path="/v2$", times=ALWAYS)
    with pytest.raises(ApiError, match="503"):
        proxy.client().get(Ref("down.example.com/v1", "Widget", "a"))
