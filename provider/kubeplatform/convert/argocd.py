"""The arguments of `argocd.Cluster`, `Repository` and `RepoCreds`, read back from their Secrets."""

import json
from base64 import b64decode
from collections.abc import Collection
from typing import Any

from kubeplatform.checks.schema import typed_fields
from kubeplatform.convert.secrets import hide, telltale_paths
from kubeplatform.convert.spelling import Inexact, snake_cased
from kubeplatform.families.argocd import stored
from kubeplatform.families.argocd.encoding import cluster_config_text, secret_text
from kubeplatform.families.argocd.models.settings import ClusterConfig
from kubeplatform.families.argocd.names import SECRET_TYPE_LABEL
from kubeplatform.model.authored import content
from kubeplatform.model.base import Secret
from kubeplatform.model.values import Manifest, Path, dig

_CREDENTIALS = (
    *("url", "type", "proxy", "no_proxy", "enable_oci", "insecure_oci_force_http"),
    *("username", "password", "bearer_token", "force_http_basic_auth", "ssh_private_key"),
    *("tls_client_cert_data", "tls_client_cert_key", "gcp_service_account_key"),
    *("github_app_id", "github_app_installation_id", "github_app_private_key"),
    *("github_app_enterprise_base_url", "use_azure_workload_identity", "azure_active_directory_endpoint"),
    *(f"azure_service_principal_{part}" for part in ("client_id", "client_secret", "tenant_id")),
)
ARGUMENTS = {
    "repo-creds": _CREDENTIALS,
    "repository": (
        *_CREDENTIALS,
        *("name", "project", "insecure", "insecure_ignore_host_key", "enable_lfs", "depth"),
        "webhook_manifest_cache_warm_disabled",
    ),
    "cluster": ("server", "name", "project", "namespaces", "cluster_resources", "shard"),
}
_NEEDED = {"repo-creds": {"url"}, "repository": {"url"}, "cluster": {"server", "name", "config"}}
# A credential plugin often gets its token through these.
_ALSO_SECRET: tuple[Path, ...] = (
    ("username",),
    ("execProviderConfig", "args"),
    ("execProviderConfig", "env"),
)


def secret_arguments(secret: Manifest, hidden: Collection[Path]) -> tuple[Manifest, dict[str, Any]]:
    """The metadata and the other arguments. Raises `Inexact` for a Secret that they cannot express."""
    secret_type, metadata = stored.secret_type(secret), secret["metadata"]
    if content(secret).keys() - {"data", "stringData", "type"} or secret.get("type", "Opaque") != "Opaque":
        raise Inexact
    texts = _texts(secret)
    # Given no namespace, these resources choose Argo CD's usual one, and not the connection's.
    if "namespace" not in metadata or _NEEDED[secret_type] - texts.keys():
        raise Inexact

    names = {stored.secret_key(name, secret_type): name for name in ARGUMENTS[secret_type]}
    arguments: dict[str, Any] = {}
    for key, text in texts.items():
        path = stored.key_path(secret, key)
        if key == "config" and secret_type == "cluster":
            arguments |= _cluster_config(text)
        elif key not in names:
            raise Inexact
        elif path in hidden:
            arguments[names[key]] = hide({key: text}, [(key,)], " (decoded)" * (path[0] == "data"))[key]
        else:
            arguments[names[key]] = _typed(key, text)
    labels = {key: value for key, value in metadata["labels"].items() if key != SECRET_TYPE_LABEL}
    return {key: value for key, value in {**metadata, "labels": labels}.items() if value}, arguments


def _texts(secret: Manifest) -> dict[str, str]:
    try:
        data = {key: b64decode(text, validate=True).decode() for key, text in secret.get("data", {}).items()}
        texts: dict[str, str] = data | secret.get("stringData", {})
    except (AttributeError, TypeError, ValueError) as error:
        raise Inexact from error
    if not all(isinstance(text, str) for text in texts.values()):
        raise Inexact
    return texts


def _typed(key: str, text: str) -> Any:
    value: Any = text
    if key in (*stored.REPOSITORY_FLAGS, "clusterResources"):
        value = text == "true"
    elif key in (*stored.REPOSITORY_NUMBERS, "shard"):
        value = int(text) if text.isdecimal() and len(text) < 16 else None
    elif key == "namespaces":
        value = text.split(",")
    if secret_text(value) != text:
        raise Inexact
    return value


def _cluster_config(text: str) -> dict[str, Any]:
    try:
        config = json.loads(text)
        ClusterConfig.model_validate(config, strict=True)
    except (ValueError, RecursionError) as error:
        raise Inexact from error
    fields = list(typed_fields(ClusterConfig, config))
    if any(field is None for _, _, field in fields) or json.loads(cluster_config_text(config)) != config:
        raise Inexact
    marked = [path for path, _, field in fields if field and field.marker(Secret)]
    paths = [path for path in (*marked, *_ALSO_SECRET, *telltale_paths(config)) if dig(config, *path)]
    arguments: dict[str, Any] = snake_cased(ClusterConfig, hide(config, paths, " in the JSON of config"))
    return arguments
