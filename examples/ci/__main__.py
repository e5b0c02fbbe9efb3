"""One team's Argo CD project, its repository's credentials and an application."""

import pulumi

from pulumi_kubeplatform import argocd

IN_CLUSTER = "https://kubernetes.default.svc"
config = pulumi.Config()

project = argocd.AppProject(
    "shop",
    metadata={"namespace": "argocd"},
    spec={
        "source_repos": ["https://git.example.com/shop/*"],
        "destinations": [{"server": IN_CLUSTER, "namespace": "shop-*"}],
    },
)
argocd.Repository(
    "cart-repository",
    url="https://git.example.com/shop/cart",
    username="deploy",
    password=config.require_secret("gitPassword"),
)
argocd.Application(
    "cart",
    metadata={"namespace": "argocd"},
    spec={
        "project": project.name,
        "source": {
            "repo_url": "https://git.example.com/shop/cart",
            "target_revision": config.get("cartRevision", "v1.0.0"),
            "path": "deploy",
        },
        "destination": {"server": IN_CLUSTER, "namespace": "shop-cart"},
        "sync_policy": {"automated": {"prune": True}},
    },
)
