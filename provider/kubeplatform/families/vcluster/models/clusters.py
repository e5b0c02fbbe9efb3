"""Connected clusters, and who may do what on them."""

from typing import Annotated

from pydantic import Field

from kubeplatform.families.vcluster.models.common import Described, Named, SecretLocation, UserOrTeam
from kubeplatform.model.base import Model, Since
from kubeplatform.model.kubernetes.meta import ObjectMeta
from kubeplatform.model.kubernetes.rbac import AggregationRule, PolicyRule
from kubeplatform.model.kubernetes.resources import ResourceRequirements


class ClusterArgoCD(Model):
    enabled: bool | None = None
    connector: str | None = None
    """The Secret through which the platform reaches Argo CD."""


class OpenCost(Model):
    replicas: int | None = None
    resources: ResourceRequirements | None = None


class MetricsStorage(Model):
    size: str | None = None
    storage_class: str | None = None


class Metrics(OpenCost):
    retention: str | None = None
    storage: MetricsStorage | None = None


class ClusterSpec(Described):
    config: SecretLocation | None = None
    """Where the cluster's kubeconfig is."""
    network_peer: bool | None = None
    """The cluster's agent calls the platform, so that no kubeconfig is needed."""
    local: bool | None = None
    """This is the cluster that the platform runs on."""
    management_namespace: str | None = None
    """Where the agent runs."""
    unusable: bool | None = None
    """Schedule no new instances here."""
    metrics: Metrics | None = None
    opencost: OpenCost | None = None
    argo_cd: Annotated[ClusterArgoCD | None, Since("4.10")] = Field(None, alias="argoCD")


class Cluster(Model):
    spec: ClusterSpec | None = None


class LocalClusterAccessSpec(Model):
    display_name: str | None = None
    description: str | None = None
    users: list[UserOrTeam] | None = None
    """A `team` here grants the roles to each of its members."""
    teams: list[str] | None = None
    cluster_roles: list[Named] | None = None
    priority: int | None = None


class LocalClusterAccess(Model):
    metadata: ObjectMeta | None = None
    spec: LocalClusterAccessSpec | None = None


class ClusterAccessSpec(Described):
    clusters: list[str] | None = None
    """Names, or `*`."""
    local_cluster_access_template: LocalClusterAccess | None = None


class ClusterAccess(Model):
    spec: ClusterAccessSpec | None = None


class ClusterRole(Model):
    metadata: ObjectMeta | None = None
    rules: list[PolicyRule] | None = None
    aggregation_rule: AggregationRule | None = None


class LocalClusterRoleSpec(Model):
    display_name: str | None = None
    description: str | None = None
    cluster_role_template: ClusterRole | None = None


class LocalClusterRole(Model):
    metadata: ObjectMeta | None = None
    spec: LocalClusterRoleSpec | None = None


class ClusterRoleTemplateSpec(Described):
    clusters: list[str] | None = None
    """Names, or `*`."""
    management: bool | None = None
    """The role is for the platform's own API."""
    cluster_role_template: ClusterRole | None = None
    local_cluster_role_template: LocalClusterRole | None = None


class ClusterRoleTemplate(Model):
    spec: ClusterRoleTemplateSpec | None = None


class NetworkPeerSpec(Model):
    """Tunnel state, which the platform normally keeps itself."""

    disco_key: str | None = None
    machine_key: str | None = None
    node_key: str | None = None
    addresses: list[str] | None = None
    allowed_ips: list[str] | None = Field(None, alias="allowedIPs")
    endpoints: list[str] | None = None


class NetworkPeer(Model):
    spec: NetworkPeerSpec | None = None
