"""The structured values inside Argo CD's Secrets and ConfigMaps."""

from typing import Annotated, Any

from pydantic import Field

from kubeplatform.model.base import Model, Secret


class TlsClientConfig(Model):
    insecure: bool | None = None
    """Do not verify the cluster's certificate."""
    server_name: str | None = None
    ca_data: str | None = None
    """PEM text, or its base64 as a kubeconfig holds it. So are the next two."""
    cert_data: str | None = None
    key_data: Annotated[str | None, Secret()] = None


class AwsAuthConfig(Model):
    cluster_name: str | None = None
    role_arn: str | None = Field(None, alias="roleARN")
    profile: str | None = None


class ExecProviderConfig(Model):
    command: str | None = None
    """A program in Argo CD's own image."""
    args: list[str] | None = None
    env: dict[str, str] | None = None
    api_version: str | None = None
    install_hint: str | None = None
    provide_cluster_info: bool | None = None
    """Tell the program which cluster it is for, in `KUBERNETES_EXEC_INFO`."""
    config: Annotated[Any, Secret()] = None
    """Passed to the program with that information."""


class ClusterConfig(Model):
    username: str | None = None
    password: Annotated[str | None, Secret()] = None
    bearer_token: Annotated[str | None, Secret()] = None
    tls_client_config: TlsClientConfig | None = None
    aws_auth_config: AwsAuthConfig | None = None
    exec_provider_config: ExecProviderConfig | None = None
    proxy_url: str | None = None
    disable_compression: bool | None = None


class OverrideIgnoreDiff(Model):
    json_pointers: list[str] | None = None
    jq_path_expressions: list[str] | None = None
    managed_fields_managers: list[str] | None = None


class KnownTypeField(Model):
    field: str
    type: str
    """Such as `core/v1/PodSpec` or `core/Quantity`."""


class ResourceActionDefinition(Model):
    name: str
    action_lua: str = Field(alias="action.lua")


class ResourceActions(Model):
    discovery_lua: str | None = Field(None, alias="discovery.lua")
    definitions: list[ResourceActionDefinition] | None = None
    merge_builtin_actions: bool | None = None
