"""The parameters of Apps and templates, judged as the vendor's CLI judges them.

No text here repeats a value, since it may be a password.
"""

import re
from functools import lru_cache
from typing import Any

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import Manifest

TEXT_TYPES = ("string", "multiline", "password")
TYPES = (*TEXT_TYPES, "boolean", "number")

_BOOLEANS = {"1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"}
_INTEGER = re.compile(r"[+-]?\d{1,18}", re.ASCII)


def parse_values(text: str | None) -> Manifest | None:
    """The mapping in a `parameters` string, or None if it holds anything else."""
    if not text:
        return {}
    from kubeplatform.files import parse_yaml

    try:
        documents = parse_yaml(text, "parameters") or [{}]
    except PlatformError:
        return None
    return documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else None


def value_of(values: Manifest, variable: str) -> str | None:
    """The value at a dotted path as text: empty if there is none, None if it is a map or a list."""
    value: Any = values
    for part in variable.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(part) if isinstance(value, dict) else None
    if isinstance(value, dict | list):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def effective_value(values: Manifest, parameter: Manifest) -> str:
    return value_of(values, parameter.get("variable") or "") or parameter.get("defaultValue") or ""


def type_of(parameter: Manifest) -> str:
    return parameter.get("type") or "string"


def objection(parameter: Manifest, value: str, *, is_default: bool = False) -> str | None:
    """Why a value is refused, to follow the parameter's name. Ranges do not bind a default."""
    match type_of(parameter):
        case "boolean":
            return None if value in _BOOLEANS else "must be true or false"
        case "number":
            if not _INTEGER.fullmatch(value):
                return "must be a whole number"
            return None if is_default else _out_of_range(parameter, int(value))
        case text_type if text_type in TEXT_TYPES and value not in (parameter.get("options") or ()):
            if _occurs(parameter.get("validation"), value) is False:
                return f"must match the pattern {parameter['validation']}"
            if _occurs(parameter.get("invalidation"), value):
                return f"must not match the pattern {parameter['invalidation']}"
    return None


def _out_of_range(parameter: Manifest, number: int) -> str | None:
    least, most = parameter.get("min"), parameter.get("max")
    if least is not None and number < least:
        return f"must be at least {least}"
    if most is not None and number > most:
        return f"must be at most {most}"
    return None


def _occurs(pattern: str | None, value: str) -> bool | None:
    """None if there is no usable pattern."""
    compiled = compile_pattern(pattern) if pattern else None
    return None if compiled is None else compiled.search(value) is not None


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Any:
    """The pattern as Go would compile it, or None if Go would refuse."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None
