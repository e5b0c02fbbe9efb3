"""A sandbox that outlives the command that started it.

Its owner holds a lock on a file with its process ID, so a stale ID is never signalled.
"""

import fcntl
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.access import Access

_LOCK = "sandbox.pid"
_DATA = "sandbox.data"


def serve(home: Path, *, crds: Sequence[str], controllers: bool, announce: Callable[[str], None]) -> None:
    """Run a sandbox in this process until it is told to stop."""
    from kubeplatform.sandbox.runtime import Sandbox

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _claim(home):
        shutil.rmtree(home / _DATA, ignore_errors=True)
        with (
            Sandbox(home / _DATA, crds=crds, controllers=controllers) as sandbox,
            suppress(KeyboardInterrupt),
        ):
            announce(sandbox.access.server)
            while True:
                time.sleep(1)
                sandbox.require_alive()


def start(home: Path, *, crds: Sequence[str], controllers: bool, announce: Callable[[str], None]) -> None:
    """Serve from a child process, which keeps our terminal only until the sandbox is ready."""
    reader, writer = os.pipe()
    child = os.fork()
    if child:
        os.close(writer)
        try:
            ready = os.read(reader, 1)
        except KeyboardInterrupt:
            os.kill(child, signal.SIGTERM)
            os.waitpid(child, 0)
            raise
        if not ready:
            os.waitpid(child, 0)
            raise SystemExit(1)  # The child has said why.
        return

    def detach(server: str) -> None:
        announce(server)
        with Path(os.devnull).open() as nothing, (home / "sandbox.log").open("w") as log:
            os.dup2(nothing.fileno(), 0)
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        os.write(writer, b"!")

    os.close(reader)
    os.setsid()
    serve(home, crds=crds, controllers=controllers, announce=detach)
    sys.exit(0)


def stop(home: Path) -> bool:
    """Whether there was one to stop. Returns when all of its processes have ended."""
    if not (home / _LOCK).exists():
        return False
    with (home / _LOCK).open() as lock:
        running = not _acquire(lock)
        if running:
            os.kill(int(lock.read()), signal.SIGTERM)
            fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(home / _DATA, ignore_errors=True)
    return running


def access(home: Path) -> Access:
    with suppress(FileNotFoundError, NotADirectoryError), (home / _LOCK).open() as lock:
        if not _acquire(lock, fcntl.LOCK_SH):
            return Access.load(home / _DATA)
    raise PlatformError(f"no sandbox is running in {home}; start one with `kubeplatform sandbox start`")


def _claim(home: Path) -> IO[str]:
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = (home / _LOCK).open("a")
    except OSError as error:
        raise PlatformError(
            f"cannot keep a sandbox in {home}: {error.strerror}; choose another --dir"
        ) from error
    if not _acquire(lock):
        lock.close()
        raise PlatformError(
            f"a sandbox is already running in {home}; use it, stop it, or choose another --dir"
        )
    lock.truncate(0)
    print(os.getpid(), file=lock, flush=True)
    return lock


def _acquire(lock: IO[str], mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(lock, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
