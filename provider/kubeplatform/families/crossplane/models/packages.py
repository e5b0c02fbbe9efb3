"""Packages: Functions, Providers and Configurations."""

from kubeplatform.model.base import Model


class PullSecret(Model):
    name: str | None = None


class RuntimeConfigRef(Model):
    name: str
    api_version: str | None = None
    kind: str | None = None


class PackageSpec(Model):
    package: str
    """An OCI reference, with its registry's host and a tag or digest."""
    package_pull_policy: str | None = None
    """`IfNotPresent` unless given; or `Always`, or `Never`."""
    package_pull_secrets: list[PullSecret] | None = None
    """Secrets in Crossplane's own namespace."""
    revision_activation_policy: str | None = None
    """`Automatic` unless given; or `Manual`."""
    revision_history_limit: int | None = None
    ignore_crossplane_constraints: bool | None = None
    skip_dependency_resolution: bool | None = None
    common_labels: dict[str, str] | None = None
    common_annotations: dict[str, str] | None = None


class RuntimePackageSpec(PackageSpec):
    """A package that runs as a Deployment."""

    runtime_config_ref: RuntimeConfigRef | None = None


class Function(Model):
    spec: RuntimePackageSpec


class Provider(Model):
    spec: RuntimePackageSpec


class Configuration(Model):
    spec: PackageSpec
