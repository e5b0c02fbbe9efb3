"""From a bare cluster to a platform: pulumi-kubernetes installs the operators, and we use them.

The first preview runs before any of their CRDs exist. It checks what it can, and says what it could not.
"""

import pulumi
import pulumi_kubernetes as k8s
from pulumi_kubernetes.helm.v3 import Release

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd, coco, crossplane, vcluster

config = pulumi.Config()

# One connection for both, so that they cannot aim at different clusters.
cluster = k8s.Provider("cluster", context=config.get("context"))
providers = [cluster, kp.Provider("cluster", kubernetes=cluster)]


def install(name: str, chart: str, repository: str, version: str, namespace: str) -> pulumi.ResourceOptions:
    """Install a chart. What takes the options returned comes after it, and is deleted before it."""
    release = Release(
        name,
        name=name,
        chart=chart,
        version=version,
        repository_opts={"repo": repository},
        namespace=namespace,
        create_namespace=True,
        opts=pulumi.ResourceOptions(provider=cluster),
    )
    return pulumi.ResourceOptions(providers=providers, depends_on=[release])


with_argocd = install("argocd", "argo-cd", "https://argoproj.github.io/argo-helm", "10.9.2", "argocd")
project = argocd.AppProject(
    "shop",
    with_argocd,
    metadata={"namespace": "argocd"},
    spec={
        "source_repos": ["https://git.example.com/shop/*"],
        "destinations": [{"server": "https://kubernetes.default.svc", "namespace": "shop-*"}],
    },
)

with_crossplane = install(
    "crossplane", "crossplane", "https://charts.crossplane.io/stable", "2.0.2", "crossplane-system"
)
crossplane.Function(
    "function-auto-ready",
    with_crossplane,
    spec={"package": "xpkg.crossplane.io/crossplane-contrib/function-auto-ready:v0.5.0"},
)

with_platform = install("loft", "vcluster-platform", "https://charts.loft.sh", "4.11.2", "vcluster-platform")
vcluster.Team("shop", with_platform, spec={"display_name": "Shop", "groups": ["shop-developers"]})

# Confidential Containers needs no operator any more: its chart is the whole install.
runtime = coco.ConfidentialRuntime(
    "confidential", pulumi.ResourceOptions(providers=providers), tee="snp", installer="helm"
)

pulumi.export("project", project.name)
pulumi.export("runtime_class", runtime.runtime_class)
