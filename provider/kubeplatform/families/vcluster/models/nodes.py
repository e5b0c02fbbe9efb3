"""Node providers, the node types that they offer, and claims on them."""

from typing import Annotated, Any

from pydantic import Field

from kubeplatform.families.vcluster.models.common import (
    AccessRule,
    SecretLocation,
    TemplateMetadata,
    UserOrTeam,
)
from kubeplatform.model.base import Model, Secret, Since, YamlText
from kubeplatform.model.kubernetes.meta import LabelSelector
from kubeplatform.model.kubernetes.resources import Quantity
from kubeplatform.model.kubernetes.scheduling import NodeSelectorRequirement, Taint


class NodeOverhead(Model):
    kube_reserved: dict[str, Quantity] | None = None
    """What the kubelet and the system keep for themselves."""


class NodeTypeSpec(Model):
    display_name: str | None = None
    provider_ref: str | None = None
    resources: dict[str, Quantity] | None = None
    """All that one node has."""
    overhead: NodeOverhead | None = None
    properties: dict[str, str] | None = None
    """What claims select by. `a,b` offers either value, and `*` any."""
    cost: int | None = None
    """The cheapest type that fits a claim wins. Left out, it is worked out from `resources`."""


class NodeType(Model):
    spec: NodeTypeSpec | None = None


class ProvidedNodeType(NodeTypeSpec):
    name: str
    metadata: TemplateMetadata | None = None


class LimitedNodeType(ProvidedNodeType):
    max_capacity: int | None = None
    """How many such nodes there may be. Left out, there is no limit."""


class ProviderCluster(Model):
    """Where the provider's objects are made."""

    cluster: str
    namespace: str | None = None


class BcmCredentials(Model):
    name: str
    namespace: str


class BcmNodeType(ProvidedNodeType):
    nodes: list[str] | None = None
    node_groups: list[str] | None = None


class BcmProvider(Model):
    """Bare metal under NVIDIA Base Command Manager."""

    endpoint: str
    secret_ref: BcmCredentials
    node_types: list[BcmNodeType] | None = None


class BundledAddon(Model):
    enabled: bool
    helm_values: Annotated[str | None, YamlText()] = None


class ChartAddon(BundledAddon):
    chart: str | None = None
    chart_repo: str | None = None
    version: str | None = None


class KubeVirtDeployment(Model):
    kubevirt: ChartAddon | None = None


class KubeVirtNodeType(LimitedNodeType):
    virtual_machine_template: dict[str, Any] | None = None
    """Used in place of the provider's."""
    merge_virtual_machine_template: dict[str, Any] | None = None
    """Laid over the provider's."""


class KubeVirtProvider(Model):
    cluster_ref: ProviderCluster | None = None
    deploy: Annotated[KubeVirtDeployment | None, Since("4.8")] = None
    virtual_machine_template: dict[str, Any] | None = None
    node_types: list[KubeVirtNodeType] | None = None
    """Required, unless a NodePool supplies it."""


class ClusterApiNodeType(LimitedNodeType):
    infrastructure_machine_template: dict[str, Any] | None = None
    merge_infrastructure_machine_template: dict[str, Any] | None = None
    bootstrap_config_template: dict[str, Any] | None = None
    merge_bootstrap_config_template: dict[str, Any] | None = None


class ClusterApiProvider(Model):
    cluster_ref: ProviderCluster | None = None
    infrastructure_machine_template: dict[str, Any] | None = None
    bootstrap_config_template: dict[str, Any] | None = None
    node_types: list[ClusterApiNodeType] | None = None


class Metal3Deployment(Model):
    metal3: ChartAddon | None = None
    dhcp: ChartAddon | None = None
    multus: BundledAddon | None = None


class BareMetalHosts(Model):
    selector: LabelSelector | None = None


class Metal3NodeType(ProvidedNodeType):
    bare_metal_hosts: BareMetalHosts | None = None


class Metal3Provider(Model):
    cluster_ref: ProviderCluster | None = None
    deploy: Metal3Deployment | None = None
    node_types: list[Metal3NodeType] | None = None


class TerraformGit(Model):
    repository: str | None = None
    branch: str | None = None
    tag: str | None = None
    commit: str | None = None
    sub_path: str | None = None
    credentials: SecretLocation | None = None
    fetch_interval: str | None = None
    extra_env: Annotated[list[str] | None, Secret()] = None
    """`NAME=value` settings for git."""


class TerraformTemplate(Model):
    inline: str | None = None
    git: TerraformGit | None = None
    timeout: str | None = None
    """60m if left out."""


class TerraformEnvironmentTemplate(TerraformTemplate):
    """What a virtual cluster's nodes share, such as their network."""

    infrastructure: TerraformTemplate | None = None
    kubernetes: TerraformTemplate | None = None


class TerraformNodeType(LimitedNodeType):
    node_template: TerraformTemplate | None = None
    """Used in place of the provider's."""


class TerraformProvider(Model):
    node_template: TerraformTemplate | None = None
    node_environment_template: TerraformEnvironmentTemplate | None = None
    node_types: list[TerraformNodeType] | None = None


class NodeProviderSpec(Model):
    """Give exactly one of `bcm`, `kube_virt`, `terraform`, `cluster_api` and `metal3`."""

    display_name: str | None = None
    properties: dict[str, str] | None = None
    """Shared by all of its node types."""
    bcm: BcmProvider | None = None
    kube_virt: KubeVirtProvider | None = None
    terraform: TerraformProvider | None = None
    cluster_api: ClusterApiProvider | None = Field(None, alias="clusterAPI")
    metal3: Annotated[Metal3Provider | None, Since("4.8")] = None


class NodeProvider(Model):
    spec: NodeProviderSpec


class NodeRequest(Model):
    display_name: Annotated[str | None, Since("4.8")] = None
    owner: Annotated[UserOrTeam | None, Since("4.8")] = None
    access: Annotated[list[AccessRule] | None, Since("4.8")] = None
    vcluster_ref: str | None = Field(None, alias="vClusterRef")
    """The virtual cluster that it is for. Platform v4.5 requires it."""
    control_plane: bool | None = None
    properties: dict[str, str] | None = None


class NodePower(Model):
    state: str | None = None


class NodeClaimSpec(NodeRequest):
    provider_ref: str
    type_ref: str | None = None
    """Pins a node type. Left out, the cheapest that fits is chosen."""
    desired_capacity: dict[str, Quantity] | None = None
    requirements: list[NodeSelectorRequirement] | None = None
    """Matched against each node type's properties."""
    taints: list[Taint] | None = None
    startup_taints: list[Taint] | None = None
    kubelet_args: dict[str, str] | None = None
    environment_ref: Annotated[str | None, Since("4.8")] = None
    power: Annotated[NodePower | None, Since("4.10")] = None
    profile_ref: Annotated[str | None, Since("4.11")] = None


class NodeClaim(Model):
    spec: NodeClaimSpec


class NodeEnvironmentSpec(NodeRequest):
    provider_ref: str | None = None


class NodeEnvironment(Model):
    spec: NodeEnvironmentSpec | None = None
