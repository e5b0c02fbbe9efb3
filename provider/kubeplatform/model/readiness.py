"""The answers to "is it ready?"."""

from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True, slots=True)
class Readiness:
    """`failed` ends a wait at once. `unblocked` is still waiting, but lets dependants start.

    `message` says what is awaited or quotes the controller. On `ready` it is a caveat, shown as
    a warning: "not synced, because automated sync is off".
    """

    state: Literal["ready", "waiting", "unblocked", "failed"]
    message: str = ""

    @classmethod
    def ready(cls, caveat: str = "") -> Self:
        return cls("ready", caveat)

    @classmethod
    def waiting(cls, message: str) -> Self:
        return cls("waiting", message)

    @classmethod
    def failed(cls, message: str) -> Self:
        return cls("failed", message)

    @property
    def final(self) -> bool:
        return self.state in ("ready", "failed")
