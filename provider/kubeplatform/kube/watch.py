"""Follows objects as they change.

A stream only says that an object has changed; the object itself then comes from a GET. So what a
wait sees is never older than a write, whatever a stream delays, repeats or loses.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from kubeplatform.kube.request import Request
from kubeplatform.model.errors import ApiError, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

if TYPE_CHECKING:
    from kubeplatform.kube.transport import Transport

_Key = TypeVar("_Key")

_FIRST_POLL_SECONDS = 0.25
_LAST_POLL_SECONDS = 2.0
_TRUST_SECONDS = 10.0
"""How long a silent stream is believed. Some proxies hold events back."""
_STREAM_SECONDS = 60
_REFUSALS = (400, 403, 405, 406, 501)
_METADATA_ONLY = "application/json;as={};g=meta.k8s.io;v=v1,application/json"


def changed_objects(events: Iterable[Any]) -> Iterator[tuple[Manifest, bool]]:
    """Each event's object and whether it was deleted, up to an error or a line that was cut short."""
    for event in events:
        if dig(event, "type") in (None, "ERROR"):
            return
        yield event["object"], event["type"] == "DELETED"


class Changes:
    """One object, as one thread follows it."""

    def __init__(
        self,
        read: Callable[[], Manifest | None],
        join: Callable[[Changes], _Stream | None],
        known: Manifest | None,
    ) -> None:
        self._read = read
        self._join = join
        self._stale = threading.Event()
        self._latest = known
        self._read_at = time.monotonic() if known else -math.inf
        self._poll = _FIRST_POLL_SECONDS
        self.stream: _Stream | None = None

    def next(self, timeout: float) -> Manifest | None:
        """The object, or None if it is absent: when it changes or after `timeout`. At once, if not known."""
        if self._read_at == -math.inf:
            self._refresh()
            return self._latest
        deadline = time.monotonic() + timeout
        # Most objects are ready at first sight, and need no stream.
        self.stream = self.stream or self._join(self)
        while True:
            due = self._read_at + (_TRUST_SECONDS if self.stream and self.stream.live else self._poll)
            woken = self._stale.wait(max(0.0, min(due, deadline) - time.monotonic()))
            if (woken or due <= deadline) and self._refresh():
                return self._latest
            if time.monotonic() >= deadline:
                return self._latest

    def notify(self, resource_version: str | None = None) -> None:
        if not resource_version or resource_version != dig(self._latest, "metadata", "resourceVersion"):
            self._stale.set()

    def _refresh(self) -> bool:
        self._stale.clear()
        try:
            before, self._latest = self._latest, self._read()
        except PlatformError:
            self._stale.set()
            raise
        self._read_at = time.monotonic()
        self._poll = min(self._poll * 1.3, _LAST_POLL_SECONDS)
        return self._latest != before


class Watches:
    def __init__(self, transport: Callable[[], Transport]) -> None:
        self._transport = transport
        self._lock = threading.Lock()
        self._followers: dict[tuple[str, str], set[Changes]] = {}
        self._streams: dict[str, _Stream] = {}

    @contextmanager
    def follow(
        self,
        ref: Ref,
        read: Callable[[], Manifest | None],
        watchable: Callable[[], str | None],
        known: Manifest | None,
    ) -> Iterator[Changes]:
        def join(changes: Changes) -> _Stream | None:
            if (path := watchable()) is None:
                return None
            with self._lock:
                if path not in self._streams:
                    self._streams[path] = _Stream(self._transport(), path)
                self._streams[path].add(changes, ref.name)
                return self._streams[path]

        changes, key = Changes(read, join, known), (ref.kind, ref.name)
        with self._lock:
            self._followers.setdefault(key, set()).add(changes)
        try:
            yield changes
        finally:
            with self._lock:
                _discard(self._followers, key, changes)
                # A stream that the server refused is kept, so that later waits do not ask again.
                if (stream := changes.stream) and stream.remove(changes, ref.name) and not stream.refused:
                    self._streams.pop(stream.path).close()

    def written(self, ref: Ref) -> None:
        with self._lock:
            for changes in self._followers.get((ref.kind, ref.name), ()):
                changes.notify()


class _Stream:
    """The events of one kind in one namespace. While it is not `live`, its followers poll."""

    def __init__(self, transport: Transport, path: str) -> None:
        self.path = path
        self.live = False
        self.refused = False
        self._transport = transport
        self._lock = threading.Lock()
        self._followers: dict[str, set[Changes]] = {}
        self._versions: dict[str, str | None] = {}
        """Of each object, the version in this stream's last event for it."""
        self._closed = threading.Event()
        self._interrupt: Callable[[], None] = lambda: None
        threading.Thread(target=self._run, name=f"watch {path}", daemon=True).start()

    def add(self, changes: Changes, name: str) -> None:
        with self._lock:
            self._followers.setdefault(name, set()).add(changes)
            if self.live:
                # It may have changed since the follower's first look.
                changes.notify(self._versions.get(name))

    def remove(self, changes: Changes, name: str) -> bool:
        """Whether that was the last follower."""
        with self._lock:
            _discard(self._followers, name, changes)
            return not self._followers

    def close(self) -> None:
        self._closed.set()
        self._interrupt()

    def _run(self) -> None:
        pause = _FIRST_POLL_SECONDS
        while not self.refused:
            began = time.monotonic()
            try:
                self._listen()
            except PlatformError as error:
                # Any other failure reaches the followers through their own reads.
                self.refused = isinstance(error, ApiError) and error.status in _REFUSALS
            finally:
                self._set_live(False)
            lasted = time.monotonic() - began > _TRUST_SECONDS
            pause = _FIRST_POLL_SECONDS if lasted else min(pause * 2, _TRUST_SECONDS)
            if self._closed.wait(pause):
                return

    def _listen(self) -> None:
        """Each stream starts from a new list, so an expired one (410) needs no care of its own."""
        accept = _METADATA_ONLY.format("PartialObjectMetadataList")
        listed = self._transport.send(Request("GET", self.path, {"limit": "1"}, accept=accept))
        query = {
            "watch": "true",
            "resourceVersion": dig(listed, "metadata", "resourceVersion"),
            "timeoutSeconds": str(_STREAM_SECONDS),
        }
        request = Request("GET", self.path, query, accept=_METADATA_ONLY.format("PartialObjectMetadata"))
        with self._transport.stream(request) as (events, self._interrupt):
            if self._closed.is_set():
                return
            self._set_live(True)
            for changed, deleted in changed_objects(events):
                metadata = changed.get("metadata") or {}
                version = None if deleted else metadata.get("resourceVersion")
                name = metadata.get("name", "")
                with self._lock:
                    self._versions[name] = version
                    for changes in self._followers.get(name, ()):
                        changes.notify(version)

    def _set_live(self, live: bool) -> None:
        with self._lock:
            if live != self.live:
                self.live = live
                self._versions.clear()
                for followers in self._followers.values():
                    for changes in followers:
                        changes.notify()


def _discard(followers: dict[_Key, set[Changes]], key: _Key, changes: Changes) -> None:
    followers[key].discard(changes)
    if not followers[key]:
        del followers[key]
