"""Compares a model with the schema of an upstream CRD. Paths read `spec.sources[].helm.values`."""

from kubeplatform.codegen.crds import schema_of

ENVELOPE = {"apiVersion", "kind", "metadata", "status"}


def crd_schema(crd, version=None):
    """The schema of one version of a CRD, or of its first. Old CRDs have one for all versions."""
    served = next(each for each in crd["spec"]["versions"] if version in (None, each["name"]))
    return (served.get("schema") or crd["spec"]["validation"])["openAPIV3Schema"]


def schema_gaps(model, schema):
    """A line for each upstream field that `model` (a `Kind.model`) lacks, or would wrongly refuse."""
    return list(_gaps(schema_of(model), _body(schema), ""))


def fields_beyond(model, *schemas):
    """The paths in `model` that none of the schemas has."""
    return sorted(set.intersection(*(set(_beyond(schema_of(model), each, "")) for each in schemas)))


def _body(schema):
    properties = {name: field for name, field in schema["properties"].items() if name not in ENVELOPE}
    return {**schema, "properties": properties}


def _type(schema):
    return "int-or-string" if schema.get("x-kubernetes-int-or-string") else schema.get("type", "any")


def _children(schema, path):
    children = {f"{path}.{name}".lstrip("."): field for name, field in schema.get("properties", {}).items()}
    for key, suffix in (("items", "[]"), ("additionalProperties", "{}")):
        if isinstance(schema.get(key), dict):
            children[path + suffix] = schema[key]
    return children


def _gaps(ours, theirs, path):
    if _type(theirs) not in (_type(ours), "any"):
        yield f"{path}: {_type(ours)} in the model, {_type(theirs)} upstream"
        return
    if "enum" in ours and (refused := set(theirs.get("enum", ())) - set(ours["enum"])):
        yield f"{path}: the model refuses {sorted(refused)}"
    if "properties" in theirs:
        for name in sorted(set(ours.get("required", ())) - set(theirs.get("required", ()))):
            yield f"{path}.{name}: required only in the model".lstrip(".")
    known = _children(ours, path)
    for child, schema in _children(theirs, path).items():
        if child in known:
            yield from _gaps(known[child], schema, child)
        else:
            yield f"{child}: not in the model"


def _beyond(ours, theirs, path, absent=False):
    known = _children(theirs, path)
    if not known and not absent:  # Upstream does not say what is inside, as with embedded metadata.
        return
    for child, schema in _children(ours, path).items():
        if child not in known:
            yield child
        yield from _beyond(schema, known.get(child, {}), child, absent=child not in known)
