"""Reading the Secrets in which Argo CD keeps its clusters and repositories."""

from collections.abc import Iterator
from typing import Any

from kubeplatform.families.argocd.names import SECRET_TYPE_LABEL
from kubeplatform.families.argocd.specs import text_at
from kubeplatform.families.argocd.syntax import keys, urls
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
_SHORTEST_TOKEN = 20
_ADDRESSES = ("url", "server", "proxy", "githubAppEnterpriseBaseUrl", "azureActiveDirectoryEndpoint")
_HARMLESS = frozenset(
    ("name", "project", "type", "noProxy", "namespaces", "clusterResources", "shard")
).union(REPOSITORY_FLAGS, REPOSITORY_NUMBERS, _ADDRESSES)
_CLUSTER_KEYS = ("server", "name", "config", "project", "namespaces", "clusterResources", "shard")
_REPOSITORY_TEXTS = (
    *("url", "type", "name", "project", "proxy", "noProxy", "username", "password", "bearerToken"),
    *("sshPrivateKey", "tlsClientCertData", "tlsClientCertKey", "gcpServiceAccountKey"),
    *("githubAppPrivateKey", "githubAppEnterpriseBaseUrl", "azureActiveDirectoryEndpoint"),
)


def _keys_read(secret_type: str) -> tuple[str, ...]:
    if secret_type == "cluster":
        return _CLUSTER_KEYS
    return (*_REPOSITORY_TEXTS, *REPOSITORY_FLAGS, *REPOSITORY_NUMBERS, *azure_principal_keys(secret_type))


def azure_principal_keys(secret_type: str) -> tuple[str, ...]:
    """The secret, and then two IDs, which Argo CD 3.5 spells differently in the two types of Secret."""
    suffix = "ID" if secret_type == "repo-creds" else "Id"
    return tuple(
        f"azureServicePrincipal{it}" for it in ("ClientSecret", f"Client{suffix}", f"Tenant{suffix}")
    )


def secret_key(name: str, secret_type: str) -> str:
    """The key that Argo CD reads, from any case or snake_case of it. Another name stays as it is."""
    letters = name.replace("_", "").lower()
    return next((key for key in _keys_read(secret_type) if key.lower() == letters), name)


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
    value = text_at(secret, *path)
    if value is UNKNOWN or path[0] != "data":
        return value
    return (keys.from_base64(value) or b"").decode(errors="replace")


def hidden_paths(secret: Manifest) -> Iterator[Path]:
    """Every key but those known to be harmless, so that a new kind of credential stays hidden."""
    yield ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
    for section in ("data", "stringData"):
        values = secret.get(section)
        if not isinstance(values, dict):
            if values is not None:
                yield (section,)
            continue
        yield from (
            (section, key) for key in values if not _is_harmless(key, value_of({section: values}, key))
        )


def _is_harmless(key: str, value: str) -> bool:
    if key == "username":
        # A token may stand as the user name. Hiding `git` or `argocd` would blank it in every message.
        return value is not UNKNOWN and len(value) < _SHORTEST_TOKEN
    return key in _HARMLESS and not (key in _ADDRESSES and value is not UNKNOWN and urls.has_password(value))
