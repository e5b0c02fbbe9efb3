"""A cluster joined to the platform, with its credentials and who may use it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pulumi

from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.object import Object
from pulumi_kubeplatform.vcluster.resources import Cluster, ClusterAccess

if TYPE_CHECKING:
    from pulumi import Input

    from pulumi_kubeplatform.vcluster import inputs


class ConnectedCluster(Component):
    """A Cluster, reached through the `kubeconfig` given or else through an agent that calls the platform.

    `kubeconfig` is text, not a path, and is kept in a Secret on the platform's own cluster. If the provider
    is the platform's URL, which serves no Secrets, give one for that cluster as `host_provider`.
    `access` maps the name of a ClusterRole to the teams that hold it. By default nobody is granted any.
    """

    name: pulumi.Output[str]
    cluster: Cluster
    secret: Object | None
    access: dict[str, ClusterAccess]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        kubeconfig: Input[str] | None = None,
        access: Mapping[str, Input[Sequence[Input[str]]]] | None = None,
        name: str | None = None,
        display_name: Input[str] | None = None,
        owner: Input[inputs.UserOrTeamArgs] | None = None,
        management_namespace: Input[str] | None = None,
        secret_namespace: Input[str] = "vcluster-platform",
        host_provider: pulumi.ProviderResource | None = None,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:vcluster:ConnectedCluster", resource_name, opts)
        name, access = name or resource_name, access or {}
        self._require_plain(str, {"name": name})
        self._require_plain(dict, {"access": access})
        spec: inputs.ClusterSpecArgs = {
            "display_name": display_name,
            "owner": owner,
            "management_namespace": management_namespace,
        }
        self.secret = None
        if kubeconfig is None:
            spec["network_peer"] = True
        else:
            secret_name = f"{name}-kubeconfig"
            self.secret = Object(
                f"{resource_name}-kubeconfig",
                self._child(provider=host_provider),
                manifest={
                    "apiVersion": "v1",
                    "kind": "Secret",
                    "metadata": {"name": secret_name, "namespace": secret_namespace},
                    "stringData": {"config": pulumi.Output.secret(kubeconfig)},
                },
                **common,
            )
            spec["config"] = {
                "secret_name": secret_name,
                "secret_namespace": secret_namespace,
                "key": "config",
            }
        self.cluster = Cluster(
            resource_name,
            self._child(self.secret) if self.secret else self._child(),
            metadata={"name": name},
            spec=spec,
            **common,
        )
        self.name = self.cluster.name
        self.access = {
            role: ClusterAccess(
                f"{resource_name}/{role}",
                self._child(self.cluster),
                # A role's name may have colons, and an object's may not.
                metadata={"name": f"{name}-{role.replace(':', '.')}"},
                spec={
                    "clusters": [name],
                    "local_cluster_access_template": {
                        "spec": {"cluster_roles": [{"name": role}], "teams": teams}
                    },
                },
                **common,
            )
            for role, teams in access.items()
        }
        self.register_outputs({"name": self.name})

    @property
    def agent_values(self) -> pulumi.Output[dict[str, Any]]:
        """Without a kubeconfig, the secret Helm values that install the agent from the platform's chart."""
        return self.cluster.agent_values
