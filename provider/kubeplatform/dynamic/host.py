"""Workarounds for `pulumi.dynamic`'s server, as of SDK 3.272.

Each reaches into the host, so each looks first and does nothing if the host has changed: the
result is then slower or uglier, never wrong.
"""

import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace
from typing import Any

from kubeplatform.model.errors import PlatformError

cancelled = threading.Event()
"""Set when the user presses Ctrl-C."""

_THREADS = 1024
_speaking = threading.Lock()


def say(line: str) -> None:
    """The engine shows a provider's standard error among the stack's diagnostics."""
    with _speaking:
        sys.stderr.write(f"{line}\n")
        sys.stderr.flush()


@cache
def adapt() -> None:
    """Call from a thread of the host, as `configure` is."""
    host = sys.modules["__main__"]
    lift_thread_limit(threading.current_thread())
    if hasattr(host, "DynamicResourceProviderServicer"):
        hide_tracebacks(host)
        hear_cancel(host)


def lift_thread_limit(worker: threading.Thread) -> bool:
    """The host serves on four threads, so four waits would hold up every other resource."""
    try:
        executor = worker._args[0]()  # type: ignore[attr-defined]
        if not isinstance(executor, ThreadPoolExecutor):
            return False
        with executor._shutdown_lock:
            executor._max_workers = _THREADS
            for _ in range(executor._work_queue.qsize()):
                executor._adjust_thread_count()
    except (AttributeError, IndexError, TypeError):
        return False
    return True


def hide_tracebacks(host: Any) -> None:
    """The host reports any exception as its traceback. Ours are messages; anything else is a bug."""

    def format_exc() -> str:
        error = sys.exception()
        return str(error) if isinstance(error, PlatformError) else traceback.format_exc()

    if getattr(host, "traceback", None) is traceback:
        host.traceback = SimpleNamespace(**{**vars(traceback), "format_exc": format_exc})


def hear_cancel(host: Any) -> None:
    """The host's `Cancel` does nothing. gRPC already holds the bound method, so its code is swapped."""

    def cancel(self: Any, _request: Any, _context: Any) -> Any:
        return self.cancel_waits()

    def cancel_waits() -> Any:
        cancelled.set()
        return host.empty_pb2.Empty()

    servicer = host.DynamicResourceProviderServicer
    stock = getattr(getattr(servicer, "Cancel", None), "__code__", None)
    if stock and stock.co_names == ("empty_pb2", "Empty") and not stock.co_freevars:
        servicer.cancel_waits = staticmethod(cancel_waits)
        servicer.Cancel.__code__ = cancel.__code__
