"""What a stand-in controller is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from kubeplatform.model.cluster import Cluster
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

STALE = "sandbox.kubeplatform.dev/stale"
"""Seconds after each change of the spec, or `forever`, for which the old status is left as it is."""
DELAY = "sandbox.kubeplatform.dev/delay"
"""Further seconds, or `forever`, for which the status says that work is under way."""
FAIL = "sandbox.kubeplatform.dev/fail"
"""The message with which the work then fails."""

MANAGER = "kubeplatform-stand-in"


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class StandIn:
    """Its kind need not be served yet."""

    api_version: str
    kind: str
    reconcile: Callable[["Visit"], None]
    """Called at each change of an object, its own writes included. It must not sleep. If it raises
    it is called again shortly."""
    gone: Callable[[Manifest, Cluster], None] | None = None
    """Called with the object as last seen, once it no longer exists."""


@dataclass
class Visit:
    """One look at one object. Writes fail with `Conflict` if it has changed, and a new visit follows."""

    live: Manifest
    cluster: Cluster
    settled: bool
    """False until the delay asked for has passed since the spec changed or the deletion began."""
    memo: dict[str, Any]
    """Kept between visits to this object."""
    again: Callable[[float], None]
    """Visit this object again in so many seconds, as when it waits for another."""
    manage: Callable[[StandIn], None]
    """Start the stand-in of a kind that was only just defined, unless it has one."""

    @property
    def ref(self) -> Ref:
        return Ref.of(self.live)

    @property
    def generation(self) -> int:
        return int(self.live["metadata"].get("generation", 0))

    @property
    def deleting(self) -> bool:
        return "deletionTimestamp" in self.live["metadata"]

    @property
    def failure(self) -> str | None:
        """The message to fail with, if failure was asked for."""
        return self.annotation(FAIL)

    @property
    def delay(self) -> float:
        return requested_seconds(self.live, DELAY)

    def annotation(self, name: str) -> str | None:
        value: str | None = dig(self.live, "metadata", "annotations", name)
        return value

    def condition(self, type_: str, holds: bool, reason: str, message: str = "", **more: Any) -> Manifest:
        """A status condition, whose transition time moves only when its status does."""
        status = str(holds)
        since = timestamp()
        for old in dig(self.live, "status", "conditions") or ():
            if (old.get("type"), old.get("status")) == (type_, status):
                since = old.get("lastTransitionTime", since)
        condition = {"type": type_, "status": status, "reason": reason, "lastTransitionTime": since, **more}
        return {**condition, "message": message} if message else condition

    def set_status(self, status: Manifest, *, subresource: bool = True) -> None:
        """Replace the status, if it differs. Say `subresource=False` for a kind that has none."""
        if status != self.live.get("status"):
            change = {"op": "add", "path": "/status", "value": status}
            self.patch([change], subresource="status" if subresource else "")

    def set_finalizer(self, name: str, *, present: bool) -> None:
        finalizers = self.live["metadata"].get("finalizers", [])
        if (name in finalizers) != present:
            wanted = [*finalizers, name] if present else [each for each in finalizers if each != name]
            self.patch([{"op": "add", "path": "/metadata/finalizers", "value": wanted}])

    def patch(self, changes: list[Manifest], *, subresource: str = "") -> None:
        """Apply a JSON patch to the object, and keep `live` up to date."""
        version = self.live["metadata"]["resourceVersion"]
        unchanged = {"op": "replace", "path": "/metadata/resourceVersion", "value": version}
        self.live = self.cluster.patch(
            self.ref, [unchanged, *changes], manager=MANAGER, subresource=subresource
        )


def requested_seconds(live: Manifest, annotation: str) -> float:
    text = dig(live, "metadata", "annotations", annotation) or "0"
    try:
        return float("inf" if text == "forever" else text)
    except ValueError:
        raise ValueError(f"{annotation} is {text!r}; give a number of seconds, or forever") from None
