"""Kustomize's flags, and its further versions."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from kubeplatform.families.argocd import links, names
from kubeplatform.families.argocd.checks.settings import SETTING
from kubeplatform.families.argocd.models.parts import KustomizeOptions
from kubeplatform.families.argocd.parts.config_maps import (
    NOT_INSTALLED,
    config_map,
    part_kind,
    read_key,
    write_key,
)
from kubeplatform.model.findings import Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.part import Part
from kubeplatform.model.values import Manifest, dig


def _check(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    version = spec.get("version")
    if spec.get("buildOptions") is None and spec.get("binaryPath") is None:
        yield SETTING.at(("spec",), "it sets nothing; give build_options, or a version and its binary_path")
    elif not version and spec.get("binaryPath") is not None:
        yield SETTING.at(("spec", "binaryPath"), "Applications choose a binary by version; give version too")
    elif version and not re.fullmatch(r"[\w.-]+", version, re.ASCII):
        yield SETTING.at(("spec", "version"), "it becomes part of a key; use letters, digits, ., - and _")
    elif version and spec.get("binaryPath") is not None:
        settings = inventory.find(
            "v1", "ConfigMap", names.SETTINGS, subject.manifest["metadata"]["namespace"]
        )
        if dig(settings, "data", f"kustomize.version.{version}") is not None:
            message = (
                f"{names.SETTINGS} has kustomize.version.{version}, and both are an error; remove that key"
            )
            yield SETTING.at(("spec", "version"), message)


def _entries(declaration: Manifest) -> Mapping[str, str]:
    spec = declaration["spec"]
    suffix = f".{spec['version']}" if spec.get("version") else ""
    keys = {"buildOptions": f"kustomize.buildOptions{suffix}", "binaryPath": f"kustomize.path{suffix}"}
    return {key: spec[field] for field, key in keys.items() if field in spec}


KUSTOMIZE_OPTIONS = Part(
    kind=part_kind(KustomizeOptions, _check, supplies=links.setting_supplies),
    host=partial(config_map, names.SETTINGS),
    entries=_entries,
    read=read_key,
    write=write_key,
    missing_host=NOT_INSTALLED,
)
