"""What an unquoted YAML scalar means to kubectl, whose parser (go-yaml 2) differs from PyYAML.

`y` and `n` are booleans, `1e3` and `0o17` are numbers, and dates, `=` and `12:30` are text.
"""

import math
import re
from typing import TypeAlias

Scalar: TypeAlias = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: meaning
    for words, meaning in (("y yes true on", True), ("n no false off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.capitalize(), word.upper())
}
_WORDS[""] = None
_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")


def resolve(text: str) -> Scalar:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    digits = text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer[1] else 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return number(digits)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


def number(text: str) -> int | float:
    """kubectl sends `1.0` as `1`, so it fits an integer field."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**63 else value
