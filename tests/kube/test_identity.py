import pytest

from kubeplatform.kube.identity import cluster_id, describe_cluster, same_cluster
from kubeplatform.model.errors import ApiError
from kubeplatform.sandbox.certificates import KeyPair
from tests.harness import create_namespace, grant
from tests.harness.proxy import ALWAYS, FaultProxy, status
from tests.kube.objects import config_map

A, B = {"address": "https://a"}, {"address": "https://b"}
NAMESPACE = "uid:Namespace/shop"

VERDICTS = {
    "everything new but the UID": (A | {"uid": "1", "ca": "x"}, B | {"uid": "1", "ca": "y"}, True),
    "rebuilt in place with the same CA": (A | {"uid": "1", "ca": "x"}, A | {"uid": "2", "ca": "x"}, False),
    "a tenant behind a gateway": (
        A | {"uid": "1", NAMESPACE: "n", "ca": "x"},
        B | {NAMESPACE: "n", "ca": "y"},
        True,
    ),
    "a namespace made again": (A | {NAMESPACE: "n", "ca": "x"}, A | {NAMESPACE: "m", "ca": "x"}, True),
    "another namespace under a shared CA": (
        A | {NAMESPACE: "n", "ca": "x"},
        B | {NAMESPACE: "m", "ca": "x"},
        None,
    ),
    "another namespace and no CA": (A | {NAMESPACE: "n"}, A | {NAMESPACE: "m"}, None),
    "a new address": (A | {"ca": "x"}, B | {"ca": "x"}, True),
    "a CA in rotation": (A | {"ca": "x"}, A | {"ca": "x y"}, True),
    "another CA at the same address": (A | {"ca": "x"}, A | {"ca": "y"}, False),
    "one gateway, two root CAs": (A | {"ca": "g", "root-ca": "x"}, A | {"ca": "g", "root-ca": "y"}, False),
    "direct, then through a gateway": (A | {"ca": "x"}, B | {"ca": "g", "root-ca": "x"}, True),
    "one gateway, two paths": (
        {"address": "https://g/1", "ca": "g"},
        {"address": "https://g/2", "ca": "g"},
        None,
    ),
    "only the same address": (A, A, True),
    "only another address": (A, B, None),
    "nothing": ({}, {}, None),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_verdict(case):
    a, b, verdict = VERDICTS[case]
    assert same_cluster(a, b) is same_cluster(b, a) is verdict


def test_marks_are_read_once_and_hold_no_secret(sandbox, client, proxy):
    marks = client.identity()
    assert marks == client.identity("default")
    assert len(proxy.requests) == 2
    assert sandbox.token not in str(marks)
    assert cluster_id(marks) == cluster_id(sandbox.client.identity())
    assert describe_cluster(marks) == f"{proxy.url} (kube-system UID {marks['uid']})"


@pytest.mark.parametrize("readable", ["namespaces", "configmaps"])
def test_a_tenant_knows_the_cluster_behind_a_gateway(sandbox, name, readable):
    rules = [{"apiGroups": [""], "resources": [readable], "verbs": ["get"]}]
    grant(sandbox.client, name, rules, create_namespace(sandbox.client, name))
    sandbox.client.apply(config_map("kube-root-ca.crt", name, **{"ca.crt": sandbox.authority.certificate}))
    with FaultProxy(sandbox, prefix="/c-1", authority=KeyPair.authority("gateway")) as gateway:
        marks = gateway.client(as_user=name).identity(name)
    assert "uid" not in marks
    assert same_cluster(sandbox.client.identity(name), marks) is True


@pytest.mark.parametrize("code", [401, 500])
def test_a_fault_does_not_pass_for_a_lack_of_rights(impatient, proxy, code):
    proxy.inject(status(code), path="kube-system", times=ALWAYS)
    with pytest.raises(ApiError):
        proxy.client().identity()
