"""Finds Config documents: in what `rules=` is given, and among the objects of a bundle."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeAlias

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest, dig, with_metadata
from kubeplatform.rules.config import read_config
from kubeplatform.rules.language import API_VERSION, PREFIX

_OneSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
RulesInput: TypeAlias = _OneSource | Sequence[_OneSource]
"""A file, folder or glob, YAML text, a Config as a mapping or in typed Python, or a list of those."""

_CONFIG_LABEL = PREFIX + "config"
_CONFIG_KEY = "config.yml"


def config_documents(source: RulesInput | None) -> list[Manifest]:
    """The Configs in `source`, as plain data. Each is checked here, where its file and line are known."""
    if source is None:
        return []
    if isinstance(source, list | tuple):
        return [document for item in source for document in config_documents(item)]
    if isinstance(source, Mapping):
        if "resourceMatchers" in source and "apiVersion" not in source:
            raise PlatformError(
                "rules= was given one rule, and takes a whole Config; wrap it, as in "
                "rules.config(rebase=[...]) or rules.config(mask=[...])"
            )
        return [_plain(_required({"apiVersion": API_VERSION, "kind": "Config", **source}, "rules="))]
    if not isinstance(source, str | os.PathLike):
        raise PlatformError(
            f"rules= takes a path, YAML text, a Config or a list of those, not {type(source).__name__}; "
            "rules cannot depend on another resource's outputs"
        )

    from kubeplatform import files

    if isinstance(source, str) and ("\n" in source or source.lstrip().startswith("{")):
        return [_required(found.manifest, found.origin) for found in files.parse_documents(source, "rules=")]
    documents = files.read_documents([os.fspath(source)])
    if not documents:
        raise PlatformError(f"{os.fspath(source)} holds no Config; add one, or take it out of rules=")
    return [named_after(_required(found.manifest, found.origin), found.origin) for found in documents]


def config_in(manifest: Manifest, origin: str) -> Manifest | None:
    """The Config that an object is, or holds as a labelled ConfigMap. Only the latter is also deployed."""
    labels = dig(manifest, "metadata", "labels")
    if is_config(manifest):
        config = manifest
    elif isinstance(labels, dict) and _CONFIG_LABEL in labels:
        origin = f"{origin}: {describe(manifest)}"
        config = _embedded(manifest, origin)
    else:
        return None
    read_config(config, origin, [])
    return config


def is_config(manifest: Manifest) -> bool:
    api_version = manifest.get("apiVersion")
    return isinstance(api_version, str) and api_version == API_VERSION


def named_after(config: Manifest, origin: str) -> Manifest:
    """Name a nameless Config after its file, without the folder, which differs between machines."""
    if dig(config, "metadata", "name") or not isinstance(config.get("metadata"), dict | None):
        return config
    return with_metadata(config, name=PurePath(re.sub(r":\d+.*$", "", origin)).name)


def _plain(config: Manifest) -> Manifest:
    """Keys that mean nothing are not read, but they are stored."""
    try:
        json.dumps(config)
    except (TypeError, ValueError) as error:
        raise PlatformError(f"rules=: {error}; a Config holds only maps, lists, text and numbers") from None
    return config


def _required(manifest: Manifest, origin: str) -> Manifest:
    config = config_in(manifest, origin)
    if config is None:
        raise PlatformError(
            f"{origin}: expected a kapp Config (`apiVersion: {API_VERSION}`, `kind: Config`) or a ConfigMap "
            f"labelled {_CONFIG_LABEL}; rules= deploys nothing, so pass other objects to a Bundle's files="
        )
    return config


def _embedded(config_map: Manifest, origin: str) -> Manifest:
    from kubeplatform import files

    text = dig(config_map, "data", _CONFIG_KEY)
    if (config_map.get("apiVersion"), config_map.get("kind")) != ("v1", "ConfigMap"):
        raise PlatformError(f"{origin}: only a ConfigMap can carry the label {_CONFIG_LABEL}; remove it")
    found = files.parse_yaml(text, origin) if isinstance(text, str) else []
    if len(found) != 1 or not isinstance(found[0], dict):
        raise PlatformError(
            f'{origin}: the label {_CONFIG_LABEL} promises one Config, as text, in data["{_CONFIG_KEY}"]; '
            "put it there, or remove the label"
        )
    return named_after(found[0], str(dig(config_map, "metadata", "name")))
