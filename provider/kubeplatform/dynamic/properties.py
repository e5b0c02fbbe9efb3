"""An object's Pulumi inputs and outputs, to and from the lifecycle's own types. Stored format."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from kubeplatform.checks.secrets import secret_paths
from kubeplatform.dynamic import wire
from kubeplatform.dynamic.base import Run
from kubeplatform.lifecycle.planning import differs
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Desired, Record, from_stored, to_stored
from kubeplatform.model.values import Manifest, Path, dig

RECORD = "__record"
WHOLE = "manifest"
"""`kp.Object` has this one input. A typed resource has one for each top-level field."""
SETTINGS = ("options", "rules", "remove_added", "delete_timeout")
OUTPUTS = ("uid", "namespace", "status", "secrets", "touches")


def manifest_inputs(manifest: Manifest, hidden: Iterable[Path], *, whole: bool) -> dict[str, Any]:
    if whole:
        return {WHOLE: wire.encode(manifest, hidden)}
    spread = (path for top in hidden for path in ([top] if top else [(key,) for key in manifest]))
    inputs: dict[str, Any] = wire.encode(manifest, spread)
    return inputs


def settings_inputs(desired: Desired) -> dict[str, Any]:
    """Defaults are left out, so that a setting added in a later release shows no diff."""
    timeout = desired.delete_timeout if desired.delete_timeout != DEFAULT_TIMEOUT else None
    values = (dict(desired.options), list(desired.rules), desired.remove_added, timeout)
    return {name: wire.encode(value) for name, value in zip(SETTINGS, values, strict=True) if value}


def run_input(desired: Desired, **how: Any) -> str:
    facts = {"secret_paths": desired.secret_paths, "described_as": desired.described_as, **how}
    if not (desired.secret_paths or how.get("preview")):
        facts["declared"] = _digest(desired.manifest)
    return json.dumps({name: value for name, value in facts.items() if value}, separators=(",", ":"))


def is_as_declared(desired: Desired, run: Run) -> bool:
    """A transform runs after the program has listed its secrets, and may have added one."""
    return run.get("declared") == _digest(desired.manifest)


def _digest(manifest: Manifest) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def read_inputs(inputs: Mapping[str, Any]) -> Desired:
    given = wire.decode({key: value for key, value in inputs.items() if not key.startswith("__")})
    settings = {name: given.pop(name) for name in SETTINGS if name in given}
    return Desired(manifest=given.get(WHOLE, given), **settings)


def completed(desired: Desired, run: Run, record: Record | None = None) -> Desired:
    """With what only the program can say: the host strips the marks off secrets.

    `ignore_changes` can bring back a secret that the program no longer gives, so a value that was
    one stays one.
    """
    paths = [tuple(path) for path in run.get("secret_paths", ())]
    paths += [
        path
        for path in (record.desired.secret_paths if record else ())
        if path not in paths
        and not differs(dig(record and record.desired.manifest, *path), dig(desired.manifest, *path))
    ]
    desired = replace(desired, secret_paths=paths, described_as=run.get("described_as", ""))
    return replace(desired, secret_paths=secret_paths(desired.subject))


def outputs(record: Record, *, whole: bool, hide: bool = False, seal: bool = False) -> dict[str, Any]:
    """Status often repeats the spec, so it is a secret whenever any part of the object is.

    `hide` says that a live value is one. `seal` encrypts the record alone, where there is no telling.
    """

    def guarded(text: str, secret: bool) -> Any:
        return wire.secret(text) if secret else text

    holds_secrets = hide or bool(record.desired.secret_paths)
    stored = to_stored({**record.to_data(), **({"whole": True} if whole else {})})
    values = {
        RECORD: guarded(stored, seal or holds_secrets or bool(record.secret_outputs)),
        "uid": record.uid,
        "namespace": record.namespace,
        "status": record.status and guarded(json.dumps(record.status), holds_secrets),
        "secrets": record.secret_outputs and wire.secret(json.dumps(record.secret_outputs)),
        "touches": list(record.touches),
        "pending": record.pending,
    }
    return {name: value for name, value in values.items() if value}


def read_outputs(stored: Mapping[str, Any]) -> tuple[Record, bool]:
    """The record, and whether the inputs hold the manifest whole."""
    data = from_stored(stored[RECORD])
    whole = data.pop("whole", False)
    return Record.from_data(data), whole
