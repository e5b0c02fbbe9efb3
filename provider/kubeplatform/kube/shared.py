"""One fetch for many threads."""

import copy
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from kubeplatform.model.errors import ApiError, PlatformError

_T = TypeVar("_T")


class Shared(Generic[_T]):
    """A cached value. Threads that wait for a fetch share its outcome, even if that is a failure."""

    def __init__(self, fetch: Callable[[], _T], *, remember_failure: float = 0.0) -> None:
        self._fetch = fetch
        self._remember_failure = remember_failure
        self._lock = threading.Lock()
        self._cached: tuple[float, _T] | None = None
        self._failure: tuple[float, PlatformError] | None = None

    def get(self, usable: Callable[[_T], bool] = lambda _: True) -> _T:
        """The cached value if it is `usable`, else one whose fetch began after this call did."""
        asked = time.monotonic()
        if (cached := self._cached) and usable(cached[1]):
            return cached[1]
        with self._lock:
            if (cached := self._cached) and (cached[0] > asked or usable(cached[1])):
                return cached[1]
            if self._failure and asked < self._failure[0]:
                raise _own_copy(self._failure[1])
            began = time.monotonic()
            try:
                value = self._fetch()
            except PlatformError as error:
                self._failure = (time.monotonic() + self._remember_failure, error)
                raise
            self._cached = (began, value)
            return value


def _own_copy(error: PlatformError) -> PlatformError:
    """Raising one exception in many threads would grow its traceback without bound."""
    if isinstance(error, ApiError):
        return type(error)(str(error), status=error.status, reason=error.reason, causes=error.causes)
    return copy.copy(error)
