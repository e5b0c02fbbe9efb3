"""Virtual clusters and spaces: their templates and their instances."""

from typing import Annotated, Literal

from kubeplatform.families.vcluster.models.apps import AppReference, Chart, ChartLogin, Parameter
from kubeplatform.families.vcluster.models.common import (
    ClusterNamespace,
    Described,
    MetadataTemplate,
    Named,
    Switch,
    TemplateMetadata,
)
from kubeplatform.model.base import Model, Secret, Since, YamlText


class InstanceAccessRule(Model):
    users: list[str] | None = None
    teams: list[str] | None = None
    cluster_role: str | None = None


class InstanceAccess(Model):
    """Which role each user has inside the instance."""

    default_cluster_role: str | None = None
    """For those whom no rule matches."""
    rules: list[InstanceAccessRule] | None = None


class TemplateChart(Chart):
    release_name: str | None = None
    release_namespace: str | None = None
    values: Annotated[str | None, YamlText()] = None
    wait: bool | None = None
    timeout: str | None = None


class Contents(Model):
    """What is put into a namespace or a virtual cluster."""

    metadata: TemplateMetadata | None = None
    apps: list[AppReference] | None = None
    charts: list[TemplateChart] | None = None
    objects: Annotated[str | None, YamlText()] = None


class SpaceDefinition(Contents):
    instance_template: MetadataTemplate | None = None
    """Labels and annotations for the instance itself."""
    access: InstanceAccess | None = None


class VirtualClusterChart(ChartLogin):
    name: str | None = None
    repo: str | None = None
    insecure_skip_tls_verify: bool | None = None


class VirtualClusterRelease(Model):
    chart: VirtualClusterChart | None = None
    values: Annotated[str | None, YamlText()] = None
    """The `vcluster.yaml`."""


class AccessPoint(Model):
    ingress: Switch | None = None
    """Reach the virtual cluster directly, not through the platform's proxy."""


class VirtualClusterDefinition(SpaceDefinition):
    helm_release: VirtualClusterRelease | None = None
    space_template: Contents | None = None
    """For the namespace that the virtual cluster runs in."""
    access_point: AccessPoint | None = None
    pro: Switch | None = None
    forward_token: bool | None = None
    forward_token_mode: Annotated[Literal["Off", "TokenReview", "Passthrough"] | None, Since("4.11")] = None


class SpaceTemplateVersion(Model):
    version: str | None = None
    template: SpaceDefinition | None = None
    parameters: list[Parameter] | None = None


class SpaceTemplateSpec(Described):
    template: SpaceDefinition | None = None
    parameters: list[Parameter] | None = None
    versions: list[SpaceTemplateVersion] | None = None
    """Each is complete in itself. If there are any, instances use them and not `template`."""


class SpaceTemplate(Model):
    spec: SpaceTemplateSpec | None = None


class VirtualClusterTemplateVersion(Model):
    version: str | None = None
    template: VirtualClusterDefinition | None = None
    parameters: list[Parameter] | None = None


class VirtualClusterTemplateSpec(Described):
    template: VirtualClusterDefinition | None = None
    parameters: list[Parameter] | None = None
    versions: list[VirtualClusterTemplateVersion] | None = None
    """Each is complete in itself. If there are any, instances use them and not `template`."""
    space_template_ref: Named | None = None


class VirtualClusterTemplate(Model):
    spec: VirtualClusterTemplateSpec | None = None


class TemplateRef(Model):
    name: str | None = None
    version: str | None = None
    """Three parts, each a number or `x`. The highest match is used; left out, the highest of all."""
    sync_once: bool | None = None
    """Take up edits to an unversioned template. The platform resets it once it has."""


class InstanceSpec(Described):
    template_ref: TemplateRef | None = None
    parameters: Annotated[str | None, YamlText(), Secret()] = None
    """Values for the template's parameters. Kept secret, since any of them may be a password."""
    extra_access_rules: list[InstanceAccessRule] | None = None


class SpaceInstanceSpec(InstanceSpec):
    template: SpaceDefinition | None = None
    """In place of `template_ref`."""
    cluster_ref: ClusterNamespace | None = None
    """The platform fills in what is left out. Changing it replaces the instance."""


class SpaceInstance(Model):
    spec: SpaceInstanceSpec | None = None


class VirtualClusterLocation(ClusterNamespace):
    virtual_cluster: str | None = None


class VirtualClusterInstanceSpec(InstanceSpec):
    template: VirtualClusterDefinition | None = None
    """In place of `template_ref`."""
    cluster_ref: VirtualClusterLocation | None = None
    """The platform fills in what is left out. Changing it replaces the instance."""
    network_peer: bool | None = None
    external: bool | None = None
    """Something other than the platform deploys it."""
    standalone: bool | None = None


class VirtualClusterInstance(Model):
    spec: VirtualClusterInstanceSpec | None = None
