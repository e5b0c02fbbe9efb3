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
    """A dynamic provider that does nothing but store its inputs: Pulumi's own cost."""
    return f"""{_EACH}
from pulumi.dynamic import CreateResult, Resource, ResourceProvider

class Nothing(ResourceProvider):
    serialize_as_secret_always = False

    def configure(self, request):
        if {delay}:  # The host has four threads, and a floor must sleep in parallel.
            import concurrent.futures, gc
            for found in gc.get_objects():
                if type(found) is concurrent.futures.ThreadPoolExecutor:
                    found._max_workers = 1000

    def create(self, props):
        import time
        time.sleep({delay})
        return CreateResult(props["metadata"]["name"], {{}})

class Floor(Resource):
    pass

for each in objects:
    Floor(Nothing(), each["metadata"]["name"], dict(each))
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
