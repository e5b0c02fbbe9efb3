"""The kinds that Argo CD reads."""

from kubeplatform.families.argocd.models.application import Application
from kubeplatform.families.argocd.models.project import AppProject
from kubeplatform.model.kind import Kind

APPLICATION = Kind(
    name="argocd:Application",
    api_version="argoproj.io/v1alpha1",
    kind="Application",
    plural="applications",
    namespaced=True,
    status_subresource=False,
    model=Application,
)
APP_PROJECT = Kind(
    name="argocd:AppProject",
    api_version="argoproj.io/v1alpha1",
    kind="AppProject",
    plural="appprojects",
    namespaced=True,
    status_subresource=False,
    model=AppProject,
)
KINDS = (APPLICATION, APP_PROJECT)
