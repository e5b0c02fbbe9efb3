"""Runs one command against a sandbox, and measures it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from bench import programs
from kubeplatform.files import dump_yaml
from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.access import Access
from kubeplatform.sandbox.processes import ProcessGroup

_RBAC = "rbac.authorization.k8s.io"
# The measured user is the only one whom the API server counts under this flow schema.
_REQUESTS = re.compile(
    r'^apiserver_flowcontrol_dispatched_requests_total\{flow_schema="global-default".*\} (\S+)$', re.MULTILINE
)


@dataclass(frozen=True)
class Sample:
    objects: int
    seconds: float
    requests: int
    peak_bytes: int
    """The largest resident size seen in any Python process: the program or the provider host."""
    state_bytes: int = 0


class Lab:
    def __init__(self, sandbox: Access) -> None:
        self._sandbox = sandbox
        binding = {
            "apiVersion": f"{_RBAC}/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "bench"},
            "roleRef": {"apiGroup": _RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"apiGroup": _RBAC, "kind": "User", "name": "bench"}],
        }
        for manifest in (binding, *programs.PREREQUISITES):
            sandbox.client.apply(manifest, manager="bench")
        kubeconfig = sandbox.directory / "bench.kubeconfig"
        kubeconfig.write_text(sandbox.user_kubeconfig("bench"))
        self._env = {
            **os.environ,
            **sandbox.env,
            "KUBECONFIG": str(kubeconfig),
            "KUBECACHEDIR": str(sandbox.directory / "kubectl-cache"),
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        }

    def project(self, program: str, count: int, delay: int = 0) -> "Project":
        """A new stack, on a cluster that holds no Application."""
        while self._sandbox.client.request("GET", f"{programs.COLLECTION}?limit=1")["items"]:
            self._sandbox.client.request("DELETE", f"{programs.COLLECTION}?limit=500")
        directory = Path(tempfile.mkdtemp(dir=self._sandbox.directory))
        objects = programs.applications(count, delay)
        runtime = {"name": "python", "options": {"virtualenv": sys.prefix}}
        (directory / "Pulumi.yaml").write_text(dump_yaml({"name": "bench", "runtime": runtime}))
        (directory / "__main__.py").write_text(program)
        shutil.copy(Path(__file__).with_name("floor.py"), directory)
        (directory / "objects.json").write_text(json.dumps(objects))
        (directory / "objects.yaml").write_text(dump_yaml(*objects))
        project = Project(self, directory, count)
        project.pulumi("stack", "init", "bench")
        return project

    @contextmanager
    def controller(self, module: str) -> Iterator[None]:
        with closing(ProcessGroup(self._sandbox.directory / "logs")) as group:
            command = [sys.executable, "-m", module, str(self._sandbox.kubeconfig)]
            group.start("controller", command, {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])})
            yield

    def output(self, *command: str) -> str:
        return subprocess.check_output(command, env=self._env | self._sandbox.env, text=True)

    def measure(self, command: Sequence[str], directory: Path, count: int, env: Mapping[str, str]) -> Sample:
        before, peak = self._requests(), 0
        log = directory / "output.log"
        with log.open("w") as output:
            began = time.monotonic()
            process = subprocess.Popen(
                command, cwd=directory, env={**self._env, **env}, stdout=output, stderr=output
            )
            while True:
                try:
                    status = process.wait(timeout=0.25)
                    break
                except subprocess.TimeoutExpired:
                    peak = max(peak, _largest_python(process.pid))
            seconds = time.monotonic() - began
        if status:
            raise PlatformError(f"`{' '.join(command)}` failed:\n{log.read_text()[-4000:]}")
        return Sample(count, seconds, self._requests() - before, peak)

    def _requests(self) -> int:
        return sum(
            int(float(n)) for n in _REQUESTS.findall(self.output("kubectl", "get", "--raw", "/metrics"))
        )


@dataclass(frozen=True)
class Project:
    lab: Lab
    directory: Path
    count: int

    def pulumi(self, *args: str, **env: str) -> Sample:
        env["PULUMI_BACKEND_URL"] = self.directory.as_uri()
        sample = self.lab.measure(["pulumi", "--non-interactive", *args], self.directory, self.count, env)
        state = self.directory / ".pulumi" / "stacks" / "bench" / "bench.json"
        return replace(sample, state_bytes=state.stat().st_size)

    def up(self, *args: str, **env: str) -> Sample:
        return self.pulumi("up", "--stack=bench", "--yes", "--skip-preview", *args, **env)

    def deployed(self) -> "Project":
        """An `up` that is not measured, and so need not rewrite the state at each step."""
        self.up(PULUMI_EXPERIMENTAL="true", PULUMI_SKIP_CHECKPOINTS="true")
        return self

    def preview(self, *args: str) -> Sample:
        return self.pulumi("preview", "--stack=bench", *args)

    def no_change_preview(self) -> Sample:
        return self.preview("--expect-no-changes")

    def refresh(self) -> Sample:
        return self.pulumi("refresh", "--stack=bench", "--yes", "--skip-preview")

    def kubectl_apply(self) -> Sample:
        command = ["kubectl", "apply", "--server-side", "--filename=objects.yaml"]
        return self.lab.measure(command, self.directory, self.count, {})


def _largest_python(root: int) -> int:
    sizes = [0]
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(root).children(recursive=True):
            if process.name().lower().startswith("python"):
                sizes.append(process.memory_info().rss)
    return max(sizes)
