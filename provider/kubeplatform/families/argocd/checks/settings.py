"""Argo CD's ConfigMaps. One unreadable override turns every Application Unknown, with no condition."""

from collections.abc import Iterator
from typing import Any

from kubeplatform.families.argocd import lua, names
from kubeplatform.families.argocd.checks.credentials import IGNORED, PEM
from kubeplatform.families.argocd.checks.support import read_as
from kubeplatform.families.argocd.models.settings import KnownTypeField, OverrideIgnoreDiff, ResourceActions
from kubeplatform.families.argocd.syntax import keys
from kubeplatform.families.argocd.syntax.scalars import parse_bool
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import Path, dig

OVERRIDE = Rule(
    "argocd-override-unreadable", "error", "A resource override would turn every Application Unknown."
)
LUA = Rule("argocd-lua-syntax", "error", "A Lua script does not compile.")
SETTING = Rule("argocd-setting-invalid", "error", "Argo CD cannot use a value in one of its ConfigMaps.")
REMOVED = Rule("argocd-removed-setting", "error", "Argo CD no longer reads this setting.")

OVERRIDES = "resource.customizations"
_FATAL = "so Argo CD can read no override, and every Application turns Unknown"
_SHAPES: dict[str, Any] = {
    "actions": ResourceActions,
    "ignoreDifferences": OverrideIgnoreDiff,
    "ignoreResourceUpdates": OverrideIgnoreDiff,
    "knownTypeFields": list[KnownTypeField],
}
_REMOVED = {
    "configManagementPlugins": ("2.8", "run each plugin as a sidecar of the repo server"),
    "repositories": ("3.0", "declare each as an argocd.Repository"),
    "helm.repositories": ("3.0", "declare each as an argocd.Repository"),
    "repository.credentials": ("3.0", "declare each as an argocd.RepoCreds"),
}


def check_settings(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    name, data = subject.manifest["metadata"]["name"], subject.manifest.get("data") or {}
    for key, value in data.items():
        path = ("data", key)
        if name == names.SETTINGS:
            yield from _check_key(key, data, path)
        if not isinstance(value, str):
            continue
        if name == names.SETTINGS and key.startswith(OVERRIDES):
            yield from _check_override_key(key, value, path)
        elif name == names.TLS_CERTIFICATES and (fault := keys.certificate_fault(value)):
            yield PEM.at(path, fault)
        elif name == names.GPG_KEYS:
            yield from check_gpg_key(value, path, key)
    label = ("metadata", "labels", *names.PART_OF_LABEL)
    if dig(subject.manifest, *label) != "argocd":
        yield IGNORED.at(label, "Argo CD sees this ConfigMap only with this label; set it to argocd")


def _check_key(key: str, data: dict[str, Any], path: Path) -> Iterator[Problem]:
    if key in _REMOVED:
        version, instead = _REMOVED[key]
        yield REMOVED.at(path, f"it was removed in Argo CD {version}; {instead}")
    version = key.removeprefix("kustomize.version.")
    if version != key and f"kustomize.path.{version}" in data:
        yield SETTING.at(path, f"kustomize.path.{version} registers the same version; keep only that key")


def check_gpg_key(armoured: str, path: Path, stated_id: str | None = None) -> Iterator[Problem]:
    try:
        key_id = keys.gpg_key_id(armoured)
    except ValueError as error:
        yield SETTING.at(path, f"{error}; give the output of `gpg --armor --export` for one key")
        return
    if stated_id is not None and (len(stated_id) not in (16, 40) or stated_id[-16:] != key_id):
        yield SETTING.at(path, f"the key's ID is {key_id}, and a wrong one hides every key; use that")


def _check_override_key(key: str, text: str, path: Path) -> Iterator[Problem]:
    if key == OVERRIDES:
        yield from _check_combined(text, path)
        return
    parts = key.split(".", 3)
    if len(parts) < 4:
        yield IGNORED.at(path, f"it names no kind; write {OVERRIDES}.WHAT.GROUP_KIND")
    elif not parts[3] or parts[3].count("_") > 1:
        yield OVERRIDE.at(path, f"it does not end in GROUP_KIND or KIND, {_FATAL}; correct the key")
    elif parts[2] not in ("health", "useOpenLibs", *_SHAPES):
        known = ", ".join(("health", "useOpenLibs", *_SHAPES))
        yield OVERRIDE.at(path, f"{parts[2]!r} is no customisation, {_FATAL}; use one of {known}")
    else:
        yield from _check_override(parts[2], text, path, "")


def _check_combined(text: str, path: Path) -> Iterator[Problem]:
    try:
        overrides = parse_value(text) or {}
    except PlatformError as error:
        yield OVERRIDE.at(path, f"it is not YAML, {_FATAL}: {error}")
        return
    if not isinstance(overrides, dict) or not all(isinstance(it, dict | None) for it in overrides.values()):
        yield OVERRIDE.at(path, f"it is not a map from GROUP/KIND to settings, {_FATAL}; correct it")
        return
    for kind, override in overrides.items():
        for field, value in (override or {}).items():
            where = f"{kind}: {field}: "
            wanted = {"health.lua.useOpenLibs": bool, "knownTypeFields": list}.get(field, str)
            if field not in ("health.lua", "health.lua.useOpenLibs", *_SHAPES):
                yield IGNORED.at(path, f"{where}Argo CD does not read it; check its spelling")
            elif value is not None and not isinstance(value, wanted):
                form = {bool: "a boolean", list: "a list", str: "a string (start it with |)"}[wanted]
                yield OVERRIDE.at(path, f"{where}it is not {form}, {_FATAL}")
            elif value and wanted is not bool:
                yield from _check_override(field.removesuffix(".lua"), value, path, where)


def _check_override(what: str, value: Any, path: Path, where: str) -> Iterator[Problem]:
    if what == "health":
        yield from check_lua(value, path, where)
        return
    if what == "useOpenLibs":
        if parse_bool(value) is None:
            yield OVERRIDE.at(path, f'it is not a boolean, {_FATAL}; write "true" or "false"')
        return
    # Actions are parsed only when they are used, so a bad one harms nothing else.
    rule, effect = (SETTING, "so these actions will fail") if what == "actions" else (OVERRIDE, _FATAL)
    try:
        parsed = parse_value(value) if isinstance(value, str) else value
    except PlatformError as error:
        yield rule.at(path, f"{where}it is not YAML, {effect}: {error}")
        return
    parsed, misfits = read_as(_SHAPES[what], parsed)
    for sort, fault in misfits:
        yield (
            rule.at(path, f"{where}{fault}, {effect}") if sort == "wrong" else IGNORED.at(path, where + fault)
        )
    if what == "actions" and all(misfit.sort != "wrong" for misfit in misfits):
        yield from check_lua(dig(parsed, "discovery.lua"), path, f"{where}discovery.lua: ")
        for action in dig(parsed, "definitions") or ():
            yield from check_lua(action.get("action.lua"), path, f"{where}{action.get('name')}: ")


def check_lua(script: object, path: Path, where: str = "") -> Iterator[Problem]:
    if isinstance(script, str) and (error := lua.compile_error(script)):
        yield LUA.at(path, f"{where}the script does not compile as Lua 5.1 ({error}); correct it")


def parse_value(text: str) -> Any:
    from kubeplatform.files import parse_yaml

    return next(iter(parse_yaml(text, "its value")), None)
