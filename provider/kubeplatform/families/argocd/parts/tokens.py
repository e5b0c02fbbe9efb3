"""Project tokens, minted and recorded as Argo CD's API server does it.

Argo CD stores only a record of each token. An entry, named `ROLE/NAME`, is the record whose ID is
NAME and a random suffix. An ID is never used again, since that would bring a revoked token back.
"""

import hmac
import json
import re
import time
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any
from uuid import uuid4

from kubeplatform.families.argocd import links, names
from kubeplatform.families.argocd.checks.support import listing, where_known
from kubeplatform.families.argocd.models.parts import ProjectToken
from kubeplatform.families.argocd.parts.config_maps import part_kind
from kubeplatform.families.argocd.specs import items_at, text_at
from kubeplatform.families.argocd.syntax.keys import from_base64
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.duration import parse_duration
from kubeplatform.model.errors import Denied, PlatformError
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Link, Subject
from kubeplatform.model.part import Part
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig

TOKEN = Rule("argocd-token", "error", "A project token names no role of its project, or no lifetime.")

KEY_PATIENCE = 10.0
"""Seconds for an Argo CD that is being installed to write its signing key."""


def _check(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    with where_known(inventory):
        if "expiresIn" in spec and (parse_duration(str(spec["expiresIn"])) or 0) < 1:
            yield TOKEN.at(("spec", "expiresIn"), "it is no lifetime; write it as 90m or 720h (a day is 24h)")
    host = _host(subject.manifest)
    project = inventory.find(host.api_version, host.kind, host.name, host.namespace)
    roles = [text_at(role, "name") for role in items_at(project, "spec", "roles")]
    if project is not None and spec["role"] not in roles:
        message = f"project {host.name} has no role {spec['role']} (it has {listing(roles)}); add it there"
        yield TOKEN.at(("spec", "role"), message)


def _needs(subject: Subject) -> Iterator[Link]:
    with suppress(NotKnownYet):
        yield links.project_link(str(text_at(subject.manifest, "spec", "project")))


def _host(declaration: Manifest) -> Ref:
    namespace = declaration["metadata"]["namespace"]
    return Ref(names.API_VERSION, "AppProject", declaration["spec"]["project"], namespace)


def _entries(declaration: Manifest) -> Mapping[str, Any]:
    spec = declaration["spec"]
    key = f"{spec['role']}/{spec['name']}"
    return {key: _lifetime(int(parse_duration(spec.get("expiresIn", "0")) or 0))}


def _lifetime(seconds: int) -> Mapping[str, str]:
    return {"expiresIn": f"{seconds}s" if seconds else "never"}


def _role(project: Manifest, key: str) -> Manifest | None:
    return next(
        (it for it in dig(project, "spec", "roles") or () if it["name"] == key.partition("/")[0]), None
    )


def _records(project: Manifest, key: str) -> list[Manifest]:
    """Verification reads only these, the ones in the status."""
    return dig(project, "status", "jwtTokensByRole", key.partition("/")[0], "items") or []


def _is_entry(record: Manifest, key: str) -> bool:
    return (
        re.fullmatch(rf"{re.escape(key.partition('/')[2])}-[0-9a-f]{{32}}", record.get("id", "")) is not None
    )


def _record(project: Manifest, key: str) -> Manifest | None:
    return next((record for record in _records(project, key) if _is_entry(record, key)), None)


def _read(project: Manifest, key: str) -> Mapping[str, str] | None:
    record = _record(project, key)
    if record is None or _role(project, key) is None or 0 < record.get("exp", 0) <= time.time():
        return None
    return _lifetime(record["exp"] - record["iat"] if record.get("exp") else 0)


def _write(project: Manifest, key: str, value: Mapping[str, str] | None) -> Manifest:
    project, role_name = deepcopy(project), key.partition("/")[0]
    role = _role(project, key)
    if role is None and value is not None:
        raise PlatformError(f"{Ref.of(project)} has no role {role_name}; add it to the project first")
    in_spec, in_status = (role or {}).pop("jwtTokens", []), _records(project, key)
    minted = [] if value is None else [_new_record(key, value["expiresIn"], [*in_spec, *in_status])]
    # Argo CD sets both lists to their union, so a record left in either would come back.
    in_spec, in_status = (
        minted + [it for it in old if not _is_entry(it, key)] for old in (in_spec, in_status)
    )
    if role is not None and in_spec:
        role["jwtTokens"] = in_spec
    if in_status or _records(project, key):
        project.setdefault("status", {}).setdefault("jwtTokensByRole", {})[role_name] = {"items": in_status}
    return project


def _new_record(key: str, lifetime: str, others: list[Manifest]) -> Manifest:
    # Argo CD accepts any token issued in the same second as a record, so each needs its own second.
    taken = {record["iat"] for record in others}
    while (now := int(time.time())) in taken:
        time.sleep(0.1)
    expiry = {} if lifetime == "never" else {"exp": now + int(lifetime.removesuffix("s"))}
    return {"iat": now, **expiry, "id": f"{key.partition('/')[2]}-{uuid4().hex}"}


def _outputs(project: Manifest, key: str, cluster: Cluster, stored: Mapping[str, Any]) -> Mapping[str, Any]:
    record, host = _record(project, key), Ref.of(project)
    if record is None:
        return stored
    claims = {
        "iss": "argocd",
        "sub": f"proj:{host.name}:{key.partition('/')[0]}",
        **({"exp": record["exp"]} if record.get("exp") else {}),
        "nbf": record["iat"],
        "iat": record["iat"],
        "jti": record["id"],
    }
    parts = ({"alg": "HS256", "typ": "JWT"}, claims)
    signed = ".".join(_base64(json.dumps(part, separators=(",", ":")).encode()) for part in parts)
    secret = Ref("v1", "Secret", names.SERVER_SECRET, host.namespace)
    try:
        signing_key = _signing_key(cluster, secret)
    except Denied:
        # A refresh should not need the right to read a key that can sign for any user.
        if stored.get("token", "").startswith(f"{signed}."):
            return stored
        raise
    if not signing_key:
        raise PlatformError(
            f"{secret} has no server.secretkey to sign with; Argo CD's server writes it when it first starts"
        )
    return {"token": f"{signed}.{_base64(hmac.digest(signing_key, signed.encode(), 'sha256'))}"}


def _signing_key(cluster: Cluster, secret: Ref) -> bytes | None:
    deadline = time.monotonic() + KEY_PATIENCE
    while True:
        key = from_base64(text_at(cluster.get(secret), "data", "server.secretkey"))
        if key or time.monotonic() > deadline:
            return key
        time.sleep(0.25)


def _base64(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


PROJECT_TOKEN = Part(
    kind=part_kind(ProjectToken, _check, needs=_needs),
    host=_host,
    entries=_entries,
    read=_read,
    write=_write,
    secret_outputs=_outputs,
    missing_host="Check `project` and `namespace`, or declare the project.",
)
