"""The arguments of the resources that own a part of one of Argo CD's objects."""

from typing import Literal

from kubeplatform.families.argocd.models.settings import KnownTypeField, OverrideIgnoreDiff, ResourceActions
from kubeplatform.model.base import Model


class RepositoryCertificateSpec(Model):
    server_name: str
    cert_type: Literal["https", "ssh"]
    cert_data: str


class RepositoryCertificate(Model):
    spec: RepositoryCertificateSpec


class GpgKeySpec(Model):
    key_data: str


class GpgKey(Model):
    spec: GpgKeySpec


class ResourceOverrideSpec(Model):
    kind: str
    group: str | None = None
    health_lua: str | None = None
    use_open_libs: bool | None = None
    actions: ResourceActions | None = None
    ignore_differences: OverrideIgnoreDiff | None = None
    ignore_resource_updates: OverrideIgnoreDiff | None = None
    known_type_fields: list[KnownTypeField] | None = None


class ResourceOverride(Model):
    spec: ResourceOverrideSpec


class KustomizeOptionsSpec(Model):
    version: str | None = None
    build_options: str | None = None
    binary_path: str | None = None


class KustomizeOptions(Model):
    spec: KustomizeOptionsSpec


class ProjectTokenSpec(Model):
    project: str
    role: str
    name: str
    expires_in: str | None = None


class ProjectToken(Model):
    spec: ProjectTokenSpec
