"""A project: who is in it, what they may use, and its integrations."""

from typing import Annotated

from pydantic import Field

from kubeplatform.families.vcluster.models.common import Described, MetadataTemplate, Named
from kubeplatform.model.base import Model, Secret, Since
from kubeplatform.model.kubernetes.meta import SecretKeySelector


class ProjectMember(Model):
    kind: str | None = None
    """`User` or `Team`."""
    group: str | None = None
    """`storage.loft.sh`."""
    name: str | None = None
    cluster_role: str
    """Such as `loft-management-project-admin` or `loft-management-project-user`."""


class AllowedTemplate(Model):
    kind: str | None = None
    """`VirtualClusterTemplate` or `SpaceTemplate`."""
    group: str | None = None
    """`storage.loft.sh`."""
    name: str | None = None
    """A name, or `*`."""
    is_default: bool | None = None
    """Only preselects it in the UI."""


class Quotas(Model):
    project: dict[str, str] | None = None
    user: dict[str, str] | None = None
    """Applies to each user and each team alike."""


class RequireTemplate(Model):
    disabled: bool | None = None
    """Lets all members create instances without a template, as admins may."""


class RequirePreset(Model):
    disabled: bool | None = None
    """Despite its name, true turns the requirement on."""


class NamespacePattern(Model):
    """Go templates for the namespaces that instances run in."""

    space: str | None = None
    virtual_cluster: str | None = None


class ArgoSso(Model):
    enabled: bool | None = None
    host: str | None = None
    assigned_roles: list[str] | None = None


class ArgoPolicyRule(Model):
    action: str | None = None
    application: str | None = None
    kind: Annotated[str | None, Since("4.9")] = None
    permission: bool | None = None
    """True allows. False, or leaving it out, denies."""


class ArgoRole(Model):
    name: str | None = None
    description: str | None = None
    groups: list[str] | None = None
    rules: list[ArgoPolicyRule] | None = None


class ArgoProjectMetadata(Model):
    description: str | None = None
    extra_labels: dict[str, str] | None = None
    extra_annotations: dict[str, str] | None = None


class ArgoGroupKind(Model):
    group: str
    kind: str


class ArgoClusterResource(ArgoGroupKind):
    name: str | None = None


class ArgoDestination(Model):
    name: str | None = None
    server: str | None = None
    namespace: str | None = None


class ArgoProject(Model):
    """An AppProject that the platform makes for this project."""

    enabled: bool | None = None
    metadata: ArgoProjectMetadata | None = None
    source_repos: list[str] | None = None
    """Every repository, if left out."""
    roles: list[ArgoRole] | None = None
    """In place of the default roles."""
    destinations: Annotated[list[ArgoDestination] | None, Since("4.9")] = None
    source_namespaces: Annotated[list[str] | None, Since("4.9")] = None
    cluster_resource_whitelist: Annotated[list[ArgoClusterResource] | None, Since("4.9")] = None
    cluster_resource_blacklist: Annotated[list[ArgoClusterResource] | None, Since("4.9")] = None
    namespace_resource_whitelist: Annotated[list[ArgoGroupKind] | None, Since("4.9")] = None
    namespace_resource_blacklist: Annotated[list[ArgoGroupKind] | None, Since("4.9")] = None


class ArgoIntegration(Model):
    enabled: bool | None = None
    """Registers the virtual clusters that are labelled `loft.sh/import-argocd: "true"`."""
    cluster: str | None = None
    """Where Argo CD runs: `loft-cluster` if left out."""
    virtual_cluster_instance: str | None = None
    """Where Argo CD runs, in place of `cluster`."""
    namespace: str | None = None
    sso: ArgoSso | None = None
    project: ArgoProject | None = None


class VaultAuth(Model):
    token: Annotated[str | None, Secret()] = None
    token_secret_ref: SecretKeySelector | None = None


class VaultIntegration(Model):
    enabled: bool | None = None
    address: str | None = None
    namespace: str | None = None
    auth: VaultAuth | None = None
    skip_tls_verify: bool | None = Field(None, alias="skipTLSVerify")
    sync_interval: str | None = None


class RancherProject(Model):
    cluster: str | None = None
    project: str | None = None


class RancherImport(Model):
    role_mapping: dict[str, str] | None = None


class RancherMembers(RancherImport):
    enabled: bool | None = None


class RancherIntegration(Model):
    enabled: bool | None = None
    project_ref: RancherProject | None = None
    import_virtual_clusters: RancherImport | None = None
    sync_members: RancherMembers | None = None


class ProjectSpec(Described):
    members: list[ProjectMember] | None = None
    quotas: Quotas | None = None
    allowed_clusters: list[Named] | None = None
    """Names, or `*`."""
    allowed_runners: list[Named] | None = None
    allowed_templates: list[AllowedTemplate] | None = None
    allowed_node_types: Annotated[list[Named] | None, Since("4.10")] = None
    """Names, or `PROVIDER.*`. Left out, it allows all; an empty list allows none."""
    allowed_node_profiles: Annotated[list[Named] | None, Since("4.11")] = None
    default_node_profile: Annotated[str | None, Since("4.11")] = None
    require_template: RequireTemplate | None = None
    require_preset: RequirePreset | None = None
    namespace_pattern: NamespacePattern | None = None
    namespace_template: Annotated[MetadataTemplate | None, Since("4.8")] = None
    """Labels and annotations for the project's own namespace."""
    argo_cd: ArgoIntegration | None = Field(None, alias="argoCD")
    vault: VaultIntegration | None = None
    rancher: RancherIntegration | None = None
    """Gone from platform v4.9 on."""


class Project(Model):
    spec: ProjectSpec | None = None
