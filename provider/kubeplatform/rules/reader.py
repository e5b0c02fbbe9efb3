"""Reads the fields of a Config as kapp does, remembering where each one stands."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import UNKNOWN, Path, format_path

MAX_DEPTH = 64


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Empty if none is close."""
    import difflib

    close = difflib.get_close_matches(word, known, n=1, cutoff=0.75)
    return f"did you mean {close[0]}?" if close else ""


class Node:
    """One value in a Config. Null and absent are the same, and read as the type's empty value."""

    __slots__ = ("config", "path", "value", "warnings")

    def __init__(self, value: Any, config: str, warnings: list[str], path: Path = ()) -> None:
        self.value = value
        self.config = config
        self.warnings = warnings
        self.path = path
        if value is UNKNOWN:
            self.refuse("is not known yet; rules cannot depend on another resource's outputs")
        if len(path) > MAX_DEPTH:
            raise PlatformError(f"{config}: nested more than {MAX_DEPTH} levels deep; flatten its matchers")

    def __str__(self) -> str:
        return f"{self.config}: {format_path(self.path)}" if self.path else self.config

    @property
    def given(self) -> bool:
        return self.value is not None

    def refuse(self, problem: str) -> NoReturn:
        raise PlatformError(f"{self}: {problem}")

    def warn(self, problem: str) -> None:
        self.warnings.append(f"{self}: {problem}")

    def fields(self, *names: str) -> list["Node"]:
        """The fields with these names, in any letter case. Any other key draws a warning."""
        if self.given and not isinstance(self.value, Mapping):
            self.refuse(f"expected a map with keys from: {', '.join(names)}")
        spellings = {name.lower(): name for name in names}
        found: dict[str, Any] = {}
        for key, value in (self.value or {}).items():
            name = spellings.get(str(key).lower())
            if name is None:
                advice = did_you_mean(str(key), names) or "remove it"
                self.warn(f"the key {key!r} means nothing here and is ignored; {advice}")
            elif name in found:
                self.refuse(f"{name} is given twice, in different letter case; keep one")
            else:
                found[name] = value
        return [self._child(name, found.get(name)) for name in names]

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        if self.given and not isinstance(self.value, Mapping):
            self.refuse("expected a map")
        for key, value in (self.value or {}).items():
            yield str(key), self._child(str(key), value)

    def items(self) -> list["Node"]:
        if self.given and not isinstance(self.value, list | tuple):
            self.refuse("expected a list")
        return [self._child(index, item) for index, item in enumerate(self.value or ())]

    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        if self.given and not isinstance(self.value, str | int | float):
            self.refuse("expected text")
        return str(self.value) if self.given else ""

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def flag(self) -> bool:
        if self.given and not isinstance(self.value, bool):
            self.refuse("expected true or false, without quotes")
        return bool(self.value)

    def _child(self, key: str | int, value: Any) -> "Node":
        return Node(value, self.config, self.warnings, (*self.path, key))
