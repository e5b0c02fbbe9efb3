"""Carries exact values through Pulumi's properties, which lose nulls and turn integers into floats.

What cannot pass as it is travels as a marked string that still reads well in a diff.
"""

from collections.abc import Iterable
from typing import Any

from pulumi.output import Unknown

from kubeplatform.model.values import UNKNOWN, Path, replaced

_NULL = "(null)"
_INTEGER = "(integer) "
_TEXT = "(text) "
_EXACT_FLOATS = 2**53
# Pulumi's wire format: the key of a special value, what marks a secret, and what stands for an unknown.
_SIGNATURE = "4dabf18193072939515e22adb298388d"
_SECRET = "1b47061264138c4ac30d75fd1eb44270"
_UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_RESERVED = (_NULL, _INTEGER, _TEXT, _SIGNATURE, _UNKNOWN)


def encode(value: Any, secret_paths: Iterable[Path] = ()) -> Any:
    encoded = _encode(value)
    marked: set[Path] = set()
    for path in sorted(set(secret_paths), key=len):
        if not any(path[:length] in marked for length in range(len(path))):
            marked.add(path)
            encoded = replaced(encoded, tuple(_key(part) for part in path), secret)
    return encoded


def secret(value: Any) -> dict[str, Any]:
    """The engine encrypts this wherever it comes from, even a provider that was sent plain values."""
    return {_SIGNATURE: _SECRET, "value": value}


def _encode(value: Any) -> Any:
    if isinstance(value, str):
        return _TEXT + value if value.startswith(_RESERVED) else value
    if isinstance(value, dict):
        return {_key(key): _encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    if value is UNKNOWN:
        return _UNKNOWN
    if isinstance(value, int) and abs(value) > _EXACT_FLOATS:
        return f"{_INTEGER}{value}"
    return _NULL if value is None else value


def _key(key: str | int) -> str | int:
    """Pulumi hides keys that begin with two underscores."""
    return _TEXT + key if isinstance(key, str) and key.startswith((*_RESERVED, "__")) else key


def decode(value: Any) -> Any:
    if isinstance(value, str):
        if value.startswith(_INTEGER):
            return int(value.removeprefix(_INTEGER))
        return None if value == _NULL else value.removeprefix(_TEXT)
    if isinstance(value, dict):
        # Protobuf gives the keys in any order.
        return {key.removeprefix(_TEXT): decode(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [decode(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return UNKNOWN if isinstance(value, Unknown) else value
