"""Argo CD, managed through Kubernetes alone."""

from kubeplatform.families.argocd.lua import Health, LuaError, run_health_script
from pulumi_kubeplatform.argocd.application import Application, AppProject
from pulumi_kubeplatform.argocd.cluster import Cluster
from pulumi_kubeplatform.argocd.gitops_project import GitOpsApplicationArgs, GitOpsProject
from pulumi_kubeplatform.argocd.repository import RepoCreds, Repository, RepositoryArgs
from pulumi_kubeplatform.argocd.settings import (
    GpgKey,
    KustomizeOptions,
    ProjectToken,
    RepositoryCertificate,
    ResourceOverride,
)

__all__ = [
    "AppProject",
    "Application",
    "Cluster",
    "GitOpsApplicationArgs",
    "GitOpsProject",
    "GpgKey",
    "Health",
    "KustomizeOptions",
    "LuaError",
    "ProjectToken",
    "RepoCreds",
    "Repository",
    "RepositoryArgs",
    "RepositoryCertificate",
    "ResourceOverride",
    "run_health_script",
]
