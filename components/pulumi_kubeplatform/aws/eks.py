"""An EKS cluster by name, as a Provider or as a destination of Argo CD."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

import pulumi

from kubeplatform.kube.aws import require_boto3
from kubeplatform.kube.eks import EksCluster, describe_eks
from pulumi_kubeplatform.aws._errors import without_traceback
from pulumi_kubeplatform.provider import Provider

if TYPE_CHECKING:
    from pulumi_kubeplatform.argocd import Cluster


def eks_provider(
    resource_name: str,
    opts: pulumi.ResourceOptions | None = None,
    *,
    cluster_name: pulumi.Input[str] | None = None,
    region: pulumi.Input[str] | None = None,
    profile: pulumi.Input[str] | None = None,
    role_arn: pulumi.Input[str] | None = None,
    **settings: Any,
) -> Provider:
    """A `kp.Provider` that signs its own tokens, as `role_arn` if that is given. State holds no token.

    `cluster_name` defaults to the resource's name. Other keywords are the Provider's own.
    """
    with without_traceback():
        require_boto3("reach an EKS cluster")
    return Provider(
        resource_name,
        opts=opts,
        eks_cluster=_cluster_name("eks_provider", resource_name, cluster_name),
        aws_region=region,
        aws_profile=profile,
        aws_role_arn=role_arn,
        **settings,
    )


def argocd_cluster(
    resource_name: str,
    opts: pulumi.ResourceOptions | None = None,
    *,
    cluster_name: pulumi.Input[str] | None = None,
    region: pulumi.Input[str] | None = None,
    profile: pulumi.Input[str] | None = None,
    role_arn: pulumi.Input[str] | None = None,
    lookup_role_arn: pulumi.Input[str] | None = None,
    **settings: Any,
) -> Cluster:
    """An `argocd.Cluster` with the EKS cluster's address and CA, to which Argo CD signs in as `role_arn`.

    `profile` and `lookup_role_arn` serve this program's lookup only, and are not stored.
    `cluster_name` defaults to the resource's name. Other keywords are the Cluster's own.
    """
    from pulumi_kubeplatform.argocd import Cluster

    async def look_up(given: dict[str, Any]) -> EksCluster:
        with without_traceback():
            return await asyncio.to_thread(describe_eks, **given)

    if derived := sorted(settings.keys() & {"server", "tls_client_config", "aws_auth_config"}):
        raise pulumi.RunError(
            f"aws.argocd_cluster {resource_name}: {derived[0]} comes from EKS; "
            "leave it out, or use argocd.Cluster"
        )
    name = _cluster_name("argocd_cluster", resource_name, cluster_name)
    lookup = pulumi.Output.all(name=name, region=region, profile=profile, role_arn=lookup_role_arn)
    found: pulumi.Output[EksCluster] = lookup.apply(look_up)
    return Cluster(
        resource_name,
        opts,
        server=found.apply(lambda cluster: cluster.endpoint),
        tls_client_config={"ca_data": found.apply(lambda cluster: cluster.ca_data)},
        aws_auth_config={"cluster_name": name, "role_arn": role_arn},
        **settings,
    )


def _cluster_name(function: str, resource_name: str, given: pulumi.Input[str] | None) -> pulumi.Input[str]:
    """A Provider whose EKS cluster has no name would fall back to the default kubeconfig's."""

    def require(name: object) -> str:
        if not isinstance(name, str) or not name:
            raise pulumi.RunError(
                f"aws.{function} {resource_name}: cluster_name is empty or no string; name the cluster"
            )
        return name

    if given is None or isinstance(given, str):
        return require(resource_name if given is None else given)
    return pulumi.Output.all(given).apply(lambda known: require(known[0]))
