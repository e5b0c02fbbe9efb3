"""One run of the Pulumi CLI, and what its engine reported."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass

import psutil
import pytest

from tests.harness.cluster import eventually

_TIMEOUT = 600
_STACK = "pulumi:pulumi:Stack"


@dataclass(frozen=True)
class Step:
    op: str
    urn: str
    type: str
    diffs: list
    """The top-level inputs that differ."""
    old: dict | None
    new: dict | None
    """Like `old`, the engine's state for the resource, with `inputs`, `outputs` and `parent`."""

    @property
    def name(self):
        return self.urn.split("::", 3)[3]


class Run:
    def __init__(self, command, *, cwd, env, log, events):
        self.command = command
        self._log, self._events = log, events
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def __repr__(self):
        return f"<pulumi {' '.join(map(str, self.command[1:]))}>\n{self.output}"

    @property
    def output(self):
        """What the user would see so far: stdout and stderr together."""
        return self._log.read_text(errors="replace")

    @property
    def text(self):
        """`output` with each run of white space made one space."""
        return " ".join(self.output.split())

    @property
    def events(self):
        lines = self._events.read_text().split("\n")[:-1] if self._events.exists() else []
        return [json.loads(line) for line in lines]

    @property
    def steps(self):
        """In the order begun, without the stack itself. A refresh has the op of what it found."""
        begun, ended = self._metadata("resourcePreEvent"), self._metadata("resOutputsEvent")
        found = {each["urn"]: each for each in ended} if self.command[1] == "refresh" else {}
        return [
            Step(each["op"], each["urn"], each["type"], each.get("diffs") or [], each["old"], each["new"])
            for each in (found.get(step["urn"], step) for step in begun)
            if each["type"] != _STACK
        ]

    @property
    def changes(self):
        """`{name: op}` for all that is not left the same. A replacement's three steps are one `replace`.

        Providers are left out. Of resources that share a name, see `steps`.
        """
        unchanged = ("same", "refresh", "read", "create-replacement", "delete-replaced")
        return {
            step.name: step.op
            for step in self.steps
            if step.op not in unchanged and not step.type.startswith("pulumi:providers:")
        }

    def ops(self, name):
        return [step.op for step in self.steps if step.name == name]

    def diagnostics(self, severity=None, name=None):
        """The messages of a severity (`info`, `warning`, `error`), or about one resource."""
        return [
            each["message"]
            for event in self.events
            if (each := event.get("diagnosticEvent"))
            and severity in (None, each["severity"])
            and (name is None or each.get("urn", "").endswith(f"::{name}"))
        ]

    def wait_for(self, text):
        """Until a run in the background has printed this."""
        eventually(lambda: self.process.poll() is not None or text in self.output, _TIMEOUT)
        assert text in self.output, self

    def interrupt(self):
        """Ctrl-C. Pulumi finishes the steps under way after the first, and quits after the second."""
        os.killpg(self.process.pid, signal.SIGINT)

    def kill(self):
        """`kill -9`, as when a CI runner is lost. Pulumi puts each plugin in a process group of its own."""
        if self.process.poll() is None:
            cli = psutil.Process(self.process.pid)
            for process in [cli, *cli.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()

    def finish(self, *, fails=False):
        """Wait for the end. `fails=None` accepts either outcome."""
        try:
            self.process.wait(_TIMEOUT)
        except subprocess.TimeoutExpired:
            pytest.fail(f"still running after {_TIMEOUT} seconds: {self!r}")
        finally:
            self.kill()
        if "Traceback (most recent call last)" in self.output:
            pytest.fail(f"the user was shown a traceback: {self!r}")
        if fails is not None and fails != (self.process.returncode != 0):
            pytest.fail(f"expected {'failure' if fails else 'success'}: {self!r}")
        return self

    def _metadata(self, kind):
        return [event[kind]["metadata"] for event in self.events if kind in event]
