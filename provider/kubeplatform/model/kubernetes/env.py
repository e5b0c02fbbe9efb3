"""A container's environment variables."""

from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes.meta import SecretKeySelector
from kubeplatform.model.kubernetes.resources import Quantity


class ConfigMapKeySelector(Model):
    kubernetes_input = "core.v1.ConfigMapKeySelectorArgs"

    name: str | None = None
    key: str
    optional: bool | None = None


class ObjectFieldSelector(Model):
    kubernetes_input = "core.v1.ObjectFieldSelectorArgs"

    field_path: str
    api_version: str | None = None


class ResourceFieldSelector(Model):
    kubernetes_input = "core.v1.ResourceFieldSelectorArgs"

    resource: str
    container_name: str | None = None
    divisor: Quantity | None = None


class EnvVarSource(Model):
    kubernetes_input = "core.v1.EnvVarSourceArgs"

    config_map_key_ref: ConfigMapKeySelector | None = None
    secret_key_ref: SecretKeySelector | None = None
    field_ref: ObjectFieldSelector | None = None
    resource_field_ref: ResourceFieldSelector | None = None


class EnvVar(Model):
    kubernetes_input = "core.v1.EnvVarArgs"

    name: str
    value: str | None = None
    value_from: EnvVarSource | None = None
