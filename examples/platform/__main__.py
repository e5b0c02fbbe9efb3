"""A small platform: machines, a cluster and a project for one team, and that team's applications."""

import pulumi

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd, coco, vcluster

IN_CLUSTER = "https://kubernetes.default.svc"
config = pulumi.Config()

# Machines, and who may use them.
metal = vcluster.NodeProvider(
    "metal",
    spec={"terraform": {"node_template": {"git": {"repository": "https://git.example.com/infra/nodes"}}}},
)
small = vcluster.NodeType(
    "small", spec={"provider_ref": metal.name, "resources": {"cpu": "4", "memory": "16Gi"}}
)
large = vcluster.NodeType(
    "large", spec={"provider_ref": metal.name, "resources": {"cpu": "32", "memory": "128Gi"}}
)
edge = vcluster.Cluster("edge", spec={"display_name": "Edge", "network_peer": True})
team = vcluster.Project(
    "shop-team",
    spec={
        "allowed_clusters": [{"name": edge.name}],
        "allowed_node_types": [{"name": small.name}, {"name": large.name}],
    },
)

# A runtime class for workloads whose memory the host must not read.
runtime = coco.ConfidentialRuntime("confidential", tee="snp")

# What the team may deploy, and what it does.
namespace = kp.Object("argocd", manifest={"apiVersion": "v1", "kind": "Namespace"})
project = argocd.AppProject(
    "shop",
    metadata={"namespace": namespace.name},
    spec={
        "source_repos": ["https://git.example.com/shop/*"],
        "destinations": [{"server": IN_CLUSTER, "namespace": "shop-*"}],
    },
)
for name in ("cart", "catalog"):
    application = argocd.Application(
        name,
        metadata={"namespace": namespace.name},
        spec={
            "project": project.name,
            "source": {
                "repo_url": config.get(f"{name}Repository", f"https://git.example.com/shop/{name}"),
                "target_revision": config.get(f"{name}Revision", "v1.0.0"),
                "path": "deploy",
            },
            "destination": {"server": IN_CLUSTER, "namespace": f"shop-{name}"},
            "sync_policy": {"automated": {"prune": True}},
        },
    )
    pulumi.export(name, application.status.health)

pulumi.export("runtime_class", runtime.runtime_class)
