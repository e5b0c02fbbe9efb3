"""Reading the Secrets in which Argo CD keeps its clusters and repositories."""

import binascii
from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from kubeplatform.families.argocd.names import SECRET_TYPE_LABEL
from kubeplatform.families.argocd.syntax import urls
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig

REPOSITORY_FLAGS = (
    "enableLfs",
    "enableOCI",
    "forceHttpBasicAuth",
    "insecure",
    "insecureIgnoreHostKey",
    "insecureOCIForceHttp",
    "useAzureWorkloadIdentity",
    "webhookManifestCacheWarmDisabled",
)
REPOSITORY_NUMBERS = ("depth", "githubAppID", "githubAppInstallationID")
_ADDRESSES = ("url", "server", "proxy", "githubAppEnterpriseBaseUrl", "azureActiveDirectoryEndpoint")
_HARMLESS = frozenset(
    ("name", "project", "type", "noProxy", "namespaces", "clusterResources", "shard")
).union(REPOSITORY_FLAGS, REPOSITORY_NUMBERS, _ADDRESSES)


def secret_type(secret: Manifest) -> Any:
    return dig(secret, "metadata", "labels", SECRET_TYPE_LABEL)


def key_path(secret: Manifest, key: str) -> Path:
    """Where a key is, or would be."""
    encoded = dig(secret, "stringData", key) is None and dig(secret, "data", key) is not None
    return ("data" if encoded else "stringData", key)


def has_key(secret: Manifest, key: str) -> bool:
    return dig(secret, *key_path(secret, key)) is not None


def value_of(secret: Manifest, key: str) -> str:
    """A key's text: empty if absent or unreadable, and perhaps UNKNOWN."""
    path = key_path(secret, key)
    value: str = dig(secret, *path)
    if value is UNKNOWN:
        return value
    if not isinstance(value, str):
        return ""
    try:
        return b64decode(value).decode(errors="replace") if path[0] == "data" else value
    except (binascii.Error, ValueError):
        return ""


def hidden_paths(secret: Manifest) -> Iterator[Path]:
    """Every key but those known to be harmless, so that a new kind of credential stays hidden."""
    for section in ("data", "stringData"):
        keys = secret.get(section)
        if not isinstance(keys, dict):
            if keys is not None:
                yield (section,)
            continue
        for key in keys:
            value = value_of({section: keys}, key) if key in _ADDRESSES else ""
            if key not in _HARMLESS or (value is not UNKNOWN and urls.has_password(value)):
                yield (section, key)
