"""Short ways to write the platform's objects, and to check them."""

import json

from kubeplatform.families import kind_of
from kubeplatform.model.kind import Subject

API = "management.loft.sh/v1"


def make(kind, name="it", /, *, namespace=None, status=None, metadata=None, **spec):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **(metadata or {})}
    manifest = {"apiVersion": API, "kind": kind, "metadata": metadata, "spec": spec}
    return manifest if status is None else {**manifest, "status": status}


def subject(manifest, **fields):
    return manifest if isinstance(manifest, Subject) else Subject(manifest, kind_of(manifest), **fields)


def instance(name="dev", /, *, template="small", version=None, values=None, **spec):
    reference = {"name": template, **({"version": version} if version else {})}
    parameters = {} if values is None else {"parameters": json.dumps(values)}
    return make(
        "VirtualClusterInstance", name, namespace="p-shop", templateRef=reference, **parameters, **spec
    )


def terraform(name, *node_types, **spec):
    return make("NodeProvider", name, terraform={"nodeTypes": list(node_types)}, **spec)


def sized(name, cpu, memory, extra=None, **fields):
    return {"name": name, "resources": {"cpu": cpu, "memory": memory, **(extra or {})}, **fields}


def condition(type_, status, **fields):
    return {"type": type_, "status": str(status), "lastTransitionTime": "2026-01-01T00:00:00Z", **fields}
