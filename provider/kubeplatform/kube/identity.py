"""Tells one cluster from another, by marks that outlive credentials and addresses.

The marks are stored in state, so their names never change:

    uid                 the UID of the kube-system namespace
    uid:KIND/NAME       the UID of some other lasting object, for users who cannot read that one
    root-ca             fingerprints of the authorities that the cluster gives its own pods
    ca                  fingerprints of the authorities that the connection trusts
    address             the server's URL
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import urlsplit

from kubeplatform.kube.endpoint import PLATFORM_GROUP
from kubeplatform.kube.request import Request, segment
from kubeplatform.kube.shared import Shared
from kubeplatform.model.errors import ApiError
from kubeplatform.model.values import dig

if TYPE_CHECKING:
    from kubeplatform.kube.transport import Transport

Marks: TypeAlias = Mapping[str, str]

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----")
_MOST_AUTHORITIES = 4
"""A longer bundle is a general trust store, which says nothing about one cluster."""


def same_cluster(a: Marks, b: Marks) -> bool | None:
    """Judges by the strongest mark that both sides have. None if that cannot tell."""
    if "uid" in a and "uid" in b:
        return a["uid"] == b["uid"]
    # An equal UID is proof. Another one is only doubt, since the object may have been made again.
    equal_uids = [a[mark] == b[mark] for mark in a if mark.startswith("uid:") and mark in b]
    if any(equal_uids):
        return True
    same_address = "address" in a and a["address"] == b.get("address")
    marks = ("root-ca",) if "root-ca" in a and "root-ca" in b else ("root-ca", "ca")
    ours, theirs = ({item for mark in marks for item in side.get(mark, "").split()} for side in (a, b))
    if not (ours and theirs):
        return True if same_address and not equal_uids else None
    if not (shared := ours & theirs):
        return False
    if same_address:
        return True
    # Clusters can share an authority: all those behind one gateway do, each under a path of its own.
    same_path = urlsplit(a.get("address", "")).path == urlsplit(b.get("address", "")).path
    its_own = any(shared.intersection(side.get("root-ca", "").split()) for side in (a, b))
    return True if not equal_uids and (same_path or its_own) else None


def cluster_id(marks: Marks) -> str:
    """A short name, from the strongest mark. Only `same_cluster` can compare two users' views."""
    strongest = next((marks[mark] for mark in ("uid", "root-ca", "ca", "address") if mark in marks), "")
    return hashlib.sha256(strongest.encode()).hexdigest()[:12]


def describe_cluster(marks: Marks) -> str:
    address = marks.get("address", "an unknown address")
    if "uid" in marks:
        return f"{address} (kube-system UID {marks['uid']})"
    authority = marks.get("root-ca") or marks.get("ca")
    return f"{address} (CA {authority})" if authority else address


class Identity:
    """Reads the marks of one cluster: once for the cluster, and once for each namespace."""

    def __init__(self, transport: Callable[[], Transport]) -> None:
        self._transport = transport
        self._cluster = Shared(self._cluster_marks)
        self._namespaces: dict[str, Shared[Marks]] = {}

    def marks(self, namespace: str) -> dict[str, str]:
        local = self._namespaces.setdefault(namespace, Shared(partial(self._namespace_marks, namespace)))
        return {**self._cluster.get(), **local.get()}

    def _cluster_marks(self) -> Marks:
        endpoint = self._transport().endpoint
        marks = {"address": endpoint.server, "ca": _fingerprints(endpoint.ca.decode(errors="replace"))}
        if endpoint.is_platform:
            marks["uid:Cluster/loft-cluster"] = self._uid(f"/apis/{PLATFORM_GROUP}/v1/clusters/loft-cluster")
        else:
            marks["uid"] = self._uid("/api/v1/namespaces/kube-system")
        return _present(marks)

    def _namespace_marks(self, namespace: str) -> Marks:
        if self._transport().endpoint.is_platform:
            return {}
        path = f"/api/v1/namespaces/{segment(namespace, 'namespace')}"
        marks = {f"uid:Namespace/{namespace}": self._uid(path)}
        if "uid" not in self._cluster.get():
            published = self._read(f"{path}/configmaps/kube-root-ca.crt")
            marks["root-ca"] = _fingerprints(dig(published, "data", "ca.crt") or "")
            marks[f"uid:ConfigMap/{namespace}"] = dig(published, "metadata", "uid")
            marks[f"uid:ServiceAccount/{namespace}"] = self._uid(f"{path}/serviceaccounts/default")
        return _present(marks)

    def _uid(self, path: str) -> Any:
        return dig(self._read(path), "metadata", "uid")

    def _read(self, path: str) -> Any:
        try:
            return self._transport().send(Request("GET", path))
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return None


def _present(marks: Marks) -> Marks:
    return {mark: value for mark, value in marks.items() if value}


def _fingerprints(pem: str) -> str:
    bodies = {"".join(body.split()) for body in _CERTIFICATE.findall(pem)}
    if len(bodies) > _MOST_AUTHORITIES:
        return ""
    return " ".join(sorted(hashlib.sha256(body.encode()).hexdigest()[:16] for body in bodies))
