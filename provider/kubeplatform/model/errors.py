"""Failures that a user can act on. Each is shown as its text alone, never as a traceback."""

from collections.abc import Sequence
from dataclasses import dataclass


class PlatformError(Exception):
    """The text names the object, the cause and the next step."""


class Unreachable(PlatformError):
    """The cluster gave no answer: no usable kubeconfig, a failed credential plugin, or the network."""


@dataclass(frozen=True, slots=True)
class Cause:
    """One entry of a Kubernetes Status's `details.causes`."""

    reason: str
    message: str
    field: str


class ApiError(PlatformError):
    """The API server answered with an error, after any retries."""

    def __init__(self, message: str, *, status: int, reason: str = "", causes: Sequence[Cause] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
        self.causes = causes


class Denied(ApiError):
    """401 or 403."""


class NotFound(ApiError):
    """404, from the API server itself. For a write, it is usually the namespace that is missing."""


class KindNotServed(NotFound):
    """Discovery says for certain that the cluster has no such kind at this version."""


class Conflict(ApiError):
    """409: the object exists already, or a precondition no longer holds."""


class Invalid(ApiError):
    """400 or 422, or an apply that does not fit the schema: the server refuses this body."""


def explain(error: Exception) -> str:
    """For where even a fault of ours must not escape, since a written object would go unrecorded."""
    if isinstance(error, PlatformError):
        return str(error)
    return f"pulumi-kubeplatform met something that it did not expect ({type(error).__name__}: {error})"
