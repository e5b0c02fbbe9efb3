"""CcRuntimes and nodes to test with."""

import copy

from kubeplatform.families.coco.operator import API_VERSION
from kubeplatform.families.coco.recipes import operator_spec

POOL = {"example.com/tee": "snp"}
DONE = {"katacontainers.io/kata-runtime": "true"}


def runtime(name="confidential", *, spec=None, annotations=None, **config):
    """A sound CcRuntime with some fields of its spec and its config changed. None removes one."""

    def merged(fields, changes):
        return {key: value for key, value in {**fields, **changes}.items() if value is not None}

    sound = copy.deepcopy(operator_spec("snp", node_selector=POOL))
    return {
        "apiVersion": API_VERSION,
        "kind": "CcRuntime",
        "metadata": merged({"name": name}, {"annotations": annotations}),
        "spec": merged(sound, {"config": merged(sound["config"], config), **(spec or {})}),
    }


def node(name, labels=POOL, taints=()):
    metadata = {"name": name, "labels": dict(labels)}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": list(taints)}}


class Listing:
    """A cluster that can only list the objects given. Listing a kind in `errors` raises that error."""

    def __init__(self, *objects, errors=None):
        self.objects, self.errors = objects, errors or {}

    def list(self, api_version, kind, namespace="", *, labels=None):
        if kind in self.errors:
            raise self.errors[kind]
        return [
            each
            for each in self.objects
            if each["kind"] == kind and (labels or {}).items() <= each["metadata"].get("labels", {}).items()
        ]
