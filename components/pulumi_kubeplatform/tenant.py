"""One tenant, across vCluster Platform and Argo CD."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack
from urllib.parse import quote

import pulumi

from kubeplatform.families.argocd.names import DEFAULT_NAMESPACE
from kubeplatform.families.vcluster.names import LOCAL_CLUSTER
from kubeplatform.kube.endpoint import PLATFORM_PATH
from pulumi_kubeplatform import argocd, vcluster
from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common

if TYPE_CHECKING:
    from pulumi import Input

    from pulumi_kubeplatform.argocd.gitops_project import GitOpsApplicationArgs
    from pulumi_kubeplatform.argocd.repository import RepositoryArgs


class Tenant(Component):
    """A team's project and virtual cluster, registered in Argo CD with a GitOps project of its own.

    Argo CD reaches the virtual cluster through the platform's proxy at `platform_url`, with a key
    that is good for that virtual cluster alone. Applications go into the namespace of their key,
    unless they name another. `groups` are the team's members, and admins of its Applications.
    Where the platform and Argo CD need different connections, give each its provider.
    """

    name: pulumi.Output[str]
    server: pulumi.Output[str]
    """The virtual cluster's address, as Argo CD knows it."""
    team_project: vcluster.TeamProject
    virtual_cluster: vcluster.VirtualClusterInstance
    access_key: vcluster.OwnedAccessKey
    registration: argocd.Cluster
    gitops: argocd.GitOpsProject

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        platform_url: Input[str],
        template: Input[str],
        repositories: Sequence[Input[str] | RepositoryArgs],
        applications: Mapping[str, GitOpsApplicationArgs] | None = None,
        name: str | None = None,
        users: Input[Sequence[Input[str]]] | None = None,
        groups: Input[Sequence[Input[str]]] | None = None,
        version: Input[str] | None = None,
        parameters: Input[str | Mapping[str, Any]] | None = None,
        cluster: Input[str] = LOCAL_CLUSTER,
        quotas: Mapping[str, Input[int | str]] | None = None,
        node_types: Sequence[Input[str]] | None = None,
        kubeconfig_days: int = 0,
        ca_data: Input[str] | None = None,
        argocd_namespace: Input[str] = DEFAULT_NAMESPACE,
        platform_provider: pulumi.ProviderResource | None = None,
        argocd_provider: pulumi.ProviderResource | None = None,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:index:Tenant", resource_name, opts)
        name, applications = name or resource_name, applications or {}
        self._require_plain(str, {"name": name})
        self._require_plain(dict, {"applications": applications})
        self._require_plain(dict, {f"applications[{key!r}]": each for key, each in applications.items()})

        # Each part depends on the one before, so Applications go before the cluster that they are in.
        wanted: vcluster.TeamVirtualClusterArgs = {
            "template": template,
            "version": version,
            "parameters": parameters,
            "kubeconfig_days": kubeconfig_days,
        }
        self.team_project = vcluster.TeamProject(
            resource_name,
            self._child(provider=platform_provider),
            name=name,
            users=users,
            groups=groups,
            clusters=[cluster],
            quotas=quotas,
            node_types=node_types,
            virtual_clusters={name: wanted},
            **common,
        )
        self.name, self.virtual_cluster = self.team_project.name, self.team_project.virtual_clusters[name]
        self.access_key = vcluster.OwnedAccessKey(
            f"{resource_name}-argocd",
            self._child(self.virtual_cluster, provider=platform_provider),
            metadata={"name": f"{name}-argocd"},
            spec={
                "type": "User",
                "team": name,
                "scope": {"virtual_clusters": [{"project": name, "virtual_cluster": name}]},
            },
            **common,
        )
        self.server = pulumi.Output.from_input(platform_url).apply(lambda url: self._proxy_address(url, name))
        self.registration = argocd.Cluster(
            f"{resource_name}-cluster",
            self._child(self.access_key, provider=argocd_provider),
            metadata={"name": f"{name}-cluster", "namespace": argocd_namespace},
            name=name,
            server=self.server,
            project=name,
            bearer_token=self.access_key.key,
            tls_client_config=None if ca_data is None else {"ca_data": ca_data},
            **common,
        )
        self.gitops = argocd.GitOpsProject(
            resource_name,
            self._child(self.registration, provider=argocd_provider),
            name=name,
            namespace=argocd_namespace,
            repositories=repositories,
            destinations=[{"server": self.server, "namespace": "*"}],
            applications={key: _placed(key, each) for key, each in applications.items()},
            admins=groups,
            create_namespaces=True,
            **common,
        )
        self.register_outputs({"name": self.name, "server": self.server})

    def _proxy_address(self, platform_url: object, name: str) -> str:
        if not isinstance(platform_url, str) or not platform_url.startswith(("https://", "http://")):
            self._refuse("platform_url is no URL; give the platform's address, as in https://HOST")
        # A Provider takes the management API's address too, so the same setting may be given here.
        base, segment = platform_url.rstrip("/").removesuffix(PLATFORM_PATH), quote(name, safe="")
        return f"{base}/kubernetes/project/{segment}/virtualcluster/{segment}"


def _placed(key: str, application: GitOpsApplicationArgs) -> GitOpsApplicationArgs:
    return application if "destination" in application else {"namespace": key, **application}
