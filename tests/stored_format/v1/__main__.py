"""The program that made `export.json`. Neither file is ever edited: programs must keep working too."""

import pulumi

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd, coco, crossplane, vcluster

for name in ("argocd", "shop"):
    kp.Object(name, manifest={"apiVersion": "v1", "kind": "Namespace"})

settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "shop"}, "data": {"a": "1"}}
kp.Object(
    "settings",
    manifest=settings,
    rules=kp.rules.config(rebase=[kp.rules.keep(["data", "a"])]),
    remove_added=True,
    opts=pulumi.ResourceOptions(
        provider=kp.Provider("explicit"), custom_timeouts=pulumi.CustomTimeouts(delete="1m")
    ),
)
versioned = {"name": "versioned", "annotations": {"kapp.k14s.io/versioned": ""}}
secret = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "db"},
    "stringData": {"password": "x1y2z3"},
}
kp.Bundle("bundle", objects=[{**settings, "metadata": versioned}, secret], namespace="shop")

argocd.RepoCreds("git", url="https://git.example.com/", username="git", password="x1y2z3")
shop = argocd.GitOpsProject(
    "shop",
    repositories=["https://git.example.com/shop/deploy"],
    destinations=[{"server": "https://kubernetes.default.svc", "namespace": "shop"}],
)
argocd.Application(
    "cart",
    metadata={"namespace": "argocd"},
    spec={
        "project": shop.name,
        "source": {
            "repo_url": "https://git.example.com/shop/deploy",
            "path": "cart",
            "helm": {"values_object": {"null": None, "big": 2**60, "key": pulumi.Output.secret("x1y2z3")}},
        },
        "destination": {"server": "https://kubernetes.default.svc", "namespace": "shop"},
    },
    sync=True,
    cascade=True,
)
argocd.ResourceOverride("health", group="example.com", kind="Queue", health_lua='return {status = "Healthy"}')
argocd.ProjectToken("ci", project=shop.name, role="deployer")

git = {"repository": "https://git.example.com/infra/nodes"}
vcluster.NodePool(
    "pool",
    terraform={"node_template": {"git": git}},
    node_types={"small": {"resources": {"cpu": "4", "memory": "16Gi"}}},
)
vcluster.ConnectedCluster("edge", access={"view": ["billing"]})
template = vcluster.VirtualClusterTemplate("standard", spec={"template": {}})
kp.Tenant(
    "billing",
    platform_url="https://platform.example.com",
    template=template.name,
    repositories=["https://git.example.com/billing/deploy"],
    applications={"web": {"path": "web"}},
)

coco.ConfidentialRuntime("confidential", tee="snp")

crossplane.Function("compose", spec={"package": "registry.example.org/compose:v1"})
databases = crossplane.PlatformApi(
    "databases",
    group="platform.example.org",
    kind="Database",
    schema={"type": "object", "properties": {"size": {"type": "integer"}}},
    compositions={"standard": [{"step": "compose", "function_ref": {"name": "compose"}}]},
)
databases.composite("orders", metadata={"namespace": "shop"}, spec={"size": 1})
