"""A cluster that Argo CD deploys to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import pulumi

from kubeplatform.checks.schema import respell
from kubeplatform.families.argocd.encoding import cluster_config_text
from kubeplatform.families.argocd.kinds import CLUSTER
from kubeplatform.families.argocd.models.settings import ClusterConfig
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.argocd._secret import LabelledSecret

if TYPE_CHECKING:
    from pulumi_kubeplatform.argocd.inputs import (
        AwsAuthConfigArgs,
        ExecProviderConfigArgs,
        TlsClientConfigArgs,
    )
    from pulumi_kubeplatform.inputs import ObjectMetaInput


class Cluster(LabelledSecret, kind=CLUSTER):
    """Registers a cluster, as a Secret in namespace `argocd` unless `metadata` names another.

    `name` is what destinations call it, and defaults to the resource's. With `project`, only that
    project may use it, and need not list it. `namespaces` confines Argo CD to those, and
    `cluster_resources` then lets it manage cluster-scoped objects too.
    """

    server: pulumi.Output[str]
    cluster_name: pulumi.Output[str]
    """For an Application's `destination.name`. The `name` output is the Secret's."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        server: pulumi.Input[str],
        name: pulumi.Input[str] | None = None,
        project: pulumi.Input[str] | None = None,
        namespaces: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None,
        cluster_resources: pulumi.Input[bool] | None = None,
        shard: pulumi.Input[int] | None = None,
        bearer_token: pulumi.Input[str] | None = None,
        username: pulumi.Input[str] | None = None,
        password: pulumi.Input[str] | None = None,
        tls_client_config: pulumi.Input[TlsClientConfigArgs] | None = None,
        aws_auth_config: pulumi.Input[AwsAuthConfigArgs] | None = None,
        exec_provider_config: pulumi.Input[ExecProviderConfigArgs] | None = None,
        proxy_url: pulumi.Input[str] | None = None,
        disable_compression: pulumi.Input[bool] | None = None,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        **common: Unpack[Common],
    ) -> None:
        name = resource_name if name is None else name
        config = pulumi.Output.all(
            bearer_token=bearer_token,
            username=username,
            password=password,
            tls_client_config=tls_client_config,
            aws_auth_config=aws_auth_config,
            exec_provider_config=exec_provider_config,
            proxy_url=proxy_url,
            disable_compression=disable_compression,
        ).apply(lambda given: cluster_config_text(respell(ClusterConfig, given)))
        arguments = {
            "name": name,
            "server": server,
            "project": project,
            "namespaces": namespaces,
            "cluster_resources": cluster_resources,
            "shard": shard,
            "config": config,
        }
        super().__init__(resource_name, "cluster", metadata, arguments, opts, **common)
        self.server = self._once_written(server)
        self.cluster_name = self._once_written(name)
