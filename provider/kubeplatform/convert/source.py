"""Writes values as Python source. Text only ever becomes a string literal, or is made inert in a comment."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from keyword import iskeyword
from typing import Any

_WIDTH = 88
_INDENT = "    "


@dataclass(frozen=True)
class Call:
    """`function` and the keywords' names are written as they are, so they never come from a manifest."""

    function: str
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)


def assignment(variable: str, value: Any) -> str:
    return _entry(f"{variable} = ", value, "")


def comment(text: str) -> str:
    return f"# {_escaped(text)}"


def identifier(text: str) -> str:
    """A valid name in snake_case, as near to the text as ASCII allows."""
    name = "_".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text).lower()))
    return name if name.isidentifier() and not iskeyword(name) else f"_{name}"


class Names:
    """Hands out each name once."""

    def __init__(self, separator: str, reserved: Iterable[str] = ()) -> None:
        self._separator = separator
        self._taken = set(reserved)
        self._next_number: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._next_number[wanted] = self._next_number.get(wanted, 1) + 1
            name = f"{wanted}{self._separator}{self._next_number[wanted]}"
        self._taken.add(name)
        return name


def _entry(label: str, value: Any, indent: str) -> str:
    """`label` and the value on one line if they fit, and else with one line for each part."""
    room = _WIDTH - len(indent) - len(label) - 1
    if (line := _one_line(value, room)) is not None:
        return indent + label + line
    if not isinstance(value, dict | list | Call):
        return indent + label + _literal(value)
    opening, parts, closing = _parts(value)
    lines = [f"{_entry(part_label, part, indent + _INDENT)},\n" for part_label, part in parts]
    return f"{indent}{label}{opening}" + (f"\n{''.join(lines)}{indent}" if lines else "") + closing


def _one_line(value: Any, room: int) -> str | None:
    if not isinstance(value, dict | list | Call):
        text = _literal(value)
        return text if len(text) <= room and "\n" not in text else None
    opening, parts, closing = _parts(value)
    written: list[str] = []
    room -= len(opening) + len(closing)
    for label, part in parts:
        if room < 0 or (line := _one_line(part, room - len(label))) is None:
            return None
        written.append(label + line)
        room -= len(written[-1]) + len(", ")
    return opening + ", ".join(written) + closing


def _parts(value: dict[str, Any] | list[Any] | Call) -> tuple[str, list[tuple[str, Any]], str]:
    if isinstance(value, dict):
        return "{", [(f"{_quoted(key)}: ", item) for key, item in value.items()], "}"
    if isinstance(value, list):
        return "[", [("", item) for item in value], "]"
    keywords = [(f"{name}=", item) for name, item in value.keywords.items()]
    return f"{value.function}(", [*(("", item) for item in value.arguments), *keywords], ")"


def _literal(value: str | float | bool | None) -> str:
    if not isinstance(value, str):
        return repr(value)
    return _block(value) if "\n" in value.rstrip("\n") else _quoted(value)


def _quoted(text: str) -> str:
    if '"' in text and "'" not in text:
        return f"'{_escaped(text)}'"
    return '"' + _escaped(text).replace('"', '\\"') + '"'


def _block(text: str) -> str:
    body = "\n".join(_escaped(line) for line in text.split("\n"))
    # A quote must not help to close the literal, and an editor would trim a space that ends a line.
    body = re.sub(r'"(?=""|"?\Z)', r'\\"', body).replace(" \n", "\\x20\n")
    return f'"""\\\n{body}"""'


def _escaped(text: str) -> str:
    """Backslashes, and whatever is not plainly visible, such as a mark that reverses the text's direction."""
    if text.isprintable():
        return text.replace("\\", "\\\\")
    return "".join(repr(char)[1:-1] if char == "\\" or not char.isprintable() else char for char in text)
