"""EKS clusters and EC2 instance types, looked up with boto3. Install `pulumi-kubeplatform[aws]`."""

from pulumi_kubeplatform.aws.ec2 import node_types
from pulumi_kubeplatform.aws.eks import argocd_cluster, eks_provider

__all__ = ["argocd_cluster", "eks_provider", "node_types"]
