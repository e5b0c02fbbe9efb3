"""One section of a kubeconfig, read with errors that name the setting and never its value."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from kubeplatform.kube.endpoint import decode_pem, read_setting
from kubeplatform.model.errors import Unreachable

_T = TypeVar("_T")
_TYPE_NAMES: dict[type, str] = {str: "text", bool: "true or false", list: "a list", dict: "a mapping"}


@dataclass(frozen=True, repr=False)
class Settings:
    values: dict[str, Any]
    source: str
    folder: Path
    """Relative paths start at the file that holds them."""

    def get(self, key: str, kind: type[_T]) -> _T:
        """The setting, or its type's empty value."""
        value = self.values.get(key)
        return kind() if value is None else self._checked(key, value, kind)

    def items(self, key: str, kind: type[_T]) -> list[_T]:
        return [self._checked(f"each item of {key}", item, kind) for item in self.get(key, list)]

    def section(self, key: str) -> "Settings":
        return Settings(self.get(key, dict), self.source, self.folder)

    def sections(self, key: str) -> list["Settings"]:
        return [Settings(item, self.source, self.folder) for item in self.items(key, dict)]

    def pem(self, key: str) -> bytes:
        """What is given in `KEY-data`, or else in the file that `KEY` names."""
        if data := self.get(f"{key}-data", str):
            return decode_pem(data, f"{self.source}: {key}-data")
        path = self.get(key, str)
        if "\n" in path or path.startswith(("-----BEGIN", "LS0tLS1CRUdJTi")):
            raise Unreachable(f"{self.source}: {key} takes a path; put the content itself in {key}-data")
        return read_setting(self.folder / path, f"{self.source}: {key}") if path else b""

    def _checked(self, key: str, value: object, kind: type[_T]) -> _T:
        if not isinstance(value, kind):
            raise Unreachable(f"{self.source}: {key} must be {_TYPE_NAMES[kind]}; correct the kubeconfig")
        return value
