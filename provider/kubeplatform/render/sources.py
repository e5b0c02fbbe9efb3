"""Where a pipeline finds the objects and schemas that it asks for."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol
from urllib.parse import quote

from kubeplatform.model.ref import Ref, describe, group_of
from kubeplatform.model.values import Manifest, dig
from kubeplatform.render.objects import OBJECT, RenderError, label, meta, require_shape, type_of

_GVK = "x-kubernetes-group-version-kind"
_OPENAPI = {"components": {"schemas": {"*": {_GVK: [{"group": str, "version": str}]}}}}
_MOST_SCHEMA_NODES = 100_000


class Source(Protocol):
    def get(self, ref: Ref) -> Manifest | None: ...

    def select(
        self, api_version: str, kind: str, namespace: str, labels: Mapping[str, str]
    ) -> Iterable[Manifest]:
        """In any order. No namespace means every namespace."""

    def openapi(self, api_version: str) -> Manifest | None:
        """The OpenAPI v3 document of a group and version."""


class MemorySource:
    """The objects and documents of one request. Of two objects with one address, the last wins."""

    def __init__(self, objects: Iterable[Manifest] = (), documents: Sequence[Manifest] = ()) -> None:
        self._objects: dict[Ref, Manifest] = {}
        for manifest in objects:
            require_shape(manifest, OBJECT, describe(manifest))
            self._objects[address_of(manifest)] = manifest
        self._documents: dict[tuple[str, str], Manifest] = {}
        for document in documents:
            require_shape(document, _OPENAPI, "OpenAPI document")
            for schema in _components(document).values():
                for gvk in dig(schema, _GVK) or ():
                    self._documents.setdefault((gvk.get("group") or "", gvk.get("version")), document)

    def get(self, ref: Ref) -> Manifest | None:
        return self._objects.get(ref)

    def select(
        self, api_version: str, kind: str, namespace: str, labels: Mapping[str, str]
    ) -> Iterable[Manifest]:
        return [
            manifest
            for ref, manifest in self._objects.items()
            if (ref.api_version, ref.kind) == (api_version, kind)
            and namespace in ("", ref.namespace)
            and has_labels(manifest, labels)
        ]

    def openapi(self, api_version: str) -> Manifest | None:
        return self._documents.get((group_of(api_version), api_version.rpartition("/")[2]))


def address_of(manifest: Manifest) -> Ref:
    """`Ref.of`, for an object that may lack any part of its address."""
    return Ref(*type_of(manifest), meta(manifest, "name"), meta(manifest, "namespace"))


def has_labels(manifest: Manifest, labels: Mapping[str, str]) -> bool:
    own = dig(manifest, "metadata", "labels") or {}
    return all(key in own and label(manifest, key) == value for key, value in labels.items())


def as_credentials(manifest: Manifest) -> Manifest:
    """Credentials that name no kind are a Secret."""
    return manifest if manifest.get("kind") else {**manifest, "apiVersion": "v1", "kind": "Secret"}


def with_string_data_encoded(manifest: Manifest) -> Manifest:
    """A Secret as a cluster would store it. Anything else is returned as it is."""
    if type_of(manifest) != ("v1", "Secret") or "stringData" not in manifest:
        return manifest
    require_shape(manifest, {"data": {}, "stringData": {"*": str}}, describe(manifest))
    texts = manifest["stringData"] or {}
    encoded = {key: base64.b64encode((text or "").encode()).decode() for key, text in texts.items()}
    rest = {key: value for key, value in manifest.items() if key != "stringData"}
    return {**rest, "data": {**(manifest.get("data") or {}), **encoded}}


def secret_data(secret: Manifest) -> dict[str, bytes]:
    require_shape(secret, {"data": {"*": str}}, describe(secret))
    decoded = {}
    for key, value in (secret.get("data") or {}).items():
        try:
            decoded[key] = base64.b64decode("".join((value or "").splitlines()), validate=True)
        except ValueError:
            raise RenderError(f"{describe(secret)}: data.{key} is not base64; encode it") from None
    return decoded


def openapi_path(api_version: str) -> str:
    """Where a cluster serves the document of a group and version."""
    return f"/openapi/v3/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"


def find_schema(source: Source, api_version: str, kind: str) -> Manifest | None:
    """The schema of just this kind, with its references inlined."""
    components = _components(source.openapi(api_version) or {})
    wanted = (group_of(api_version), api_version.rpartition("/")[2], kind)
    for name, schema in components.items():
        gvks = dig(schema, _GVK) or ()
        if [(gvk.get("group") or "", gvk.get("version"), gvk.get("kind")) for gvk in gvks] == [wanted]:
            return _inline(components, name)
    return None


def _components(document: Manifest) -> Manifest:
    return dig(document, "components", "schemas") or {}


def _inline(components: Manifest, root: str) -> Manifest:
    budget = iter(range(_MOST_SCHEMA_NODES))

    def visit(schema: Any, inside: tuple[str, ...]) -> Any:
        if not isinstance(schema, dict):
            return schema
        if next(budget, None) is None:
            raise RenderError(f"the schema {root} expands to more than {_MOST_SCHEMA_NODES} fields")
        # Kubernetes wraps a reference in allOf, so that it can have a description beside it.
        wrapped = schema.get("allOf") if isinstance(schema.get("allOf"), list) else None
        references = (dig(each, "$ref") for each in (schema, *(wrapped or ())))
        if reference := next(filter(None, references), None):
            name = str(reference).removeprefix("#/components/schemas/")
            if name in inside:
                return {"type": "object"}
            if not components.get(name):
                raise RenderError(f"the schema {root} refers to {reference}, which its document lacks")
            schema, inside = components[name], (*inside, name)
        result = dict(schema)
        if isinstance(properties := schema.get("properties"), dict):
            result["properties"] = {key: visit(value, inside) for key, value in properties.items()}
        for key in ("items", "additionalProperties"):
            if key in schema:
                result[key] = visit(schema[key], inside)
        return result

    inlined: Manifest = visit({"$ref": root}, ())
    return inlined
