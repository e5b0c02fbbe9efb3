"""Nodes, a connected cluster, and a team's project with a virtual cluster and a node of its own."""

import pulumi

from pulumi_kubeplatform import vcluster

pool = vcluster.NodePool(
    "cloud",
    terraform={"node_template": {"git": {"repository": "https://git.example.com/nodes", "tag": "v1.2.0"}}},
    properties={"region": "eu-west-1"},
    node_types={
        "small": {"resources": {"cpu": 2, "memory": "4Gi"}},
        "large": {"resources": {"cpu": 8, "memory": "32Gi"}, "max_capacity": 4},
        "gpu": {"resources": {"cpu": 8, "memory": "32Gi", "nvidia.com/gpu": 1}, "max_capacity": 1},
    },
)

# With no kubeconfig, the cluster joins through an agent: install that with `edge.agent_values`.
edge = vcluster.ConnectedCluster("edge", access={"loft-cluster-admin": ["operators"]})

research = vcluster.TeamProject(
    "research",
    groups=["research"],
    quotas={"virtualclusterinstances": 3, "nodeclaims": 5},
    node_types=[pool.all_node_types],
    templates={
        "research-standard": {
            "versions": [
                {
                    "version": "1.0.0",
                    "parameters": [
                        {"variable": "idleHours", "type": "number", "min": 1, "max": 72, "default_value": "8"}
                    ],
                    "template": {
                        "helm_release": {
                            "chart": {"version": "0.32.1"},
                            "values": {"sleep": {"auto": {"afterInactivity": "{{ .Values.idleHours }}h"}}},
                        }
                    },
                }
            ]
        }
    },
    virtual_clusters={
        "lab": {"template": "research-standard", "version": "1.x.x", "parameters": {"idleHours": 2}}
    },
)

# The preview says which node type this is expected to get, and why not the others.
trainer = vcluster.NodeClaim(
    "trainer",
    project=research.name,
    spec={
        "provider_ref": pool.name,
        "vcluster_ref": research.virtual_clusters["lab"].name,
        "desired_capacity": {"cpu": 4, "memory": "16Gi"},
    },
)

pulumi.export("node_type", trainer.status.node_type)
pulumi.export("lab_namespace", research.virtual_clusters["lab"].status.namespace)
