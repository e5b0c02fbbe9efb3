"""A typed resource for each of the platform's kinds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

import pulumi

from kubeplatform.families.vcluster import kinds
from kubeplatform.families.vcluster.credentials import KUBECONFIG_DAYS
from kubeplatform.families.vcluster.models.status import (
    InstanceStatus,
    NodeClaimStatus,
    NodeTypeStatus,
    NoStatus,
    OnlineStatus,
    PhaseStatus,
)
from pulumi_kubeplatform._runtime import Common, ManagedObject
from pulumi_kubeplatform.vcluster._base import PlatformObject, ProjectObject, credential

if TYPE_CHECKING:
    from pulumi_kubeplatform.inputs import ObjectMetaInput
    from pulumi_kubeplatform.vcluster import inputs

_MOST_DAYS = 3650


class NodeProvider(
    PlatformObject["inputs.NodeProviderSpecArgs", PhaseStatus], kind=kinds.NODE_PROVIDER, status=PhaseStatus
):
    """A source of nodes. It creates a NodeType for each entry of its `node_types`."""


class NodeType(
    PlatformObject["inputs.NodeTypeSpecArgs", NodeTypeStatus], kind=kinds.NODE_TYPE, status=NodeTypeStatus
):
    """A size of node that a provider offers, besides those in the provider's own list."""


class NodeClaim(
    ProjectObject["inputs.NodeClaimSpecArgs", NodeClaimStatus], kind=kinds.NODE_CLAIM, status=NodeClaimStatus
):
    """A request for one node. Virtual clusters normally make their own."""


class NodeEnvironment(
    ProjectObject["inputs.NodeEnvironmentSpecArgs", PhaseStatus],
    kind=kinds.NODE_ENVIRONMENT,
    status=PhaseStatus,
):
    """What a virtual cluster's nodes share. The platform normally makes it on first use."""


class Cluster(
    PlatformObject["inputs.ClusterSpecArgs", OnlineStatus], kind=kinds.CLUSTER, status=OnlineStatus
):
    """A cluster that instances can run on. A network peer does not wait for its agent."""

    @property
    def agent_values(self) -> pulumi.Output[dict[str, Any]]:
        """For a network peer, the secret Helm values that install its agent from the platform's chart."""
        return credential(
            self,
            "agentValues",
            f"Cluster {self._name} has no agent credentials: it must have network_peer set, and the "
            "connection must be allowed to get clusters/accesskey; see to that, then refresh",
        )

    @property
    def agent_token(self) -> pulumi.Output[str]:
        """For a network peer, its agent's secret access key."""
        return self.agent_values.apply(lambda values: values["token"])


class ClusterAccess(
    PlatformObject["inputs.ClusterAccessSpecArgs", NoStatus], kind=kinds.CLUSTER_ACCESS, status=NoStatus
):
    """Roles that users and teams have on connected clusters."""


class ClusterRoleTemplate(
    PlatformObject["inputs.ClusterRoleTemplateSpecArgs", NoStatus],
    kind=kinds.CLUSTER_ROLE_TEMPLATE,
    status=NoStatus,
):
    """A ClusterRole that the platform keeps on connected clusters, or for its own API."""


class NetworkPeer(
    PlatformObject["inputs.NetworkPeerSpecArgs", OnlineStatus], kind=kinds.NETWORK_PEER, status=OnlineStatus
):
    """One end of the platform's tunnels. Needs v4.11, and is normally made by the platform."""


class Project(PlatformObject["inputs.ProjectSpecArgs", NoStatus], kind=kinds.PROJECT, status=NoStatus):
    """A tenant's share of the platform: its members, its quotas and what it may use."""


class Team(PlatformObject["inputs.TeamSpecArgs", NoStatus], kind=kinds.TEAM, status=NoStatus):
    """Users, listed by name or by group."""


class User(PlatformObject["inputs.UserSpecArgs", NoStatus], kind=kinds.USER, status=NoStatus):
    """An account on the platform."""


class AccessKey(PlatformObject["inputs.AccessKeySpecArgs", NoStatus], kind=kinds.ACCESS_KEY, status=NoStatus):
    """A key whose value you supply. It is in the storage group, so it needs the host cluster's kubeconfig."""


class OwnedAccessKey(
    PlatformObject["inputs.AccessKeySpecArgs", NoStatus], kind=kinds.OWNED_ACCESS_KEY, status=NoStatus
):
    """A key that the platform makes for a user or a team."""

    @property
    def key(self) -> pulumi.Output[str]:
        """The key's secret value, kept from when it was created."""
        return credential(
            self,
            "key",
            f"the value of OwnedAccessKey {self._name} is not known, since the platform shows it only on "
            "creation; to make a new one, give the key another metadata.name",
        )


class SharedSecret(
    PlatformObject["inputs.SecretSpecArgs", NoStatus], kind=kinds.SHARED_SECRET, status=NoStatus
):
    """Data that any project may be given. It belongs in the platform's own namespace."""


class ProjectSecret(
    ProjectObject["inputs.SecretSpecArgs", NoStatus], kind=kinds.PROJECT_SECRET, status=NoStatus
):
    """Data for the instances of one project."""


class App(PlatformObject["inputs.AppSpecArgs", NoStatus], kind=kinds.APP, status=NoStatus):
    """An entry in the catalogue. It installs nothing until a template or a Task names it."""


class Task(PlatformObject["inputs.TaskSpecArgs", PhaseStatus], kind=kinds.TASK, status=PhaseStatus):
    """Installs, upgrades or removes an App or a chart, once. Platform v4.12 drops this kind."""


class SpaceTemplate(
    PlatformObject["inputs.SpaceTemplateSpecArgs", NoStatus], kind=kinds.SPACE_TEMPLATE, status=NoStatus
):
    """A recipe for spaces."""


class SpaceInstance(
    ProjectObject["inputs.SpaceInstanceSpecArgs", InstanceStatus],
    kind=kinds.SPACE_INSTANCE,
    status=InstanceStatus,
):
    """A namespace on a connected cluster."""


class VirtualClusterTemplate(
    PlatformObject["inputs.VirtualClusterTemplateSpecArgs", NoStatus],
    kind=kinds.VIRTUAL_CLUSTER_TEMPLATE,
    status=NoStatus,
):
    """A recipe for virtual clusters."""


class VirtualClusterInstance(
    ManagedObject[InstanceStatus], kind=kinds.VIRTUAL_CLUSTER_INSTANCE, status=InstanceStatus
):
    """A virtual cluster. Its kubeconfig is asked for with a life of `kubeconfig_days`; 0 asks for none."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        project: pulumi.Input[str] | None = None,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[inputs.VirtualClusterInstanceSpecArgs] | None = None,
        kubeconfig_days: int = KUBECONFIG_DAYS,
        **common: Unpack[Common],
    ) -> None:
        if not isinstance(kubeconfig_days, int) or not 0 <= kubeconfig_days <= _MOST_DAYS:
            raise pulumi.RunError(
                f"VirtualClusterInstance {resource_name}: kubeconfig_days is {kubeconfig_days!r}; "
                f"give a whole number from 0 to {_MOST_DAYS}"
            )
        days = None if kubeconfig_days == KUBECONFIG_DAYS else int(kubeconfig_days)
        options = {"project": project, "kubeconfigDays": days}
        super().__init__(resource_name, {"metadata": metadata, "spec": spec}, opts, options=options, **common)

    @property
    def kubeconfig(self) -> pulumi.Output[str]:
        """Secret text for `kp.Provider(kubeconfig=...)`. A refresh past half of its life renews it."""
        return credential(
            self,
            "kubeconfig",
            f"VirtualClusterInstance {self._name} has no kubeconfig: it must be ready, with kubeconfig_days "
            "above 0, and the connection must be allowed to create virtualclusterinstances/kubeconfig; "
            "see to that, then refresh",
        )
