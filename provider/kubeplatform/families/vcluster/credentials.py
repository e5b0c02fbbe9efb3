"""The secrets in an object, and those that the platform hands out for it.

What was handed out is kept: the platform may never show it again, or may mint another each time.
"""

import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from kubeplatform.families.vcluster.names import MANAGEMENT
from kubeplatform.families.vcluster.walk import each
from kubeplatform.model.changes import ABSENT, field_changes
from kubeplatform.model.errors import ApiError
from kubeplatform.model.kind import Observation, Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, Path, dig

KUBECONFIG_DAYS = 365
KEY_MISSING = "keyMissing"
REFUSAL = "refusal"
"""Why a credential was not given. It is kept, so that only a program that uses the output fails."""
_DAY = 24 * 60 * 60


def password_defaults(manifest: Manifest) -> Iterator[Path]:
    for pattern in ("spec.parameters.*", "spec.versions.*.parameters.*"):
        for path, parameter in each(manifest, pattern):
            kind = dig(parameter, "type")
            if isinstance(kind, str) and kind == "password" and "defaultValue" in parameter:
                yield (*path, "defaultValue")


def note_missing_key(seen: Observation) -> Mapping[str, Any]:
    """The reply to a creation is where the platform shows the key, perhaps for the only time."""
    return {KEY_MISSING: True} if seen.before is None and not dig(seen.live, "spec", "key") else {}


def removed_fields(old: Subject, new: Subject) -> Iterator[Path]:
    """A key is created with POST, and apply never removes a field that came that way."""
    for change in field_changes(old.manifest.get("spec") or {}, new.manifest.get("spec") or {}, ("spec",)):
        if change.new is ABSENT and not any(isinstance(part, int) for part in change.path):
            yield change.path


def access_key(seen: Observation, stored: Mapping[str, Any]) -> Mapping[str, Any]:
    key = stored.get("key") or dig(seen.live, "spec", "key")
    return {"key": key} if key else {}


def agent_credentials(seen: Observation, stored: Mapping[str, Any]) -> Mapping[str, Any]:
    if not dig(seen.live, "spec", "networkPeer"):
        return {}
    if "agentValues" in stored:
        return stored
    try:
        reply = seen.cluster.request("GET", _subresource(seen, "clusters", "accesskey"))
    except ApiError as error:
        return {REFUSAL: str(error)}
    values = {
        "agentOnly": True,
        "url": reply.get("loftHost"),
        "token": reply.get("accessKey"),
        "additionalCA": reply.get("caCert"),
        "insecureSkipVerify": reply.get("insecure"),
    }
    return (
        {"agentValues": {name: value for name, value in values.items() if value}} if values["token"] else {}
    )


def kubeconfig(seen: Observation, stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """Renewed by the first update or refresh in the second half of its life."""
    lifetime = int(seen.options.get("kubeconfigDays", KUBECONFIG_DAYS)) * _DAY
    if not lifetime:
        return {}
    fresh = stored.get("lifetime") == lifetime and time.time() < stored["issued"] + lifetime / 2
    if fresh or dig(seen.live, "status", "phase") not in ("Ready", "Sleeping"):
        return stored
    path = _subresource(seen, "virtualclusterinstances", "kubeconfig")
    request = {
        "apiVersion": MANAGEMENT,
        "kind": "VirtualClusterInstanceKubeConfig",
        "spec": {"certificateTTL": lifetime},
    }
    try:
        text = dig(seen.cluster.request("POST", path, request), "status", "kubeConfig")
    except ApiError as error:
        return stored if "kubeconfig" in stored else {REFUSAL: str(error)}
    return {"kubeconfig": text, "issued": int(time.time()), "lifetime": lifetime} if text else stored


def _subresource(seen: Observation, plural: str, name: str) -> str:
    ref = Ref.of(seen.live)
    scope = f"/namespaces/{quote(ref.namespace, safe='')}" if ref.namespace else ""
    return f"/apis/{MANAGEMENT}{scope}/{plural}/{quote(ref.name, safe='')}/{name}"
