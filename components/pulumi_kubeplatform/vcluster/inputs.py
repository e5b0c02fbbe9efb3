# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""Typed inputs for the resources of `pulumi_kubeplatform.vcluster`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Required, TypedDict

if TYPE_CHECKING:
    from pulumi import Input, Output

    from pulumi_kubeplatform import inputs as embedded
    from pulumi_kubeplatform.inputs import Later


class NodeProviderArgs(TypedDict, total=False):
    spec: Required[NodeProviderSpecArgs | Later[Any]]


class NodeProviderSpecArgs(TypedDict, total=False):
    """Give exactly one of `bcm`, `kube_virt`, `terraform`, `cluster_api` and `metal3`."""

    display_name: Input[str | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """Shared by all of its node types."""
    bcm: BcmProviderArgs | Later[Any] | None
    kube_virt: KubeVirtProviderArgs | Later[Any] | None
    terraform: TerraformProviderArgs | Later[Any] | None
    cluster_api: ClusterApiProviderArgs | Later[Any] | None
    metal3: Metal3ProviderArgs | Later[Any] | None
    """Since 4.8."""


class BcmProviderArgs(TypedDict, total=False):
    """Bare metal under NVIDIA Base Command Manager."""

    endpoint: Required[Input[str]]
    secret_ref: Required[Input[BcmCredentialsArgs]]
    node_types: Sequence[BcmNodeTypeArgs | Later[Any]] | Later[Sequence[Any] | None] | None


class BcmCredentialsArgs(TypedDict, total=False):
    name: Required[Input[str]]
    namespace: Required[Input[str]]


class BcmNodeTypeArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""
    name: Required[Input[str]]
    metadata: Input[TemplateMetadataArgs | None]
    nodes: Input[Sequence[Input[str]] | None]
    node_groups: Input[Sequence[Input[str]] | None]


class NodeOverheadArgs(TypedDict, total=False):
    kube_reserved: Input[Mapping[str, Input[int | str]] | None]
    """What the kubelet and the system keep for themselves."""


class TemplateMetadataArgs(TypedDict, total=False):
    labels: Input[Mapping[str, Input[str]] | None]
    annotations: Input[Mapping[str, Input[str]] | None]


class KubeVirtProviderArgs(TypedDict, total=False):
    cluster_ref: Input[ProviderClusterArgs | None]
    deploy: KubeVirtDeploymentArgs | Later[Any] | None
    """Since 4.8."""
    virtual_machine_template: Input[Mapping[str, Any] | None]
    node_types: Sequence[KubeVirtNodeTypeArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """Required, unless a NodePool supplies it."""


class ProviderClusterArgs(TypedDict, total=False):
    """Where the provider's objects are made."""

    cluster: Required[Input[str]]
    namespace: Input[str | None]


class KubeVirtDeploymentArgs(TypedDict, total=False):
    kubevirt: Input[ChartAddonArgs | None]


class ChartAddonArgs(TypedDict, total=False):
    enabled: Required[Input[bool]]
    helm_values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    chart: Input[str | None]
    chart_repo: Input[str | None]
    version: Input[str | None]


class KubeVirtNodeTypeArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""
    name: Required[Input[str]]
    metadata: Input[TemplateMetadataArgs | None]
    max_capacity: Input[int | None]
    """How many such nodes there may be. Left out, there is no limit."""
    virtual_machine_template: Input[Mapping[str, Any] | None]
    """Used in place of the provider's."""
    merge_virtual_machine_template: Input[Mapping[str, Any] | None]
    """Laid over the provider's."""


class TerraformProviderArgs(TypedDict, total=False):
    node_template: TerraformTemplateArgs | Later[Any] | None
    node_environment_template: TerraformEnvironmentTemplateArgs | Later[Any] | None
    node_types: Sequence[TerraformNodeTypeArgs | Later[Any]] | Later[Sequence[Any] | None] | None


class TerraformTemplateArgs(TypedDict, total=False):
    inline: Input[str | None]
    git: TerraformGitArgs | Later[Any] | None
    timeout: Input[str | None]
    """60m if left out."""


class TerraformGitArgs(TypedDict, total=False):
    repository: Input[str | None]
    branch: Input[str | None]
    tag: Input[str | None]
    commit: Input[str | None]
    sub_path: Input[str | None]
    credentials: Input[SecretLocationArgs | None]
    fetch_interval: Input[str | None]
    extra_env: Input[Sequence[Input[str]] | None]
    """`NAME=value` settings for git. Always kept secret."""


class SecretLocationArgs(TypedDict, total=False):
    """One key of a Secret on the platform's own cluster."""

    secret_name: Input[str | None]
    secret_namespace: Input[str | None]
    key: Input[str | None]


class TerraformEnvironmentTemplateArgs(TypedDict, total=False):
    """What a virtual cluster's nodes share, such as their network."""

    inline: Input[str | None]
    git: TerraformGitArgs | Later[Any] | None
    timeout: Input[str | None]
    """60m if left out."""
    infrastructure: TerraformTemplateArgs | Later[Any] | None
    kubernetes: TerraformTemplateArgs | Later[Any] | None


class TerraformNodeTypeArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""
    name: Required[Input[str]]
    metadata: Input[TemplateMetadataArgs | None]
    max_capacity: Input[int | None]
    """How many such nodes there may be. Left out, there is no limit."""
    node_template: TerraformTemplateArgs | Later[Any] | None
    """Used in place of the provider's."""


class ClusterApiProviderArgs(TypedDict, total=False):
    cluster_ref: Input[ProviderClusterArgs | None]
    infrastructure_machine_template: Input[Mapping[str, Any] | None]
    bootstrap_config_template: Input[Mapping[str, Any] | None]
    node_types: Sequence[ClusterApiNodeTypeArgs | Later[Any]] | Later[Sequence[Any] | None] | None


class ClusterApiNodeTypeArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""
    name: Required[Input[str]]
    metadata: Input[TemplateMetadataArgs | None]
    max_capacity: Input[int | None]
    """How many such nodes there may be. Left out, there is no limit."""
    infrastructure_machine_template: Input[Mapping[str, Any] | None]
    merge_infrastructure_machine_template: Input[Mapping[str, Any] | None]
    bootstrap_config_template: Input[Mapping[str, Any] | None]
    merge_bootstrap_config_template: Input[Mapping[str, Any] | None]


class Metal3ProviderArgs(TypedDict, total=False):
    cluster_ref: Input[ProviderClusterArgs | None]
    deploy: Metal3DeploymentArgs | Later[Any] | None
    node_types: Sequence[Metal3NodeTypeArgs | Later[Any]] | Later[Sequence[Any] | None] | None


class Metal3DeploymentArgs(TypedDict, total=False):
    metal3: Input[ChartAddonArgs | None]
    dhcp: Input[ChartAddonArgs | None]
    multus: Input[BundledAddonArgs | None]


class BundledAddonArgs(TypedDict, total=False):
    enabled: Required[Input[bool]]
    helm_values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""


class Metal3NodeTypeArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""
    name: Required[Input[str]]
    metadata: Input[TemplateMetadataArgs | None]
    bare_metal_hosts: BareMetalHostsArgs | Later[Any] | None


class BareMetalHostsArgs(TypedDict, total=False):
    selector: embedded.LabelSelectorInput | Later[Any] | None


class NodeTypeArgs(TypedDict, total=False):
    spec: NodeTypeSpecArgs | Later[Any] | None


class NodeTypeSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    provider_ref: Input[str | None]
    resources: Input[Mapping[str, Input[int | str]] | None]
    """All that one node has."""
    overhead: Input[NodeOverheadArgs | None]
    properties: Input[Mapping[str, Input[str]] | None]
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: Input[int | None]
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""


class NodeClaimArgs(TypedDict, total=False):
    spec: Required[NodeClaimSpecArgs | Later[Any]]


class NodeClaimSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    """Since 4.8."""
    owner: Input[UserOrTeamArgs | None]
    """Since 4.8."""
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """Since 4.8."""
    vcluster_ref: Input[str | None]
    """The virtual cluster that it is for. Platform v4.5 requires it."""
    control_plane: Input[bool | None]
    properties: Input[Mapping[str, Input[str]] | None]
    provider_ref: Required[Input[str]]
    type_ref: Input[str | None]
    """Pins a node type. Left out, the cheapest that fits is chosen."""
    desired_capacity: Input[Mapping[str, Input[int | str]] | None]
    requirements: Input[Sequence[Input[embedded.NodeSelectorRequirementInput]] | None]
    """Matched against each node type's properties."""
    taints: Input[Sequence[Input[embedded.TaintInput]] | None]
    startup_taints: Input[Sequence[Input[embedded.TaintInput]] | None]
    kubelet_args: Input[Mapping[str, Input[str]] | None]
    environment_ref: Input[str | None]
    """Since 4.8."""
    power: Input[NodePowerArgs | None]
    """Since 4.10."""
    profile_ref: Input[str | None]
    """Since 4.11."""


class UserOrTeamArgs(TypedDict, total=False):
    """Give one of the two."""

    user: Input[str | None]
    team: Input[str | None]


class AccessRuleArgs(TypedDict, total=False):
    """Who may do what to this object through the platform's API."""

    name: Input[str | None]
    verbs: Required[Input[Sequence[Input[str]]]]
    subresources: Input[Sequence[Input[str]] | None]
    users: Input[Sequence[Input[str]] | None]
    """`*` is everyone."""
    teams: Input[Sequence[Input[str]] | None]


class NodePowerArgs(TypedDict, total=False):
    state: Input[str | None]


class NodeEnvironmentArgs(TypedDict, total=False):
    spec: NodeEnvironmentSpecArgs | Later[Any] | None


class NodeEnvironmentSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    """Since 4.8."""
    owner: Input[UserOrTeamArgs | None]
    """Since 4.8."""
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """Since 4.8."""
    vcluster_ref: Input[str | None]
    """The virtual cluster that it is for. Platform v4.5 requires it."""
    control_plane: Input[bool | None]
    properties: Input[Mapping[str, Input[str]] | None]
    provider_ref: Input[str | None]


class ClusterArgs(TypedDict, total=False):
    spec: ClusterSpecArgs | Later[Any] | None


class ClusterSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    config: Input[SecretLocationArgs | None]
    """Where the cluster's kubeconfig is."""
    network_peer: Input[bool | None]
    """The cluster's agent calls the platform, so that no kubeconfig is needed."""
    local: Input[bool | None]
    """This is the cluster that the platform runs on."""
    management_namespace: Input[str | None]
    """Where the agent runs."""
    unusable: Input[bool | None]
    """Schedule no new instances here."""
    metrics: MetricsArgs | Later[Any] | None
    opencost: OpenCostArgs | Later[Any] | None
    argo_cd: Input[ClusterArgoCDArgs | None]
    """Since 4.10."""


class MetricsArgs(TypedDict, total=False):
    replicas: Input[int | None]
    resources: embedded.ResourceRequirementsInput | Later[Any] | None
    retention: Input[str | None]
    storage: Input[MetricsStorageArgs | None]


class MetricsStorageArgs(TypedDict, total=False):
    size: Input[str | None]
    storage_class: Input[str | None]


class OpenCostArgs(TypedDict, total=False):
    replicas: Input[int | None]
    resources: embedded.ResourceRequirementsInput | Later[Any] | None


class ClusterArgoCDArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    connector: Input[str | None]
    """The Secret through which the platform reaches Argo CD."""


class ClusterAccessArgs(TypedDict, total=False):
    spec: ClusterAccessSpecArgs | Later[Any] | None


class ClusterAccessSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    clusters: Input[Sequence[Input[str]] | None]
    """Names, or `*`."""
    local_cluster_access_template: LocalClusterAccessArgs | Later[Any] | None


class LocalClusterAccessArgs(TypedDict, total=False):
    metadata: embedded.ObjectMetaInput | Later[Any] | None
    spec: LocalClusterAccessSpecArgs | Later[Any] | None


class LocalClusterAccessSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    description: Input[str | None]
    users: Input[Sequence[Input[UserOrTeamArgs]] | None]
    """A `team` here grants the roles to each of its members."""
    teams: Input[Sequence[Input[str]] | None]
    cluster_roles: Input[Sequence[Input[NamedArgs]] | None]
    priority: Input[int | None]


class NamedArgs(TypedDict, total=False):
    name: Input[str | None]


class ClusterRoleTemplateArgs(TypedDict, total=False):
    spec: ClusterRoleTemplateSpecArgs | Later[Any] | None


class ClusterRoleTemplateSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    clusters: Input[Sequence[Input[str]] | None]
    """Names, or `*`."""
    management: Input[bool | None]
    """The role is for the platform's own API."""
    cluster_role_template: ClusterRoleArgs | Later[Any] | None
    local_cluster_role_template: LocalClusterRoleArgs | Later[Any] | None


class ClusterRoleArgs(TypedDict, total=False):
    metadata: embedded.ObjectMetaInput | Later[Any] | None
    rules: Input[Sequence[Input[embedded.PolicyRuleInput]] | None]
    aggregation_rule: embedded.AggregationRuleInput | Later[Any] | None


class LocalClusterRoleArgs(TypedDict, total=False):
    metadata: embedded.ObjectMetaInput | Later[Any] | None
    spec: LocalClusterRoleSpecArgs | Later[Any] | None


class LocalClusterRoleSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    description: Input[str | None]
    cluster_role_template: ClusterRoleArgs | Later[Any] | None


class NetworkPeerArgs(TypedDict, total=False):
    spec: Input[NetworkPeerSpecArgs | None]


class NetworkPeerSpecArgs(TypedDict, total=False):
    """Tunnel state, which the platform normally keeps itself."""

    disco_key: Input[str | None]
    machine_key: Input[str | None]
    node_key: Input[str | None]
    addresses: Input[Sequence[Input[str]] | None]
    allowed_ips: Input[Sequence[Input[str]] | None]
    endpoints: Input[Sequence[Input[str]] | None]


class ProjectArgs(TypedDict, total=False):
    spec: ProjectSpecArgs | Later[Any] | None


class ProjectSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    members: Input[Sequence[Input[ProjectMemberArgs]] | None]
    quotas: Input[QuotasArgs | None]
    allowed_clusters: Input[Sequence[Input[NamedArgs]] | None]
    """Names, or `*`."""
    allowed_runners: Input[Sequence[Input[NamedArgs]] | None]
    allowed_templates: Input[Sequence[Input[AllowedTemplateArgs]] | None]
    allowed_node_types: Input[Sequence[Input[NamedArgs]] | None]
    """Names, or `PROVIDER.*`. Left out, it allows all; an empty list allows none. Since 4.10."""
    allowed_node_profiles: Input[Sequence[Input[NamedArgs]] | None]
    """Since 4.11."""
    default_node_profile: Input[str | None]
    """Since 4.11."""
    require_template: Input[RequireTemplateArgs | None]
    require_preset: Input[RequirePresetArgs | None]
    namespace_pattern: Input[NamespacePatternArgs | None]
    namespace_template: MetadataTemplateArgs | Later[Any] | None
    """Labels and annotations for the project's own namespace. Since 4.8."""
    argo_cd: ArgoIntegrationArgs | Later[Any] | None
    vault: VaultIntegrationArgs | Later[Any] | None
    rancher: RancherIntegrationArgs | Later[Any] | None
    """Gone from platform v4.9 on."""


class ProjectMemberArgs(TypedDict, total=False):
    kind: Input[str | None]
    """`User` or `Team`."""
    group: Input[str | None]
    """`storage.loft.sh`."""
    name: Input[str | None]
    cluster_role: Required[Input[str]]
    """Such as `loft-management-project-admin` or `loft-management-project-user`."""


class QuotasArgs(TypedDict, total=False):
    project: Input[Mapping[str, Input[str]] | None]
    user: Input[Mapping[str, Input[str]] | None]
    """Applies to each user and each team alike."""


class AllowedTemplateArgs(TypedDict, total=False):
    kind: Input[str | None]
    """`VirtualClusterTemplate` or `SpaceTemplate`."""
    group: Input[str | None]
    """`storage.loft.sh`."""
    name: Input[str | None]
    """A name, or `*`."""
    is_default: Input[bool | None]
    """Only preselects it in the UI."""


class RequireTemplateArgs(TypedDict, total=False):
    disabled: Input[bool | None]
    """Lets all members create instances without a template, as admins may."""


class RequirePresetArgs(TypedDict, total=False):
    disabled: Input[bool | None]
    """Despite its name, true turns the requirement on."""


class NamespacePatternArgs(TypedDict, total=False):
    """Go templates for the namespaces that instances run in."""

    space: Input[str | None]
    virtual_cluster: Input[str | None]


class MetadataTemplateArgs(TypedDict, total=False):
    metadata: Input[TemplateMetadataArgs | None]


class ArgoIntegrationArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    """Registers the virtual clusters that are labelled `loft.sh/import-argocd: "true"`."""
    cluster: Input[str | None]
    """Where Argo CD runs: `loft-cluster` if left out."""
    virtual_cluster_instance: Input[str | None]
    """Where Argo CD runs, in place of `cluster`."""
    namespace: Input[str | None]
    sso: Input[ArgoSsoArgs | None]
    project: ArgoProjectArgs | Later[Any] | None


class ArgoSsoArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    host: Input[str | None]
    assigned_roles: Input[Sequence[Input[str]] | None]


class ArgoProjectArgs(TypedDict, total=False):
    """An AppProject that the platform makes for this project."""

    enabled: Input[bool | None]
    metadata: Input[ArgoProjectMetadataArgs | None]
    source_repos: Input[Sequence[Input[str]] | None]
    """Every repository, if left out."""
    roles: Sequence[ArgoRoleArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """In place of the default roles."""
    destinations: Input[Sequence[Input[ArgoDestinationArgs]] | None]
    """Since 4.9."""
    source_namespaces: Input[Sequence[Input[str]] | None]
    """Since 4.9."""
    cluster_resource_whitelist: Input[Sequence[Input[ArgoClusterResourceArgs]] | None]
    """Since 4.9."""
    cluster_resource_blacklist: Input[Sequence[Input[ArgoClusterResourceArgs]] | None]
    """Since 4.9."""
    namespace_resource_whitelist: Input[Sequence[Input[ArgoGroupKindArgs]] | None]
    """Since 4.9."""
    namespace_resource_blacklist: Input[Sequence[Input[ArgoGroupKindArgs]] | None]
    """Since 4.9."""


class ArgoProjectMetadataArgs(TypedDict, total=False):
    description: Input[str | None]
    extra_labels: Input[Mapping[str, Input[str]] | None]
    extra_annotations: Input[Mapping[str, Input[str]] | None]


class ArgoRoleArgs(TypedDict, total=False):
    name: Input[str | None]
    description: Input[str | None]
    groups: Input[Sequence[Input[str]] | None]
    rules: Input[Sequence[Input[ArgoPolicyRuleArgs]] | None]


class ArgoPolicyRuleArgs(TypedDict, total=False):
    action: Input[str | None]
    application: Input[str | None]
    kind: Input[str | None]
    """Since 4.9."""
    permission: Input[bool | None]
    """True allows. False, or leaving it out, denies."""


class ArgoDestinationArgs(TypedDict, total=False):
    name: Input[str | None]
    server: Input[str | None]
    namespace: Input[str | None]


class ArgoClusterResourceArgs(TypedDict, total=False):
    group: Required[Input[str]]
    kind: Required[Input[str]]
    name: Input[str | None]


class ArgoGroupKindArgs(TypedDict, total=False):
    group: Required[Input[str]]
    kind: Required[Input[str]]


class VaultIntegrationArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    address: Input[str | None]
    namespace: Input[str | None]
    auth: VaultAuthArgs | Later[Any] | None
    skip_tls_verify: Input[bool | None]
    sync_interval: Input[str | None]


class VaultAuthArgs(TypedDict, total=False):
    token: Input[str | None]
    """Always kept secret."""
    token_secret_ref: Input[embedded.SecretKeySelectorInput | None]


class RancherIntegrationArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    project_ref: Input[RancherProjectArgs | None]
    import_virtual_clusters: Input[RancherImportArgs | None]
    sync_members: Input[RancherMembersArgs | None]


class RancherProjectArgs(TypedDict, total=False):
    cluster: Input[str | None]
    project: Input[str | None]


class RancherImportArgs(TypedDict, total=False):
    role_mapping: Input[Mapping[str, Input[str]] | None]


class RancherMembersArgs(TypedDict, total=False):
    role_mapping: Input[Mapping[str, Input[str]] | None]
    enabled: Input[bool | None]


class TeamArgs(TypedDict, total=False):
    spec: TeamSpecArgs | Later[Any] | None


class TeamSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    username: Input[str | None]
    cluster_roles: Input[Sequence[Input[NamedArgs]] | None]
    """Management roles, which are ClusterRoleTemplates with `management` set."""
    image_pull_secrets: Input[Sequence[Input[ImagePullSecretArgs]] | None]
    users: Input[Sequence[Input[str]] | None]
    groups: Input[Sequence[Input[str]] | None]
    """Whoever is in one of these groups is in the team."""


class ImagePullSecretArgs(TypedDict, total=False):
    secret_name: Input[str | None]
    secret_namespace: Input[str | None]
    key: Input[str | None]
    api_group: Input[str | None]
    kind: Input[str | None]


class UserArgs(TypedDict, total=False):
    spec: UserSpecArgs | Later[Any] | None


class UserSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    username: Input[str | None]
    cluster_roles: Input[Sequence[Input[NamedArgs]] | None]
    """Management roles, which are ClusterRoleTemplates with `management` set."""
    image_pull_secrets: Input[Sequence[Input[ImagePullSecretArgs]] | None]
    email: Input[str | None]
    icon: Input[str | None]
    subject: Input[str | None]
    """Who the user is to the identity provider."""
    groups: Input[Sequence[Input[str]] | None]
    sso_groups: Input[Sequence[Input[str]] | None]
    """Kept up to date by the platform at each login."""
    extra_claims: Input[Mapping[str, Input[str]] | None]
    password_ref: Input[SecretLocationArgs | None]
    codes_ref: Input[SecretLocationArgs | None]
    token_generation: Input[int | None]
    """Raise it to end the user's sessions."""
    disabled: Input[bool | None]


class PlatformSecretArgs(TypedDict, total=False):
    spec: SecretSpecArgs | Later[Any] | None


class SecretSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    data: Input[Mapping[str, Input[str]] | None]
    """Each value in base64. Always kept secret."""


class AppArgs(TypedDict, total=False):
    spec: AppSpecArgs | Later[Any] | None


class AppSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    config: ReleaseConfigArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]
    default_namespace: Input[str | None]
    wait: Input[bool | None]
    timeout: Input[str | None]
    stream_container: StreamContainerArgs | Later[Any] | None
    icon: Input[str | None]
    readme: Input[str | None]
    versions: Sequence[AppVersionArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """Each is complete in itself, with its own parameters."""
    clusters: Input[Sequence[Input[str]] | None]
    recommended_app: Input[Sequence[Input[str]] | None]
    """Where the UI suggests it: `cluster`, `space` or `virtualcluster`."""
    helm: Input[LegacyHelmAppArgs | None]
    """Superseded by `config.chart`."""
    manifests: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """Superseded by `config.manifests`. YAML text, or a mapping or a list to be written as such."""


class ReleaseConfigArgs(TypedDict, total=False):
    """Give one of `chart`, `manifests` and `bash`."""

    chart: ChartArgs | Later[Any] | None
    manifests: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    bash: BashScriptArgs | Later[Any] | None
    values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    parameters: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such. Always kept secret."""
    annotations: Input[Mapping[str, Input[str]] | None]


class ChartArgs(TypedDict, total=False):
    version: Input[str | None]
    username: Input[str | None]
    password: Input[str | None]
    """Always kept secret."""
    name: Input[str | None]
    repo_url: Input[str | None]
    username_ref: ChartCredentialArgs | Later[Any] | None
    password_ref: ChartCredentialArgs | Later[Any] | None
    insecure_skip_tls_verify: Input[bool | None]


class ChartCredentialArgs(TypedDict, total=False):
    project_secret_ref: Input[ProjectSecretKeyArgs | None]


class ProjectSecretKeyArgs(TypedDict, total=False):
    project: Input[str | None]
    name: Input[str | None]
    key: Input[str | None]


class BashScriptArgs(TypedDict, total=False):
    script: Input[str | None]
    image: Input[str | None]
    cluster_role: Input[str | None]
    pod_security_context: embedded.PodSecurityContextInput | Later[Any] | None
    security_context: embedded.SecurityContextInput | Later[Any] | None


class ParameterArgs(TypedDict, total=False):
    variable: Input[str | None]
    """A dotted path under `.Values`."""
    type: Input[str | None]
    """`string`, the default, `multiline`, `password`, `boolean` or `number`, which is whole."""
    required: Input[bool | None]
    default_value: Input[str | None]
    """A string, whatever the type."""
    options: Input[Sequence[Input[str]] | None]
    """Offered in the UI. Other values are not refused."""
    min: Input[int | None]
    max: Input[int | None]
    validation: Input[str | None]
    """An RE2 pattern that must occur in the value."""
    invalidation: Input[str | None]
    """An RE2 pattern that must not."""
    label: Input[str | None]
    description: Input[str | None]
    placeholder: Input[str | None]
    section: Input[str | None]


class StreamContainerArgs(TypedDict, total=False):
    """Whose log the UI shows during an install."""

    selector: embedded.LabelSelectorInput | Later[Any] | None
    container: Input[str | None]


class AppVersionArgs(TypedDict, total=False):
    config: ReleaseConfigArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]
    default_namespace: Input[str | None]
    wait: Input[bool | None]
    timeout: Input[str | None]
    stream_container: StreamContainerArgs | Later[Any] | None
    icon: Input[str | None]
    readme: Input[str | None]
    version: Input[str | None]


class LegacyHelmAppArgs(TypedDict, total=False):
    version: Input[str | None]
    username: Input[str | None]
    password: Input[str | None]
    """Always kept secret."""
    name: Required[Input[str]]
    repo_url: Input[str | None]
    values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    insecure: Input[bool | None]


class SpaceTemplateArgs(TypedDict, total=False):
    spec: SpaceTemplateSpecArgs | Later[Any] | None


class SpaceTemplateSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    template: SpaceDefinitionArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]
    versions: Sequence[SpaceTemplateVersionArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """Each is complete in itself. If there are any, instances use them and not `template`."""


class SpaceDefinitionArgs(TypedDict, total=False):
    metadata: Input[TemplateMetadataArgs | None]
    apps: Input[Sequence[Input[AppReferenceArgs]] | None]
    charts: Sequence[TemplateChartArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    objects: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    instance_template: MetadataTemplateArgs | Later[Any] | None
    """Labels and annotations for the instance itself."""
    access: InstanceAccessArgs | Later[Any] | None


class AppReferenceArgs(TypedDict, total=False):
    name: Input[str | None]
    version: Input[str | None]
    namespace: Input[str | None]
    release_name: Input[str | None]
    parameters: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """Kept secret, since any of them may be a password. YAML text, or a mapping or a list to be written
    as such. Always kept secret."""
    hash: Input[str | None]


class TemplateChartArgs(TypedDict, total=False):
    version: Input[str | None]
    username: Input[str | None]
    password: Input[str | None]
    """Always kept secret."""
    name: Input[str | None]
    repo_url: Input[str | None]
    username_ref: ChartCredentialArgs | Later[Any] | None
    password_ref: ChartCredentialArgs | Later[Any] | None
    insecure_skip_tls_verify: Input[bool | None]
    release_name: Input[str | None]
    release_namespace: Input[str | None]
    values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    wait: Input[bool | None]
    timeout: Input[str | None]


class InstanceAccessArgs(TypedDict, total=False):
    """Which role each user has inside the instance."""

    default_cluster_role: Input[str | None]
    """For those whom no rule matches."""
    rules: Input[Sequence[Input[InstanceAccessRuleArgs]] | None]


class InstanceAccessRuleArgs(TypedDict, total=False):
    users: Input[Sequence[Input[str]] | None]
    teams: Input[Sequence[Input[str]] | None]
    cluster_role: Input[str | None]


class SpaceTemplateVersionArgs(TypedDict, total=False):
    version: Input[str | None]
    template: SpaceDefinitionArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]


class VirtualClusterTemplateArgs(TypedDict, total=False):
    spec: VirtualClusterTemplateSpecArgs | Later[Any] | None


class VirtualClusterTemplateSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    template: VirtualClusterDefinitionArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]
    versions: Sequence[VirtualClusterTemplateVersionArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """Each is complete in itself. If there are any, instances use them and not `template`."""
    space_template_ref: Input[NamedArgs | None]


class VirtualClusterDefinitionArgs(TypedDict, total=False):
    metadata: Input[TemplateMetadataArgs | None]
    apps: Input[Sequence[Input[AppReferenceArgs]] | None]
    charts: Sequence[TemplateChartArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    objects: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""
    instance_template: MetadataTemplateArgs | Later[Any] | None
    """Labels and annotations for the instance itself."""
    access: InstanceAccessArgs | Later[Any] | None
    helm_release: VirtualClusterReleaseArgs | Later[Any] | None
    space_template: ContentsArgs | Later[Any] | None
    """For the namespace that the virtual cluster runs in."""
    access_point: AccessPointArgs | Later[Any] | None
    pro: Input[SwitchArgs | None]
    forward_token: Input[bool | None]
    forward_token_mode: Input[Literal["Off", "TokenReview", "Passthrough"] | None] | Output[str]
    """Since 4.11."""


class VirtualClusterReleaseArgs(TypedDict, total=False):
    chart: Input[VirtualClusterChartArgs | None]
    values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """The `vcluster.yaml`. YAML text, or a mapping or a list to be written as such."""


class VirtualClusterChartArgs(TypedDict, total=False):
    version: Input[str | None]
    username: Input[str | None]
    password: Input[str | None]
    """Always kept secret."""
    name: Input[str | None]
    repo: Input[str | None]
    insecure_skip_tls_verify: Input[bool | None]


class ContentsArgs(TypedDict, total=False):
    """What is put into a namespace or a virtual cluster."""

    metadata: Input[TemplateMetadataArgs | None]
    apps: Input[Sequence[Input[AppReferenceArgs]] | None]
    charts: Sequence[TemplateChartArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    objects: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """YAML text, or a mapping or a list to be written as such."""


class AccessPointArgs(TypedDict, total=False):
    ingress: Input[SwitchArgs | None]
    """Reach the virtual cluster directly, not through the platform's proxy."""


class SwitchArgs(TypedDict, total=False):
    enabled: Input[bool | None]


class VirtualClusterTemplateVersionArgs(TypedDict, total=False):
    version: Input[str | None]
    template: VirtualClusterDefinitionArgs | Later[Any] | None
    parameters: Input[Sequence[Input[ParameterArgs]] | None]


class SpaceInstanceArgs(TypedDict, total=False):
    spec: SpaceInstanceSpecArgs | Later[Any] | None


class SpaceInstanceSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    template_ref: Input[TemplateRefArgs | None]
    parameters: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """Values for the template's parameters. Kept secret, since any of them may be a password. YAML text,
    or a mapping or a list to be written as such. Always kept secret."""
    extra_access_rules: Input[Sequence[Input[InstanceAccessRuleArgs]] | None]
    template: SpaceDefinitionArgs | Later[Any] | None
    """In place of `template_ref`."""
    cluster_ref: Input[ClusterNamespaceArgs | None]
    """The platform fills in what is left out. Changing it replaces the instance."""


class TemplateRefArgs(TypedDict, total=False):
    name: Input[str | None]
    version: Input[str | None]
    """Three parts, each a number or `x`. The highest match is used; left out, the highest of all."""
    sync_once: Input[bool | None]
    """Take up edits to an unversioned template. The platform resets it once it has."""


class ClusterNamespaceArgs(TypedDict, total=False):
    """A namespace on a connected cluster."""

    cluster: Input[str | None]
    namespace: Input[str | None]


class VirtualClusterInstanceArgs(TypedDict, total=False):
    spec: VirtualClusterInstanceSpecArgs | Later[Any] | None


class VirtualClusterInstanceSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    description: Input[str | None]
    template_ref: Input[TemplateRefArgs | None]
    parameters: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """Values for the template's parameters. Kept secret, since any of them may be a password. YAML text,
    or a mapping or a list to be written as such. Always kept secret."""
    extra_access_rules: Input[Sequence[Input[InstanceAccessRuleArgs]] | None]
    template: VirtualClusterDefinitionArgs | Later[Any] | None
    """In place of `template_ref`."""
    cluster_ref: Input[VirtualClusterLocationArgs | None]
    """The platform fills in what is left out. Changing it replaces the instance."""
    network_peer: Input[bool | None]
    external: Input[bool | None]
    """Something other than the platform deploys it."""
    standalone: Input[bool | None]


class VirtualClusterLocationArgs(TypedDict, total=False):
    cluster: Input[str | None]
    namespace: Input[str | None]
    virtual_cluster: Input[str | None]


class TaskArgs(TypedDict, total=False):
    spec: TaskSpecArgs | Later[Any] | None


class TaskSpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    owner: Input[UserOrTeamArgs | None]
    access: Input[Sequence[Input[AccessRuleArgs]] | None]
    """The platform adds rules of its own, whose names begin with `loft-`."""
    target: TaskTargetArgs | Later[Any] | None
    task: TaskDefinitionArgs | Later[Any] | None
    scope: AccessKeyScopeArgs | Later[Any] | None


class TaskTargetArgs(TypedDict, total=False):
    """Give one of the three."""

    cluster: Input[ClusterNamespaceArgs | None]
    space_instance: Input[InstanceTargetArgs | None]
    virtual_cluster_instance: Input[InstanceTargetArgs | None]


class InstanceTargetArgs(TypedDict, total=False):
    name: Input[str | None]
    project: Input[str | None]


class TaskDefinitionArgs(TypedDict, total=False):
    """Give one of the two."""

    app_task: AppTaskArgs | Later[Any] | None
    helm: HelmTaskArgs | Later[Any] | None


class AppTaskArgs(TypedDict, total=False):
    type: Input[str | None]
    """`Install`, `Upgrade`, which is the default, `Delete` or `Rollback`."""
    rollback_revision: Input[str | None]
    app_reference: Input[AppReferenceArgs | None]


class HelmTaskArgs(TypedDict, total=False):
    type: Input[str | None]
    """`Install`, `Upgrade`, which is the default, `Delete` or `Rollback`."""
    rollback_revision: Input[str | None]
    release: HelmTaskReleaseArgs | Later[Any] | None


class HelmTaskReleaseArgs(TypedDict, total=False):
    name: Input[str | None]
    namespace: Input[str | None]
    config: ReleaseConfigArgs | Later[Any] | None
    labels: Input[Mapping[str, Input[str]] | None]


class AccessKeyScopeArgs(TypedDict, total=False):
    """Narrows a key to less than its owner may do."""

    roles: Input[Sequence[Input[ScopeRoleArgs]] | None]
    projects: Input[Sequence[Input[ScopeProjectArgs]] | None]
    spaces: Input[Sequence[Input[ScopeSpaceArgs]] | None]
    virtual_clusters: Input[Sequence[Input[ScopeVirtualClusterArgs]] | None]
    clusters: Input[Sequence[Input[ScopeClusterArgs]] | None]
    rules: Sequence[ScopeRuleArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    allow_loft_cli: Input[bool | None]


class ScopeRoleArgs(TypedDict, total=False):
    role: Input[str | None]
    """Such as `agent`, `vcluster`, `network-peer`, `loft-cli` or `metrics-reader`."""
    projects: Input[Sequence[Input[str]] | None]
    virtual_clusters: Input[Sequence[Input[str]] | None]


class ScopeProjectArgs(TypedDict, total=False):
    project: Input[str | None]


class ScopeSpaceArgs(TypedDict, total=False):
    project: Input[str | None]
    space: Input[str | None]


class ScopeVirtualClusterArgs(TypedDict, total=False):
    project: Input[str | None]
    virtual_cluster: Input[str | None]


class ScopeClusterArgs(TypedDict, total=False):
    cluster: Input[str | None]


class ScopeRuleArgs(TypedDict, total=False):
    request_targets: Input[Sequence[Input[str]] | None]
    cluster: Input[str | None]
    virtual_clusters: Input[Sequence[Input[ScopeRuleVirtualClusterArgs]] | None]
    verbs: Input[Sequence[Input[str]] | None]
    resources: Input[Sequence[Input[ScopeResourcesArgs]] | None]
    namespaces: Input[Sequence[Input[str]] | None]
    non_resource_urls: Input[Sequence[Input[str]] | None]


class ScopeRuleVirtualClusterArgs(TypedDict, total=False):
    name: Input[str | None]
    namespace: Input[str | None]


class ScopeResourcesArgs(TypedDict, total=False):
    group: Input[str | None]
    resources: Input[Sequence[Input[str]] | None]
    resource_names: Input[Sequence[Input[str]] | None]


class AccessKeyArgs(TypedDict, total=False):
    spec: AccessKeySpecArgs | Later[Any] | None


class AccessKeySpecArgs(TypedDict, total=False):
    display_name: Input[str | None]
    description: Input[str | None]
    type: Input[str | None]
    """`User` for a key that acts as a user or team, `Other` for one with a `subject`."""
    user: Input[str | None]
    team: Input[str | None]
    subject: Input[str | None]
    groups: Input[Sequence[Input[str]] | None]
    key: Input[str | None]
    """Leave it out of an OwnedAccessKey: the platform makes one. Always kept secret."""
    scope: AccessKeyScopeArgs | Later[Any] | None
    ttl: Input[int | None]
    """Seconds until the key expires."""
    ttl_after_last_activity: Input[bool | None]
    """Count `ttl` from the last use, not from creation."""
    disabled: Input[bool | None]
    parent: Input[str | None]
    identity: Input[SsoIdentityArgs | None]
    """Always kept secret."""
    identity_refresh: Input[str | None]
    oidc_login: Input[OidcLoginArgs | None]
    """Always kept secret."""
    oidc_provider: Input[OidcProviderArgs | None]


class SsoIdentityArgs(TypedDict, total=False):
    user_id: Input[str | None]
    username: Input[str | None]
    preferred_username: Input[str | None]
    email: Input[str | None]
    email_verified: Input[bool | None]
    groups: Input[Sequence[Input[str]] | None]
    extra_claims: Input[Mapping[str, Input[str]] | None]
    connector: Input[str | None]
    connector_data: Input[str | None]


class OidcLoginArgs(TypedDict, total=False):
    id_token: Input[str | None]
    access_token: Input[str | None]
    refresh_token: Input[str | None]
    last_refresh: Input[str | None]


class OidcProviderArgs(TypedDict, total=False):
    client_id: Input[str | None]
    nonce: Input[str | None]
    redirect_uri: Input[str | None]
    scopes: Input[str | None]
