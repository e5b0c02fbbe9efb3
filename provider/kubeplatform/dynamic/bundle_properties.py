"""A bundle's Pulumi inputs and outputs. Stored format.

Pulumi's SDK takes long over each node of a property, so an object is one string of JSON, which the
CLI still diffs field by field. Its secret values stand apart, so that only they are encrypted.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from kubeplatform.dynamic import wire
from kubeplatform.dynamic.base import RUN, Run
from kubeplatform.dynamic.properties import RECORD
from kubeplatform.lifecycle.bundle.state import Source, Spec, State
from kubeplatform.model.redaction import MASK
from kubeplatform.model.values import Path, dig, format_path, has_unknown, replaced

ELSEWHERE = "__elsewhere"
"""The input that only `check` sees: the keys of the objects that other resources declare."""
NAME = "__name"
SETTINGS = ("rules", "namespace", "scope_labels", "remove_added", "delete_timeout")
INPUTS = ("objects", "secrets", *SETTINGS, NAME, RUN, ELSEWHERE)
OUTPUTS = ("label", "members", "touches")

_NOT_KNOWN = "[unknown]"
_DEFAULTS = Spec()


def spec_inputs(spec: Spec) -> dict[str, Any]:
    """Manifests may hold UNKNOWN. Settings at their defaults are left out."""
    objects, secrets = {}, {}
    for name, source in spec.sources.items():
        shown, hidden = source.manifest, {}
        for path in _outermost(source.secret_paths):
            value = dig(source.manifest, *path)
            stand_in = _NOT_KNOWN if has_unknown(value) else MASK
            shown = replaced(shown, path, lambda _, text=stand_in: text)  # type: ignore[misc]
            if stand_in == MASK:
                hidden[format_path(path)] = wire.secret(json.dumps([path, value], sort_keys=True))
        objects[name] = json.dumps(shown, sort_keys=True, separators=(",", ":"), default=lambda _: _NOT_KNOWN)
        if hidden:
            secrets[name] = hidden
    settings = {
        name: wire.encode(value)
        for name in SETTINGS
        if (value := getattr(spec, name)) != getattr(_DEFAULTS, name) and value != []
    }
    return {"objects": objects, **({"secrets": secrets} if secrets else {}), **settings}


def run_inputs(name: str, spec: Spec, how: Mapping[str, Any]) -> dict[str, str]:
    incomplete = [shown for shown, source in spec.sources.items() if source.incomplete]
    return {
        NAME: name,
        RUN: json.dumps({key: value for key, value in {**how, "incomplete": incomplete}.items() if value}),
    }


def run_key(inputs: Mapping[str, Any]) -> str:
    """Tells a program's bundles apart, also those of one name in different components."""
    return "\n".join([inputs.get(NAME, ""), inputs.get("namespace", ""), *sorted(inputs.get("objects", {}))])


def read_inputs(inputs: Mapping[str, Any], run: Run) -> Spec:
    incomplete, secrets = set(run.get("incomplete", ())), inputs.get("secrets", {})
    sources = {}
    for name, text in sorted(inputs.get("objects", {}).items()):
        manifest, paths = json.loads(text), []
        for _, secret in sorted(secrets.get(name, {}).items()):
            path, value = json.loads(secret)
            paths.append(tuple(path))
            manifest = replaced(manifest, paths[-1], lambda _, value=value: value)  # type: ignore[misc]
        sources[name] = Source(manifest, paths)
        if name in incomplete:
            sources[name] = Source(_known(manifest), paths, incomplete=True)
    settings = wire.decode({name: inputs[name] for name in SETTINGS if name in inputs})
    return Spec(sources=sources, **settings)


def outputs(state: State) -> dict[str, Any]:
    stored, records = state.to_text(), state.records.values()
    values = {
        RECORD: wire.secret(stored) if state.holds_secrets else stored,
        "label": state.app,
        "members": json.dumps([str(record.ref) for record in records if record.uid]),
        "touches": json.dumps([f"{record.ref}: {touch}" for record in records for touch in record.touches]),
        "pending": state.pending,
    }
    return {name: value for name, value in values.items() if value}


def read_outputs(stored: Mapping[str, Any]) -> State:
    return State.from_text(stored[RECORD])


def _outermost(paths: Iterable[Path]) -> list[Path]:
    given = set(paths)
    return [path for path in given if not any(path[:length] in given for length in range(len(path)))]


def _known(value: Any) -> Any:
    """Leaves out what is unknown. An unknown namespace leaves the object without a name, too."""
    if isinstance(value, dict):
        unknown = {key for key, item in value.items() if item == _NOT_KNOWN}
        if "namespace" in unknown:
            unknown.add("name")
        return {key: _known(item) for key, item in value.items() if key not in unknown}
    return (
        [{} if item == _NOT_KNOWN else _known(item) for item in value] if isinstance(value, list) else value
    )
