"""Builds JSON values straight from libyaml's events, so that limits apply before the work is done.

No error quotes a value, a tag or an alias: any of them may be a password that lacks its quotes.
"""

import base64
import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from kubeplatform.files.limits import CHARACTERS_PER_VALUE, MAX_ALIASED_VALUES, MAX_DEPTH, TOO_DEEP
from kubeplatform.files.scalars import resolve
from kubeplatform.model.errors import PlatformError

_TAG = "tag:yaml.org,2002:"
_TYPES_OF_TAG: dict[str, tuple[type, ...]] = {
    f"{_TAG}bool": (bool,),
    f"{_TAG}float": (int, float),
    f"{_TAG}int": (int,),
    f"{_TAG}null": (type(None),),
}
_LIKELY_MISTAKES = (
    (r"^```", "remove the Markdown fence"),
    (r"^\s*(//|/\*)|, *//", "remove the // or /* comment: JSON has none, and YAML's start with #"),
    (r"\xa0", "replace the no-break space with an ordinary one"),
    (r"\{\{", "if this is a template, render it first"),
    (r'^ *\t+[^"\s]', "indent with spaces, not tabs"),
    (r'".*\\', "inside double quotes, double a backslash, or write the character itself"),
)


def read_yaml(text: str, origin: str) -> list[tuple[int, Any]]:
    """Each document's first line and value."""
    # Files joined with `cat` keep their byte order marks, each at the start of a line.
    text = text.replace("\n\ufeff", "\n")
    data = text.encode(errors="surrogatepass")
    try:
        return list(_Reader(data, origin).documents())
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, origin) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise PlatformError(
            f"{origin}:{line}: not valid YAML: {error.reason}; remove the character"
        ) from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, origin: str) -> PlatformError:
    line, column = (error.problem_mark.line, error.problem_mark.column) if error.problem_mark else (0, 0)
    cause = error.problem
    if error.context and error.context_mark and error.context_mark.line != line:
        cause = f"{cause} {error.context} that starts on line {error.context_mark.line + 1}"
    # The parser often notices a mistake only on the line after it, and a stray first line later still.
    lines = text.split("\n", line + 1)
    heading = lines[:1] if text.startswith(("//", "/*")) else []
    nearby = "\n".join([*heading, *lines[max(line - 1, 0) : line + 1]])
    likely = (advice for sign, advice in _LIKELY_MISTAKES if re.search(sign, nearby, re.MULTILINE))
    advice = next(likely, "check the indentation, brackets and quotes")
    return PlatformError(f"{origin}:{line + 1}: not valid YAML at column {column + 1}: {cause}; {advice}")


class _Reader:
    def __init__(self, data: bytes, origin: str) -> None:
        self._next: Any = yaml.CBaseLoader(data).get_event
        self._origin = origin
        self._anchors: dict[str, Any] = {}
        self._aliased = 0

    def documents(self) -> Iterator[tuple[int, Any]]:
        while event := self._next():
            if type(event) is yaml.DocumentStartEvent:
                self._anchors.clear()
                root = self._next()
                yield root.start_mark.line + 1, self._value(root, 1)

    def _error(self, event: Any, message: str) -> PlatformError:
        return PlatformError(f"{self._origin}:{event.start_mark.line + 1}: {message}")

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is ScalarEvent:
            value = self._scalar(event)
        elif kind is AliasEvent:
            if event.anchor not in self._anchors:
                raise self._error(
                    event,
                    "an alias (*) names no anchor that is complete earlier in its document; "
                    "define the anchor, or quote the value if it is text",
                )
            return self._copy(self._anchors[event.anchor], event, depth)
        elif depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        elif kind is MappingStartEvent:
            value = self._mapping(depth + 1)
        else:
            value = []
            while type(item := self._next()) is not SequenceEndEvent:
                value.append(self._value(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _scalar(self, event: Any) -> Any:
        if event.tag is None:
            value = resolve(event.value) if event.implicit[0] else event.value
        elif event.tag == f"{_TAG}binary":
            try:
                value = base64.b64decode(event.value).decode()
            except ValueError:
                raise self._error(event, "a !!binary value is not base64 of text; remove the tag") from None
        elif event.tag in _TYPES_OF_TAG:
            value = resolve(event.value)
            if type(value) not in _TYPES_OF_TAG[event.tag]:
                raise self._error(event, "a value does not fit its tag; correct it or remove the tag")
        else:
            value = event.value
        if type(value) is float and not math.isfinite(value):
            raise self._error(event, "Kubernetes has no infinity or NaN; quote the value if it is text")
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        lines: dict[str, int] = {}
        while type(event := self._next()) is not MappingEndEvent:
            key = self._value(event, depth)
            if key == "<<" and type(event) is ScalarEvent and event.implicit[0]:
                # As in kubectl, and against the YAML specification, a merge overrides the keys above it.
                mapping.update(self._merged(event, self._value(self._next(), depth - 1)))
                continue
            if type(key) is not str:
                key = self._key_text(event, key)
            if key in lines:
                raise self._error(
                    event,
                    f"duplicate key {json.dumps(key)}, first given on line {lines[key]}; "
                    "remove one, or put --- between two objects",
                )
            lines[key] = event.start_mark.line + 1
            mapping[key] = self._value(self._next(), depth)
        return mapping

    def _key_text(self, event: Any, key: Any) -> str:
        if not isinstance(key, int | float):
            raise self._error(
                event,
                "a key is null, a list or a mapping; quote it, or if this is a template, render it first",
            )
        return json.dumps(key)

    def _merged(self, event: Any, value: Any) -> dict[str, Any]:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise self._error(event, "<< merges a mapping or a list of mappings; give it one of those")
        return {key: item for source in reversed(sources) for key, item in source.items()}

    def _copy(self, value: Any, alias: Any, depth: int) -> Any:
        """An alias yields a value of its own, so that a change to one place never shows in another."""
        self._aliased += 1 + (len(value) // CHARACTERS_PER_VALUE if type(value) is str else 0)
        if self._aliased > MAX_ALIASED_VALUES:
            raise self._error(
                alias, f"aliases expand to more than the limit of {MAX_ALIASED_VALUES:,} values; use fewer"
            )
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise self._error(alias, TOO_DEEP)
        if isinstance(value, list):
            return [self._copy(item, alias, depth + 1) for item in value]
        self._aliased += sum(map(len, value)) // CHARACTERS_PER_VALUE
        return {key: self._copy(item, alias, depth + 1) for key, item in value.items()}
