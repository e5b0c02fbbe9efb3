"""Watches each stand-in's kind, and visits objects as they change or fall due."""

import logging
import math
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

from kubeplatform.kube import Client
from kubeplatform.model.errors import Conflict, NotFound, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest
from kubeplatform.sandbox.controllers.stand_in import DELAY, STALE, StandIn, Visit, requested_seconds

_RETRY_SECONDS = 1.0
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Tracked:
    stand_in: StandIn
    live: Manifest
    changed_at: float = field(default_factory=time.monotonic)
    deleted: bool = False
    memo: dict[str, Any] = field(default_factory=dict)


def _intent(live: Manifest) -> object:
    # Not the generation: without a status subresource, writing status advances that too.
    return live.get("spec"), live["metadata"].get("deletionTimestamp")


class Manager:
    """Delays are timers, not sleeps, so one thread serves any number of objects at once."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._kinds: set[tuple[str, str]] = set()
        self._due: dict[_Tracked, float] = {}
        self._changed = threading.Condition()

    def add(self, stand_in: StandIn) -> None:
        if (stand_in.api_version, stand_in.kind) not in self._kinds:
            self._kinds.add((stand_in.api_version, stand_in.kind))
            threading.Thread(target=self._follow, args=[stand_in], daemon=True).start()

    def run(self) -> NoReturn:
        while True:
            for tracked in self._take_due():
                try:
                    self._visit(tracked)
                except (Conflict, NotFound):
                    self._retry(tracked)
                except Exception:
                    _log.exception("the stand-in for %s failed", Ref.of(tracked.live))
                    self._retry(tracked)

    def _follow(self, stand_in: StandIn) -> NoReturn:
        by_uid: dict[str, _Tracked] = {}
        while True:
            try:
                for live, deleted in self._client.follow(stand_in.api_version, stand_in.kind):
                    uid = live["metadata"]["uid"]
                    tracked = by_uid.setdefault(uid, _Tracked(stand_in, live))
                    if _intent(live) != _intent(tracked.live):
                        tracked.changed_at = time.monotonic()
                    tracked.live, tracked.deleted = live, deleted
                    if deleted:
                        del by_uid[uid]
                    self._schedule(tracked, 0)
            except PlatformError as error:
                _log.debug("cannot watch %s: %s", stand_in.kind, error)
            time.sleep(_RETRY_SECONDS)

    def _visit(self, tracked: _Tracked) -> None:
        # In this order, a new spec is never paired with the age of the old one.
        live = tracked.live
        age = time.monotonic() - tracked.changed_at
        if tracked.deleted:
            if tracked.stand_in.gone:
                tracked.stand_in.gone(live, self._client)
            return
        again = partial(self._schedule, tracked)
        # An object that is stale for ever must still be able to go.
        stale = 0 if "deletionTimestamp" in live["metadata"] else requested_seconds(live, STALE)
        if age < stale:
            again(stale - age)
            return
        remaining = stale + requested_seconds(live, DELAY) - age
        if remaining > 0:
            again(remaining)
        settled = remaining <= 0 or (math.isinf(remaining) and "deletionTimestamp" in live["metadata"])
        tracked.stand_in.reconcile(Visit(live, self._client, settled, tracked.memo, again, self.add))

    def _retry(self, tracked: _Tracked) -> None:
        if not tracked.deleted:
            self._schedule(tracked, _RETRY_SECONDS)

    def _schedule(self, tracked: _Tracked, seconds: float) -> None:
        if math.isfinite(seconds):
            with self._changed:
                self._due[tracked] = min(self._due.get(tracked, math.inf), time.monotonic() + seconds)
                self._changed.notify()

    def _take_due(self) -> list[_Tracked]:
        with self._changed:
            while (wait := min(self._due.values(), default=math.inf) - time.monotonic()) > 0:
                self._changed.wait(min(wait, 3600))
            now = time.monotonic()
            due = [tracked for tracked, at in self._due.items() if at <= now]
            for tracked in due:
                del self._due[tracked]
            return due
