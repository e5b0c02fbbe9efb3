"""The kinds of vCluster Platform."""

from typing import Any

from kubeplatform.families.vcluster.models import apps, clusters, identity, instances, nodes, projects
from kubeplatform.model.base import Model
from kubeplatform.model.kind import Kind

MANAGEMENT, STORAGE = "management.loft.sh/v1", "storage.loft.sh/v1"


def _kind(kind: str, model: type[Model], **traits: Any) -> Kind:
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return Kind(
        name=f"vcluster:{kind}",
        kind=kind,
        plural=plural,
        model=model,
        **{
            "api_version": MANAGEMENT,
            "namespaced": False,
            "status_subresource": False,
            "dry_run": False,
            **traits,
        },
    )


ACCESS_KEY = _kind("AccessKey", identity.AccessKey, api_version=STORAGE)
OWNED_ACCESS_KEY = _kind("OwnedAccessKey", identity.AccessKey)
APP = _kind("App", apps.App)
TASK = _kind("Task", apps.Task)
CLUSTER = _kind("Cluster", clusters.Cluster, status_subresource=True)
CLUSTER_ACCESS = _kind("ClusterAccess", clusters.ClusterAccess)
CLUSTER_ROLE_TEMPLATE = _kind("ClusterRoleTemplate", clusters.ClusterRoleTemplate)
NETWORK_PEER = _kind("NetworkPeer", clusters.NetworkPeer)
NODE_PROVIDER = _kind("NodeProvider", nodes.NodeProvider, status_subresource=True)
NODE_TYPE = _kind("NodeType", nodes.NodeType, status_subresource=True)
NODE_CLAIM = _kind("NodeClaim", nodes.NodeClaim, status_subresource=True, namespaced=True)
NODE_ENVIRONMENT = _kind("NodeEnvironment", nodes.NodeEnvironment, status_subresource=True, namespaced=True)
PROJECT = _kind("Project", projects.Project, status_subresource=True)
TEAM = _kind("Team", identity.Team)
USER = _kind("User", identity.User)
SPACE_TEMPLATE = _kind("SpaceTemplate", instances.SpaceTemplate)
SPACE_INSTANCE = _kind("SpaceInstance", instances.SpaceInstance, namespaced=True)
VIRTUAL_CLUSTER_TEMPLATE = _kind("VirtualClusterTemplate", instances.VirtualClusterTemplate)
VIRTUAL_CLUSTER_INSTANCE = _kind("VirtualClusterInstance", instances.VirtualClusterInstance, namespaced=True)
SHARED_SECRET = _kind("SharedSecret", identity.PlatformSecret, namespaced=True)
PROJECT_SECRET = _kind("ProjectSecret", identity.PlatformSecret, namespaced=True)
KINDS = tuple(value for value in list(globals().values()) if isinstance(value, Kind))
