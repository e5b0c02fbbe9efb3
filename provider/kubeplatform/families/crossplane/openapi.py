"""From a user's pydantic model to the structural schema that an XRD takes."""

from typing import Any

from pydantic import BaseModel
from pydantic.errors import PydanticUserError

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import Manifest

_ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_SAME_IN_BOTH = (
    *("type", "description", "format", "enum", "pattern", "required", "minimum", "maximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
)


def schema_of(model: type[BaseModel]) -> Manifest:
    """Fields keep their aliases. Validators written in Python have no counterpart, and are left out."""
    try:
        root = model.model_json_schema()
    except PydanticUserError as error:
        raise PlatformError(f"{model.__name__} has no JSON schema: {error.message}") from error
    return _convert(root, root.get("$defs", {}), model.__name__, ())


def _convert(schema: Manifest, named: Manifest, where: str, inside: tuple[str, ...]) -> Manifest:
    def refuse(what: str) -> PlatformError:
        return PlatformError(
            f"{where} is {what}, which a Kubernetes schema cannot express; simplify it, or use Any"
        )

    if reference := schema.get("$ref"):
        if reference in inside:
            raise refuse("recursive")
        target = named[reference.rpartition("/")[2]]
        return _convert({**target, **_without(schema, "$ref")}, named, where, (*inside, reference))
    if "anyOf" in schema or "oneOf" in schema:
        choices = [each for each in schema.get("anyOf") or schema["oneOf"] if each.get("type") != "null"]
        rest = _without(schema, "anyOf", "oneOf")
        if len(choices) == 1:
            return _convert({**choices[0], **rest}, named, where, inside)
        types = {each.get("type") for each in choices}
        if types == {"integer", "number"}:
            return _convert({**rest, "type": "number"}, named, where, inside)
        if types != {"integer", "string"}:
            raise refuse("a union")
        return _convert({**rest, "x-kubernetes-int-or-string": True}, named, where, inside)
    if "prefixItems" in schema:
        raise refuse("a tuple of fixed length")

    result = {
        key: value for key, value in schema.items() if key in _SAME_IN_BOTH or key.startswith("x-kubernetes-")
    }
    # A secret's default would read "**********". It is sent with each composite instead.
    if schema.get("default") is not None and not schema.get("writeOnly"):
        result["default"] = _without_nulls(schema["default"])
    if "const" in schema:
        result["enum"] = [schema["const"]]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if exclusive in schema:
            result |= {bound: schema[exclusive], exclusive: True}

    others = schema.get("additionalProperties")
    if "properties" in schema:
        fields = schema["properties"].items()
        result["properties"] = {
            name: _convert(each, named, f"{where}.{name}", inside) for name, each in fields
        }
        # A server drops a null, so a field that may be None cannot be required.
        required = [
            name for name in result.pop("required", ()) if not _may_be_null(schema["properties"][name])
        ]
        result |= ({"required": required} if required else {}) | (_ANYTHING if others else {})
    elif isinstance(others, dict) and others:
        result["additionalProperties"] = _convert(others, named, f"{where}[]", inside)
    elif schema.get("type") == "array":
        result["items"] = _convert(schema.get("items", {}), named, f"{where}[]", inside)
        if schema.get("uniqueItems") and result["items"].get("type") not in (None, "object", "array"):
            result["x-kubernetes-list-type"] = "set"
    elif schema.get("type", "object") == "object" and "x-kubernetes-int-or-string" not in result:
        result |= _ANYTHING
    return result


def _may_be_null(schema: Manifest) -> bool:
    return any(each.get("type") == "null" for each in schema.get("anyOf", ()))


def _without(schema: Manifest, *keys: str) -> Manifest:
    return {key: value for key, value in schema.items() if key not in keys}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
