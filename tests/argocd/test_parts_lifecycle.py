"""The lifecycle of parts, called directly against the API server."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Lock

import pytest

from kubeplatform.kube import Client, Connection
from kubeplatform.lifecycle import parts
from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.right_cluster import WrongCluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.errors import Denied, PlatformError
from kubeplatform.model.ref import Ref
from tests.argocd.objects import API, SSH_KEY, project
from tests.argocd.shared_objects import install, verified_claims
from tests.harness import grant, unique
from tests.harness.proxy import ALWAYS, FaultProxy, lose_reply, status

US = Claimant(stack="org/project/ours", instance="1")
THEM = Claimant(stack="org/project/theirs", instance="2")


@pytest.fixture
def session(cluster, namespace):
    install(cluster, namespace)
    return Session(cluster, print)


@pytest.fixture
def share(namespace):
    host = Ref("v1", "ConfigMap", "argocd-cm", namespace)
    return parts.Share(part_name="argocd:KustomizeOptions", host=host, entries={"kustomize.path.v5": "/k"})


@pytest.fixture
def token_share(session, namespace):
    session.client.apply(project(namespace=namespace, roles=[{"name": "ci"}]))
    host = Ref(API, "AppProject", "shop", namespace)
    return parts.Share(part_name="argocd:ProjectToken", host=host, entries={"ci/a": {"expiresIn": "never"}})


def test_writers_that_do_not_take_turns_lose_no_update(session, share, monkeypatch):
    class NoTurns(defaultdict):
        def __missing__(self, key):
            return Lock()

    monkeypatch.setattr(parts, "_turns", NoTurns())
    host = replace(share.host, name="argocd-ssh-known-hosts-cm")
    shares = [
        parts.Share(
            part_name="argocd:RepositoryCertificate",
            host=host,
            entries={f"h{index} ssh-ed25519": SSH_KEY},
        )
        for index in range(16)
    ]
    with ThreadPoolExecutor(16) as pool:
        held = list(pool.map(lambda each: parts.write(session, each, US), shares))
        list(pool.map(lambda each: parts.delete(session, each), held[::2]))
    lines = session.client.get(host)["data"]["ssh_known_hosts"].splitlines()
    assert {line.split()[0] for line in lines[2:]} == {f"h{index}" for index in range(1, 16, 2)}


def test_another_stack_needs_its_own_word_and_is_then_left_alone(session, share):
    first = parts.write(session, share, US)
    with pytest.raises(PlatformError, match="belongs to the stack org/project/ours"):
        parts.write(session, share, replace(THEM, adopt=True))
    second = parts.write(session, share, replace(THEM, take_from="project/ours"))
    assert parts.refresh(session, first) is None
    parts.delete(session, first)
    assert parts.refresh(session, second) == second


def test_an_entry_of_an_object_made_anew_is_not_ours(session, share):
    held = parts.write(session, share, US)
    session.client.delete(share.host, uid=held.uid)
    assert parts.refresh(session, held) is None
    parts.delete(session, held)
    metadata = {"name": share.host.name, "namespace": share.host.namespace}
    session.client.create(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": dict(share.entries)}
    )
    parts.delete(session, held)
    assert session.client.get(share.host)["data"] == share.entries


def test_the_shared_object_is_never_created(session, share, monkeypatch):
    monkeypatch.setattr(parts, "HOST_PATIENCE", 0)
    absent = replace(share.host, name="absent")
    with pytest.raises(PlatformError, match="comes with Argo CD"):
        parts.write(session, replace(share, host=absent), US)
    assert session.client.get(absent) is None


def test_absence_is_believed_only_from_the_same_cluster(session, share):
    held = parts.write(session, share, US)
    moved = replace(held, uid="another", cluster=dict.fromkeys(held.cluster, "another"))
    for step in (parts.refresh, parts.delete):
        with pytest.raises(WrongCluster):
            step(session, moved)


def test_forbidden_is_not_gone(session, share, sandbox):
    held = parts.write(session, share, US)
    with FaultProxy(sandbox) as proxy:
        proxy.inject(status(403), path="configmaps", times=ALWAYS)
        for step in (parts.refresh, parts.delete):
            with pytest.raises(Denied):
                step(Session(proxy.client(), print), held)


def test_a_lost_reply_mints_one_token(session, token_share, sandbox):
    with FaultProxy(sandbox) as proxy:
        fault = proxy.inject(lose_reply, method="PATCH")
        held = parts.write(Session(proxy.client(), print), token_share, US)
    live = session.client.get(token_share.host)
    assert fault.hits == len(live["spec"]["roles"][0]["jwtTokens"]) == 1
    assert verified_claims(held.secret_outputs["token"], live)
    parts.delete(session, held)
    assert verified_claims(held.secret_outputs["token"], session.client.get(token_share.host)) is None


def test_a_token_is_refreshed_without_the_right_to_sign(session, token_share, sandbox, namespace):
    held, user = parts.write(session, token_share, US), unique()
    grant(
        session.client,
        user,
        [{"apiGroups": ["argoproj.io"], "resources": ["appprojects"], "verbs": ["get"]}],
        namespace,
    )
    reader = Client(Connection(kubeconfig=sandbox.user_kubeconfig(user, [])))
    assert parts.refresh(Session(reader, print), held) == held
