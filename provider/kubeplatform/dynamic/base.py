"""What every provider of ours shares: its connection, and how it speaks."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pulumi.dynamic import ConfigureRequest, ResourceProvider

from kubeplatform.dynamic import host
from kubeplatform.kube import Connection, connect
from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.session import RuleSets, Session
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.values import NotKnownYet

CONFIG_PREFIX = "kubeplatform:"
RUN = "__run"
"""The input that says how to write, as JSON. `check` takes it off, so that no diff or state shows it."""
ATTEMPT = "__attempt"
"""The output that says which run left a resource unfinished."""

Run = Mapping[str, Any]


@cache
def _session(connection: Connection, configs: str) -> Session:
    """One for all the providers of a process, since an object can move between their resources."""
    return Session(connect(connection), host.say, RuleSets(json.loads(configs)), host.cancelled)


class BaseProvider(ResourceProvider):
    serialize_as_secret_always = False

    def configure(self, req: ConfigureRequest) -> None:
        host.adapt()
        settings = {known.name: req.config.get(CONFIG_PREFIX + known.name) for known in fields(Connection)}
        self._connection = Connection(**{name: value for name, value in settings.items() if value})
        self._runs: dict[str, Run] = {}
        self.session = _session(self._connection, req.config.get(f"{CONFIG_PREFIX}rules") or "[]")
        """For `check`, `diff`, `create` and `update`, which run with the program's own settings."""

    def take_run(self, key: str, news: dict[str, Any]) -> Run:
        """For `check`: remove the input that concerns this run alone, and keep it under `key`."""
        self._runs[key] = {"preview": {}, **json.loads(news.pop(RUN, "{}"))}
        return self._runs[key]

    def run_of(self, key: str) -> Run | None:
        """What `check` took. The engine always checks before it writes; a refresh diffs with no check."""
        return self._runs.get(key)

    @cached_property
    def stored_session(self) -> Session:
        """For `read` and `delete`, whose settings come from state and maybe from another machine.

        A kubeconfig path that is not here gives way to this machine's own. That is safe because
        both steps make sure of the cluster's identity.
        """
        paths = self._connection.kubeconfig
        if not paths or self._connection.kubeconfig_is_text:
            return self.session
        if any(Path(path).expanduser().exists() for path in paths.split(os.pathsep) if path):
            return self.session
        return replace(self.session, client=connect(replace(self._connection, kubeconfig=None)))

    @contextmanager
    def where_possible(self, already_told: bool = False) -> Iterator[None]:
        """Round a look at the cluster that a preview can do without. Says once what went unchecked."""
        try:
            yield
        except NotKnownYet as reason:
            if not already_told:
                self.session.say_once(f"Not checked: {reason}", topic=str(reason).partition(" (")[0])


def claimant_of(run: Run) -> Claimant:
    if "stack" not in run:
        raise PlatformError(
            f"the input {RUN} did not reach the provider. Have transforms pass it on, and keep it out of "
            "the ignore_changes that they set."
        )
    return Claimant(**{known.name: run[known.name] for known in fields(Claimant) if known.name in run})


def of_this_run(outputs: dict[str, Any], run: Run) -> dict[str, Any]:
    """A run that skips a resource, as `--target` does, must not fail for what an earlier one left."""
    return {**outputs, ATTEMPT: run["attempt"]} if outputs.get("pending") else outputs


@contextmanager
def redacted(redact: Redactor) -> Iterator[None]:
    try:
        yield
    except PlatformError as error:
        raise PlatformError(redact(str(error))) from None
