"""A confidential runtime on the worker nodes, and a workload that starts once it is installed."""

import pulumi

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import coco

runtime = coco.ConfidentialRuntime(
    "confidential",
    tee="snp",
    tolerations=[{"key": "example.com/confidential", "operator": "Exists"}],
)

namespace = kp.Object("payroll", manifest={"apiVersion": "v1", "kind": "Namespace"})
labels = {"app": "ledger"}
kp.Object(
    "ledger",
    manifest={
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"namespace": namespace.name},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "runtimeClassName": runtime.runtime_class,
                    "containers": [{"name": "ledger", "image": "registry.example.com/ledger:1.4"}],
                },
            },
        },
    },
)

pulumi.export("runtime_class", runtime.runtime_class)
