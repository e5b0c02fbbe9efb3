"""The Pulumi programs that are measured. All declare the same Applications."""

from kubeplatform.sandbox.controllers import DELAY

NAMESPACE = "argocd"
COLLECTION = f"/apis/argoproj.io/v1alpha1/namespaces/{NAMESPACE}/applications"
_IN_CLUSTER = "https://kubernetes.default.svc"

PREREQUISITES = [
    {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}},
    {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "AppProject",
        "metadata": {"name": "shop", "namespace": NAMESPACE},
        "spec": {
            "sourceRepos": ["https://git.example.com/shop/*"],
            "destinations": [{"server": _IN_CLUSTER, "namespace": "shop-*"}],
        },
    },
]


def applications(count: int, delay: int = 0) -> list[dict[str, object]]:
    annotations = {"annotations": {DELAY: str(delay)}} if delay else {}
    return [
        {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": f"app-{index}", "namespace": NAMESPACE, **annotations},
            "spec": {
                "project": "shop",
                "source": {
                    "repoURL": f"https://git.example.com/shop/app-{index}",
                    "path": "deploy",
                    "targetRevision": "main",
                },
                "destination": {"server": _IN_CLUSTER, "namespace": f"shop-{index}"},
                "syncPolicy": {"automated": {"prune": True}},
            },
        }
        for index in range(count)
    ]


_EACH = """
import json

with open("objects.json") as file:
    objects = json.load(file)
"""


def floor(delay: int = 0) -> str:
    provider = f"Sleeper({delay})" if delay else "Echo()"
    return f"""{_EACH}
import floor

for each in objects:
    floor.Floor(floor.{provider}, each["metadata"]["name"], dict(each))
"""


def typed(*, wait: bool = False) -> str:
    return f"""{_EACH}
from pulumi_kubeplatform import argocd

for each in objects:
    argocd.Application(each["metadata"]["name"], metadata=each["metadata"], spec=each["spec"], wait={wait})
"""


BUNDLE = """
import pulumi_kubeplatform as kp

kp.Bundle("applications", files=["objects.yaml"], wait=False)
"""

CUSTOM_RESOURCES = f"""{_EACH}
from pulumi_kubernetes.apiextensions import CustomResource

for each in objects:
    CustomResource(
        each["metadata"]["name"],
        api_version=each["apiVersion"],
        kind=each["kind"],
        metadata=each["metadata"],
        spec=each["spec"],
    )
"""
