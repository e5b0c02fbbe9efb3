"""What a check has to say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from kubeplatform.model.values import Path

Severity: TypeAlias = Literal["error", "warning"]

_RULES: dict[str, "Rule"] = {}


@dataclass(frozen=True, slots=True)
class Rule:
    """A mistake with a stable name, which users may pass to `waive=`. Define each at module level."""

    name: str
    severity: Severity
    summary: str

    def __post_init__(self) -> None:
        if _RULES.setdefault(self.name, self) != self:
            raise ValueError(f"two rules are named {self.name}")

    def at(self, path: Path, message: str) -> "Problem":
        """`message` gives the cause and then the next step. The object and path are added for it."""
        return Problem(self, path, message)


UNKNOWN_FIELD = Rule("unknown-field", "error", "The kind has no such field.")


def defined_rules() -> Mapping[str, Rule]:
    """The rules of every module imported so far, by name."""
    return _RULES


@dataclass(frozen=True, slots=True)
class Problem:
    """A rule broken by the object under check."""

    rule: Rule
    path: Path
    message: str


@dataclass(frozen=True, slots=True)
class Note:
    """A prediction for the preview, such as what a composite will create. It is no fault."""

    text: str


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem as users see it. The field names are the keys of `kubeplatform check --json`."""

    rule: str
    severity: Severity
    object: str
    path: str
    message: str

    def __str__(self) -> str:
        place = f"{self.object}: {self.path}" if self.path else self.object
        return f"{place}: {self.message} [{self.rule}]"
