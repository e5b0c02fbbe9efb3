"""Works through a change graph, with each change begun as soon as those before it allow."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Literal, NamedTuple, TypeAlias

from kubeplatform.lifecycle.bundle.survey import REQUESTS_AT_ONCE
from kubeplatform.model.errors import PlatformError
from kubeplatform.rules.ordering import ChangeGraph

Wait: TypeAlias = Callable[[Callable[[], None]], None]
"""Blocks until a change is done. It calls its argument if dependants may start before that."""

_WAITS_AT_ONCE = 256
_MOST_REFUSALS = 25
"""After so many failed writes the cause is likely a common one, and no more are begun."""


class Outcome(NamedTuple):
    done: set[int]
    failures: dict[int, str]
    """A change that is in neither was held back."""


class _Event(NamedTuple):
    change: int
    what: Literal["begun", "refused", "unblocked", "done", "failed"]
    failure: str = ""


def run(graph: ChangeGraph, begin: Callable[[int], Wait | None], cancelled: threading.Event) -> Outcome:
    """Never raises. A failure holds back the change's dependants, and lets the others go on."""
    outcome = Outcome(set(), {})
    events: SimpleQueue[_Event] = SimpleQueue()
    frontier = _Frontier(graph)

    def write(change: int) -> None:
        try:
            wait = begin(change)
        except Exception as error:
            events.put(_Event(change, "refused", _told(graph, change, error)))
            return
        events.put(_Event(change, "begun"))
        if wait:
            waiters.submit(finish, change, wait)
        else:
            events.put(_Event(change, "done"))

    def finish(change: int, wait: Wait) -> None:
        try:
            wait(partial(events.put, _Event(change, "unblocked")))
            events.put(_Event(change, "done"))
        except Exception as error:
            events.put(_Event(change, "failed", _told(graph, change, error)))

    writing = unfinished = refusals = 0
    with ThreadPoolExecutor(_WAITS_AT_ONCE) as waiters, ThreadPoolExecutor(REQUESTS_AT_ONCE) as writers:
        while True:
            stopping = cancelled.is_set() or refusals >= _MOST_REFUSALS
            while frontier.ready and writing < REQUESTS_AT_ONCE and not stopping:
                writers.submit(write, frontier.ready.popleft())
                writing, unfinished = writing + 1, unfinished + 1
            if not unfinished:
                return outcome
            change, what, failure = events.get()
            writing -= what in ("begun", "refused")
            unfinished -= what in ("refused", "done", "failed")
            refusals += what == "refused"
            if what in ("unblocked", "done"):
                frontier.release(change)
            if what == "done":
                outcome.done.add(change)
            elif failure:
                outcome.failures[change] = failure


def _told(graph: ChangeGraph, change: int, error: Exception) -> str:
    """Even a bug of ours must not end the run with a raise: what was written would be forgotten."""
    return str(error) if isinstance(error, PlatformError) else f"{graph.changes[change]} met a bug: {error!r}"


class _Frontier:
    """The changes that nothing holds back any longer."""

    def __init__(self, graph: ChangeGraph) -> None:
        self.ready: deque[int] = deque()
        self._graph = graph
        self._blockers = [len(awaited) for awaited in graph.waits_for]
        self._released: set[int] = set()
        for node in [node for node, count in enumerate(self._blockers) if not count]:
            self._reach(node)

    def release(self, node: int) -> None:
        if node not in self._released:
            self._released.add(node)
            for waiter in sorted(self._graph.awaited_by[node]):
                self._blockers[waiter] -= 1
                if not self._blockers[waiter]:
                    self._reach(waiter)

    def _reach(self, node: int) -> None:
        if node < len(self._graph.changes):
            self.ready.append(node)
        else:
            self.release(node)
