"""The resources that own entries of Argo CD's shared objects."""

from kubeplatform.families.argocd.parts.certificates import GPG_KEY, REPOSITORY_CERTIFICATE
from kubeplatform.families.argocd.parts.kustomize import KUSTOMIZE_OPTIONS
from kubeplatform.families.argocd.parts.overrides import RESOURCE_OVERRIDE
from kubeplatform.families.argocd.parts.tokens import PROJECT_TOKEN

__all__ = [
    "GPG_KEY",
    "KUSTOMIZE_OPTIONS",
    "PARTS",
    "PROJECT_TOKEN",
    "REPOSITORY_CERTIFICATE",
    "RESOURCE_OVERRIDE",
]

PARTS = (GPG_KEY, KUSTOMIZE_OPTIONS, PROJECT_TOKEN, REPOSITORY_CERTIFICATE, RESOURCE_OVERRIDE)
