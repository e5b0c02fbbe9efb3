"""Small manifests for bundles. None names a namespace."""


def make(api_version, kind, name, notes=None, **body):
    """`notes` are annotations. A key with no slash is one of kapp's."""
    annotations = {
        key if "/" in key else f"kapp.k14s.io/{key}": value for key, value in (notes or {}).items()
    }
    metadata = {"name": name, **({"annotations": annotations} if annotations else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def config_map(name, notes=None, **data):
    return make("v1", "ConfigMap", name, notes, data=data or {"a": "1"})


def deployment(name, notes=None, *, selector="web", settings=None, **spec):
    container = {"name": "main", "image": "example.com/web:1"}
    if settings:
        container["envFrom"] = [{"configMapRef": {"name": settings}}]
    labels = {"run": selector}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    return make(
        "apps/v1",
        "Deployment",
        name,
        notes,
        spec={"selector": {"matchLabels": labels}, "template": template, **spec},
    )


def crd(group, kind="Widget", scope="Namespaced", versions=("v1",)):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    plural = f"{kind.lower()}s"
    served = [
        {"name": name, "served": True, "storage": name == versions[0], "schema": schema} for name in versions
    ]
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": served}
    return make("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)
