"""A Pulumi stack in a folder of its own, driven through the real CLI."""

import json
import os
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from tests.harness.cluster import unique
from tests.harness.run import Run

_SECRET_SIGNATURE = "4dabf18193072939515e22adb298388d"


class Stack:
    """Wherever a `program` is taken it is Python text, or the `Path` of a project folder to copy.

    Keywords that every run takes: `fails=True` expects failure, `env=` adds variables (None removes
    one), and `args=` adds to the command line.
    """

    def __init__(self, directory, env, program=None, *, name=None, project="test", config=None):
        self.directory = directory / "project"
        self.env = {**env, "PULUMI_BACKEND_URL": (directory / "state").as_uri()}
        self.name = name or unique("stack")
        self.project = project
        self.runs = []
        self._root = directory
        self._backend = directory / "state" / ".pulumi"
        self._checkpoint = self._backend / "stacks" / project / f"{self.name}.json"
        self.directory.mkdir(parents=True)
        self._initialise()
        self.write(program or "")
        self.configure(config or {})

    def write(self, program=None, files=None):
        """Set the program, and write `files` (`{relative path: text}`) beside it."""
        settings = {}
        if isinstance(program, Path):
            shutil.copytree(program, self.directory, dirs_exist_ok=True)
            if (program / "Pulumi.yaml").exists():
                settings = yaml.safe_load((program / "Pulumi.yaml").read_text())
        elif program is not None:
            (self.directory / "__main__.py").write_text(textwrap.dedent(program))
        if program is not None:
            runtime = {"name": "python", "options": {"virtualenv": sys.prefix}}
            settings |= {"name": self.project, "runtime": runtime}
            (self.directory / "Pulumi.yaml").write_text(yaml.safe_dump(settings))
        for relative, text in (files or {}).items():
            (self.directory / relative).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / relative).write_text(text)

    def configure(self, values, *, secret=False):
        """Set stack config. A key with no namespace is the project's, and None removes one."""
        if secret:
            for key, value in values.items():
                self.pulumi("config", "set", "--secret", "--", key, value)
            return
        path = self.directory / f"Pulumi.{self.name}.yaml"
        settings = yaml.safe_load(path.read_text()) if path.exists() else {}
        given = {key if ":" in key else f"{self.project}:{key}": value for key, value in values.items()}
        merged = settings.get("config", {}) | given
        settings["config"] = {key: value for key, value in merged.items() if value is not None}
        path.write_text(yaml.safe_dump(settings))

    def preview(self, program=None, *, args=(), **options):
        self.write(program)
        return self.pulumi("preview", "--diff", *args, **options)

    def up(self, program=None, *, args=(), quiet=True, **options):
        """After a success, also asserts that a preview shows nothing, with and without a refresh.

        Say `quiet=False` only where the step is meant to leave changes behind, as `--target` does.
        """
        self.write(program)
        run = self.pulumi("up", "--yes", "--skip-preview", "--diff", *args, **options)
        if quiet and run.process.returncode == 0:
            self.assert_quiet(env=options.get("env"))
        return run

    def start_up(self, program=None, *, args=(), env=None):
        """`up` in the background, to `wait_for`, `interrupt`, `kill` and `finish`."""
        self.write(program)
        return self.start("up", "--yes", "--skip-preview", "--diff", *args, env=env)

    def refresh(self, *, args=(), **options):
        return self.pulumi("refresh", "--yes", "--skip-preview", "--diff", *args, **options)

    def destroy(self, *, args=(), **options):
        return self.pulumi("destroy", "--yes", "--skip-preview", *args, **options)

    def assert_quiet(self, env=None):
        for args in ([], ["--refresh"]):
            run = self.preview(args=args, env=env)
            if changes := [(step.op, step.name) for step in run.steps if step.op not in ("same", "refresh")]:
                pytest.fail(f"a preview after up shows {changes}: {run!r}")

    def pulumi(self, *args, fails=False, env=None):
        """Any CLI command, run to its end."""
        return self.start(*args, env=env).finish(fails=fails)

    def start(self, verb, *args, env=None):
        stem = self._root / f"{len(self.runs)}-{verb}"
        events = stem.with_suffix(".events")
        logged = ["--event-log", events] if verb in ("preview", "up", "refresh", "destroy") else []
        variables = {**self.env, **(env or {})}
        run = Run(
            ["pulumi", verb, "--non-interactive", "--color=never", "--stack", self.name, *logged, *args],
            cwd=self.directory,
            env={key: os.fspath(value) for key, value in variables.items() if value is not None},
            log=stem.with_suffix(".log"),
            events=events,
        )
        self.runs.append(run)
        return run

    @property
    def state_text(self):
        """The state as stored, with secrets encrypted. It costs no run."""
        return self._checkpoint.read_text()

    @property
    def resources(self):
        """The stored resources, each with `urn`, `type`, `id`, `inputs`, `outputs` and so on."""
        return json.loads(self.state_text)["checkpoint"].get("latest", {}).get("resources", [])

    def resource(self, name):
        """The stored state of the one resource of this name, leaving components and providers aside."""
        (found,) = (
            each
            for each in self.resources
            if each["urn"].endswith(f"::{name}")
            and each["custom"]
            and not each["type"].startswith("pulumi:providers:")
        )
        return found

    def outputs(self, *, show_secrets=False):
        """The stack's outputs. A secret is `"[secret]"` unless shown, which costs a short run."""
        if show_secrets:
            return json.loads(self.pulumi("stack", "output", "--json", "--show-secrets").output)
        stack = next(each for each in self.resources if each["type"] == "pulumi:pulumi:Stack")
        return json.loads(
            json.dumps(stack.get("outputs", {})),
            object_hook=lambda value: "[secret]" if _SECRET_SIGNATURE in value else value,
        )

    def export(self, *, show_secrets=False):
        args = ["--show-secrets"] if show_secrets else []
        return json.loads(self.pulumi("stack", "export", *args).output)

    def unlock(self):
        """What `pulumi cancel` does, after a run was killed."""
        shutil.rmtree(self._backend / "locks", ignore_errors=True)

    def abandon(self):
        """Forget the state, so that nothing is destroyed at the end."""
        self._initialise()

    def close(self):
        for run in self.runs:
            run.kill()
        self.unlock()
        if any(each["custom"] and not each["type"].startswith("pulumi:") for each in self.resources):
            self.destroy()

    def _initialise(self):
        # What `pulumi stack init` leaves in a file backend, without the cost of a run.
        self._checkpoint.parent.mkdir(parents=True, exist_ok=True)
        (self._backend / "meta.yaml").write_text("version: 1\n")
        checkpoint = {"stack": f"organization/{self.project}/{self.name}"}
        self._checkpoint.write_text(json.dumps({"version": 3, "checkpoint": checkpoint}))
