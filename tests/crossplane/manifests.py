"""Small manifests to build tests from."""

from kubeplatform.render.runtimes import RUNTIME, TARGET

TEXT = {"type": "string"}
OPEN_SPEC = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def manifest(api_version, kind, name, namespace=None, /, **body):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **body.pop("metadata", {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def xrd(group, kind="App", schema=OPEN_SPEC, *, api="v2", **spec):
    plural = f"{kind.lower()}s"
    root = {"type": "object", "properties": {"spec": schema}}
    version = {"name": "v1", "served": True, "referenceable": True, "schema": {"openAPIV3Schema": root}}
    spec = {"group": group, "names": {"kind": kind, "plural": plural}, "versions": [version], **spec}
    api_version = f"apiextensions.crossplane.io/{api}"
    return manifest(api_version, "CompositeResourceDefinition", f"{plural}.{group}", spec=spec)


def step(function, name="compose", given=None, **fields):
    own = {"input": {"apiVersion": "fn.test/v1", "kind": "Input", **given}} if given else {}
    return {"step": name, "functionRef": {"name": function}, **own, **fields}


def composition(name, group, *steps, kind="App", metadata=None):
    spec = {"compositeTypeRef": {"apiVersion": f"{group}/v1", "kind": kind}, "pipeline": list(steps)}
    return manifest("apiextensions.crossplane.io/v1", "Composition", name, spec=spec, metadata=metadata or {})


def function(name, address=None, package="registry.example.org/functions/test:v1"):
    metadata = {"annotations": {RUNTIME: "Development", TARGET: address}} if address else {}
    return manifest("pkg.crossplane.io/v1", "Function", name, spec={"package": package}, metadata=metadata)


def operation(name, *steps, kind="Operation", **spec):
    run = {"mode": "Pipeline", "pipeline": list(steps)}
    spec = {**run, **spec} if kind == "Operation" else {"operationTemplate": {"spec": run}, **spec}
    return manifest("ops.crossplane.io/v1alpha1", kind, name, spec=spec)


def config_map(name=None, /, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name} if name else {}, "data": data}
