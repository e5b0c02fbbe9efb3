"""Starts and stops a sandbox."""

import os
import shutil
import ssl
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Self

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.access import Access
from kubeplatform.sandbox.control_plane import ControlPlane
from kubeplatform.sandbox.controllers.core import NODES
from kubeplatform.sandbox.crds import install_crds, load_crds
from kubeplatform.sandbox.processes import ProcessGroup
from kubeplatform.sandbox.programs import find_programs, link_programs

_START_TIMEOUT = 180


class Sandbox:
    """`with Sandbox() as sandbox:` gives a ready cluster, reached through `sandbox.access`.

    `crds` names files or folders whose CRDs stand in place of the generated ones of the same name.
    `directory` must not exist yet. It is removed again on stopping.
    """

    access: Access

    def __init__(
        self, directory: Path | None = None, *, crds: Sequence[str | Path] = (), controllers: bool = True
    ) -> None:
        self._directory = directory
        self._crds = crds
        self._controllers = controllers
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._start(cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def require_alive(self) -> None:
        """Raise, quoting its log, if one of the sandbox's processes has exited."""
        self._processes.require_alive()

    def stop_api_server(self) -> None:
        self._processes.kill("kube-apiserver")

    def start_api_server(self) -> None:
        """On the same port and with the same data as before. Returns once it is ready."""
        self._processes.start("kube-apiserver", self._plane.api_server(), self._plane.env)
        self._await("kube-apiserver", lambda: self._serves("/readyz"))

    def restart_api_server(self) -> None:
        self.stop_api_server()
        self.start_api_server()

    def _start(self, cleanup: ExitStack) -> None:
        crds = load_crds(self._crds)
        programs = find_programs()
        if self._directory:
            directory = self._directory.absolute()
            directory.mkdir(0o700)
        else:
            directory = Path(tempfile.mkdtemp(prefix="kubeplatform-sandbox-"))
        cleanup.callback(shutil.rmtree, directory, ignore_errors=True)
        link_programs(programs, directory / "bin")
        (directory / "state").mkdir()
        self._plane = ControlPlane(directory, controllers=self._controllers)
        self.access = self._plane.access
        self._processes = ProcessGroup(directory / "logs")
        cleanup.callback(self._processes.close)

        self._processes.start("etcd", self._plane.etcd(), self._plane.env)
        self.start_api_server()
        install_crds(self.access.client, crds)
        # After the CRDs: the garbage collector looks for new kinds only every 30 seconds.
        self._processes.start("kube-controller-manager", self._plane.controller_manager(), self._plane.env)
        if self._controllers:
            for node in NODES:
                self.access.client.create(node, manager="kubeplatform-sandbox")
            self._processes.start("stand-ins", stand_ins_command(self.access), dict(os.environ))
        default_account = "/api/v1/namespaces/default/serviceaccounts/default"
        self._await("kube-controller-manager", lambda: self._serves(default_account))
        self.access.save()

    def _await(self, name: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_TIMEOUT
        while not is_ready():
            self._processes.require_alive()
            if time.monotonic() > deadline:
                raise PlatformError(
                    f"the sandbox's {name} was not ready after {_START_TIMEOUT} seconds. "
                    f"{self._processes.log_ending(name)}"
                )
            time.sleep(0.1)

    def _serves(self, path: str) -> bool:
        # Not through the client, which would back off and retry.
        trust = ssl.create_default_context(cadata=self.access.authority.certificate)
        connection = HTTPSConnection(self.access.server.removeprefix("https://"), context=trust, timeout=10)
        try:
            connection.request("GET", path, headers={"Authorization": f"Bearer {self.access.token}"})
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()


def stand_ins_command(access: Access) -> list[str | Path]:
    return [sys.executable, "-m", "kubeplatform.sandbox.controllers", access.kubeconfig]
