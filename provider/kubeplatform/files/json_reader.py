"""JSON, which is not quite YAML: objects may follow each other, and escapes come in surrogate pairs."""

import json
import math
import re
from typing import Any

from kubeplatform.files.limits import MAX_DEPTH, TOO_DEEP
from kubeplatform.files.scalars import number
from kubeplatform.model.errors import PlatformError

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[][{}]')


def read_json(text: str, origin: str) -> tuple[list[tuple[int, Any]], str]:
    """The first line and value of each leading JSON object, and the rest, on the lines that it had."""
    decoder = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
    documents: list[tuple[int, Any]] = []
    line, counted, start = 1, 0, _skip_space(text, 0)
    while text.startswith("{", start):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise PlatformError(f"{origin}:{line}: {TOO_DEEP}") from None
        except ValueError as error:
            if not documents:
                break  # It may be YAML in flow style.
            cause = "a number is out of range"
            if isinstance(error, json.JSONDecodeError):
                line, cause = error.lineno, f"{error.msg} (column {error.colno})"
            raise PlatformError(f"{origin}:{line}: not valid JSON: {cause}; correct it") from None
        _check_structure(text, start, end, origin)
        documents.append((line, value))
        start = _skip_space(text, end)
    if not documents:
        return [], text
    return documents, "\n" * text.count("\n", 0, start) + text[start:] if start < len(text) else ""


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _finite(text: str) -> int | float:
    if not math.isfinite(value := number(text)):
        raise ValueError("not a finite number")
    return value


def _check_structure(text: str, start: int, end: int, origin: str) -> None:
    """The decoder's hooks are told no positions, so keys and depth are checked on the valid text."""

    def line(position: int) -> int:
        return text.count("\n", 0, position) + 1

    levels: list[dict[str, int]] = []
    for token in _TOKEN.finditer(text, start, end):
        if token[2]:
            key = json.loads(token[1]) if "\\" in token[1] else token[1][1:-1]
            if (first := levels[-1].setdefault(key, token.start())) != token.start():
                raise PlatformError(
                    f"{origin}:{line(token.start())}: duplicate key {json.dumps(key)}, "
                    f"first given on line {line(first)}; remove one"
                )
        elif token[0] in ("}", "]"):
            levels.pop()
        elif not token[1]:
            levels.append({})
            if len(levels) > MAX_DEPTH:
                raise PlatformError(f"{origin}:{line(token.start())}: {TOO_DEEP}")
