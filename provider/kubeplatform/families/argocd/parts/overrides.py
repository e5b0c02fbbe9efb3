"""Resource overrides: a key of `argocd-cm` for each setting of a kind.

A ConfigMap key cannot hold `*`, so a wildcard is instead one entry of the YAML map in the single
key `resource.customizations`. Here that entry is named `resource.customizations: GROUP/KIND`.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from kubeplatform.families.argocd import links, names
from kubeplatform.families.argocd.checks.credentials import IGNORED
from kubeplatform.families.argocd.checks.settings import OVERRIDE, OVERRIDES, SETTING, check_lua, parse_value
from kubeplatform.families.argocd.models.parts import ResourceOverride
from kubeplatform.families.argocd.parts.config_maps import (
    NOT_INSTALLED,
    config_map,
    part_kind,
    read_key,
    write_key,
)
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.part import Part
from kubeplatform.model.values import Manifest, dig, known_items

_COMBINED = f"{OVERRIDES}: "
_AS_YAML_TEXT = ("actions", "ignoreDifferences", "ignoreResourceUpdates")
_STRUCTURED = (*_AS_YAML_TEXT, "knownTypeFields")
_FIELDS = ("healthLua", "useOpenLibs", *_STRUCTURED)
_IN_COMBINED = {"healthLua": "health.lua", "useOpenLibs": "health.lua.useOpenLibs"}


def _check(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    if all(spec.get(field) is None for field in _FIELDS):
        yield SETTING.at(("spec",), "it sets nothing; give health_lua, actions or ignore_differences")
    scripts = [("healthLua",), ("actions", "discovery.lua")]
    actions = known_items(dig(spec, "actions", "definitions"))
    for path in [*scripts, *(("actions", "definitions", index, "action.lua") for index, _ in actions)]:
        yield from check_lua(dig(spec, *path), ("spec", *path))
    for field, pattern in (("group", r"[a-z0-9.*-]*"), ("kind", r"[A-Za-z0-9*]+")):
        if not re.fullmatch(pattern, str(spec.get(field, ""))):
            message = f"it is not the name of a {field}; write one as in group='apps', kind='Deployment'"
            yield OVERRIDE.at(("spec", field), message)
    for field in ("actions", "knownTypeFields"):
        if field in spec and "*" in _group_kind(spec):
            yield IGNORED.at(("spec", field), "Argo CD does not apply it through a wildcard; name the kind")


def _group_kind(spec: Manifest) -> str:
    return "/".join(filter(None, (spec.get("group"), spec["kind"])))


def _entries(declaration: Manifest) -> Mapping[str, Any]:
    spec = declaration["spec"]
    target = "all" if _group_kind(spec) == "*/*" else _group_kind(spec)
    given = {field: spec[field] for field in _FIELDS if field in spec}
    if "*" in target:
        return {_COMBINED + target: {_IN_COMBINED.get(field, field): value for field, value in given.items()}}
    if "useOpenLibs" in given:
        given["useOpenLibs"] = str(given["useOpenLibs"]).lower()
    suffix = target.replace("/", "_")
    return {f"{OVERRIDES}.{field.removesuffix('Lua')}.{suffix}": value for field, value in given.items()}


def _read(host: Manifest, key: str) -> Any:
    """YAML is compared by what it means, so that another writer's layout is no drift."""
    if not key.startswith(_COMBINED):
        text = read_key(host, key)
        return _parsed(text) if key.split(".")[2] in _STRUCTURED else text
    entry = _combined(host).get(key.removeprefix(_COMBINED))
    if not isinstance(entry, dict):
        return entry
    return {field: _parsed(value) if field in _AS_YAML_TEXT else value for field, value in entry.items()}


def _write(host: Manifest, key: str, value: Any) -> Manifest:
    from kubeplatform.files import dump_yaml

    if not key.startswith(_COMBINED):
        return write_key(host, key, value if value is None or isinstance(value, str) else dump_yaml(value))
    target, own = key.removeprefix(_COMBINED), {}
    if value is not None:
        own[target] = {field: dump_yaml(it) if field in _AS_YAML_TEXT else it for field, it in value.items()}
    wanted = {name: entry for name, entry in _combined(host).items() if name != target} | own
    # Cut and paste keeps the others' comments and layout. It fails on flow style or anchors.
    text = _without(read_key(host, OVERRIDES) or "", target)
    if own:
        text += "\n" * (text[-1:] not in "\n") + dump_yaml(own)
    if (_parsed(text) or {}) != wanted:
        text = dump_yaml(wanted)
    return write_key(host, OVERRIDES, text or None)


def _without(text: str, target: str) -> str:
    key = re.escape(target)
    return re.sub(rf"""(?m)^(["']?){key}\1:.*\n?(?:(?:[ \t]*\r?\n)*[ \t].*\n?)*""", "", text)


def _combined(host: Manifest) -> Mapping[str, Any]:
    overrides = _parsed(read_key(host, OVERRIDES)) or {}
    if not isinstance(overrides, dict):
        raise PlatformError(f"{OVERRIDES} in {names.SETTINGS} is not a YAML map; repair it, and run again")
    return overrides


def _parsed(text: Any) -> Any:
    with suppress(PlatformError):
        return parse_value(text) if isinstance(text, str) else text
    return text


RESOURCE_OVERRIDE = Part(
    kind=part_kind(ResourceOverride, _check, supplies=links.setting_supplies),
    host=partial(config_map, names.SETTINGS),
    entries=_entries,
    read=_read,
    write=_write,
    missing_host=NOT_INSTALLED,
)
