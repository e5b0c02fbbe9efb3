"""Child processes that cannot outlive their owner."""

import socket
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from kubeplatform.model.errors import PlatformError


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


class ProcessGroup:
    """Named processes, each with a log file.

    The group's leader is a shell that waits on a pipe from us and then kills the group. The
    kernel closes that pipe however we end, so even `kill -9` leaves nothing running.
    """

    def __init__(self, logs: Path) -> None:
        logs.mkdir(exist_ok=True)
        self._logs = logs
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def start(self, name: str, command: Sequence[str | Path], env: dict[str, str]) -> None:
        with self._log(name).open("ab") as log:
            self._running[name] = subprocess.Popen(
                command,
                env=env,
                cwd=self._logs,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=self._leader.pid,
            )

    def kill(self, name: str) -> None:
        process = self._running.pop(name)
        process.kill()
        process.wait()

    def require_alive(self) -> None:
        for name, process in self._running.items():
            if process.poll() is not None:
                raise PlatformError(
                    f"the sandbox's {name} exited with status {process.returncode}. {self.log_ending(name)}"
                )

    def log_ending(self, name: str) -> str:
        lines = self._log(name).read_text(errors="replace").splitlines()
        return "\n  ".join(["Its log ends:", *lines[-8:]])

    def close(self) -> None:
        # The data is thrown away, so nothing is gained by a graceful shutdown.
        for name in reversed(list(self._running)):
            self.kill(name)
        self._leader.communicate()

    def _log(self, name: str) -> Path:
        return self._logs / f"{name}.log"
