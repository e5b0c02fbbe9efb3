"""Checks of definitions, pipelines and packages. Composites have theirs in `composites`."""

import re
from collections.abc import Iterator
from typing import Any

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.definitions import (
    DEFINITIONS_V1,
    FUNCTIONS,
    Definition,
    changed_scope,
    configurations_may_add,
    find_definition,
)
from kubeplatform.families.crossplane.schedule import schedule_fault
from kubeplatform.families.crossplane.structural import keyword, schema_faults
from kubeplatform.model.changes import ABSENT, field_changes
from kubeplatform.model.findings import Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig, has_unknown, known_items

_PACKAGE = re.compile(r"[^./]+(?:\.[^./]+)+(?:/[^/:@]+)+(?::[^:@]+(?:@sha256.+)?|@sha256.+)")


def xrd_names(subject: Subject, _: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    names, claims = spec["names"], spec.get("claimNames") or {}
    for field, given in (("names", names), ("claimNames", claims)):
        for part in ("plural", "singular"):
            if part in given and given[part] != given[part].lower():
                yield rules.XRD_NAME.at(("spec", field, part), f"has capitals; write {given[part].lower()}")
    for part in ("kind", "plural", "singular", "listKind"):
        if claims.get(part) and claims[part] == names.get(part):
            yield rules.XRD_NAME.at(
                ("spec", "claimNames", part), "is the composite's too; give the claim its own"
            )
    if "." not in spec["group"]:
        yield rules.XRD_NAME.at(("spec", "group"), "has no dot; use a domain, such as platform.example.org")
    expected = f"{names['plural'].lower()}.{spec['group']}"
    if dig(subject.manifest, "metadata", "name") != expected:
        yield rules.XRD_NAME.at(
            ("metadata", "name"), f"Crossplane names the CRD after it; name it {expected}"
        )


def xrd_scope(subject: Subject, _: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    for field in ("claimNames", "connectionSecretKeys"):
        if field in spec and not Definition(subject.manifest).legacy:
            message = "only a v1 XRD with scope LegacyCluster may have this; remove it, or use one"
            yield rules.XRD_LEGACY_ONLY.at(("spec", field), message)
    # The v1 schema, in which every XRD is stored, allows no other strategy.
    if "conversion" in spec and (
        spec["conversion"]["strategy"] != "Webhook" or not spec["conversion"].get("webhook")
    ):
        message = "needs strategy Webhook and a webhook; for no conversion, remove it"
        yield rules.XRD_CONVERSION.at(("spec", "conversion"), message)


def xrd_versions(subject: Subject, _: Inventory) -> Iterator[Problem]:
    versions = subject.manifest["spec"]["versions"]
    for index in _repeats(versions, "name"):
        yield rules.XRD_VERSIONS.at(
            ("spec", "versions", index, "name"), "is listed twice; remove or rename one"
        )
    referenceable = [index for index, version in enumerate(versions) if version["referenceable"]]
    if len(referenceable) != 1:
        message = f"{len(referenceable)} versions are referenceable; mark exactly one"
        yield rules.XRD_VERSIONS.at(("spec", "versions"), message)
    elif not versions[referenceable[0]]["served"]:
        message = "Crossplane reads composites at the referenceable version; serve it"
        yield rules.XRD_VERSIONS.at(("spec", "versions", referenceable[0], "served"), message)


def xrd_schemas(subject: Subject, _: Inventory) -> Iterator[Problem]:
    reserved = Definition(subject.manifest).own_spec()
    for index, version in known_items(subject.manifest["spec"]["versions"]):
        path: Path = ("spec", "versions", index, "schema", "openAPIV3Schema")
        if (schema := dig(version, *path[3:])) is None:
            yield rules.XRD_VERSIONS.at(path, "is missing, and Crossplane makes no CRD without it; add one")
        sections = keyword(schema, "properties", dict) or {}
        for name in sections.keys() - {"apiVersion", "kind", "metadata", "spec", "status"}:
            message = "Crossplane keeps only spec and status; move this field into one of them"
            yield rules.XRD_SHADOWED_FIELD.at((*path, "properties", name), message)
        for section in ("spec", "status"):
            for name, field in (keyword(sections.get(section), "properties", dict) or {}).items():
                where = (*path, "properties", section, "properties", name)
                if section == "spec" and name in reserved:
                    yield rules.XRD_SHADOWED_FIELD.at(
                        where, "Crossplane puts a field of its own here; rename yours"
                    )
                else:
                    yield from (rules.XRD_SCHEMA.at(*fault) for fault in schema_faults(field, where))


def xrd_fixed_fields(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    """These may be added or removed, but not changed. Replacing the XRD would delete its composites."""
    spec = subject.manifest["spec"]
    for field in ("claimNames", "enforcedCompositionRef"):
        if field not in spec:
            continue
        live = inventory.find_live(*DEFINITIONS_V1, dig(subject.manifest, "metadata", "name"))
        for change in field_changes(dig(live, "spec", field) or spec[field], spec[field], ("spec", field)):
            if not has_unknown(change.new):
                was = "not set" if change.old is ABSENT else change.old
                message = f"is {was} in the cluster, and cannot be changed; put that back"
                yield rules.XRD_FIELD_FIXED.at(change.path, message)


def xrd_replacement(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    """An edit as small as a new short name needs a new XRD, and the old one takes its composites along."""
    name = dig(subject.manifest, "metadata", "name")
    if (live := inventory.find_live(*DEFINITIONS_V1, name)) is None:
        return
    names = subject.manifest["spec"]["names"]
    if has_unknown(names):
        raise NotKnownYet
    renamed = [("spec", "names")] if any(field_changes(live["spec"]["names"], names)) else []
    for path in (*renamed, *changed_scope(Subject(live), subject)):
        if composites := inventory.live(Definition(live).referenceable, live["spec"]["names"]["kind"]):
            message = (
                f"cannot change in place, and replacing the XRD deletes its composites ({len(composites)}) "
                "with all that they have composed; put it back, or waive this rule"
            )
            yield rules.XRD_REPLACED.at(path, message)


def steps_of(manifest: Manifest) -> Iterator[tuple[Path, Manifest]]:
    """The known steps of a Composition or of any kind of Operation, with their paths."""
    path = pipeline_path(manifest)
    steps = dig(manifest, *path)
    for index, step in known_items(steps if isinstance(steps, list) else None):
        yield (*path, index), step


def pipeline_path(manifest: Manifest) -> Path:
    templated = manifest["kind"] in ("CronOperation", "WatchOperation")
    return ("spec", "operationTemplate", "spec", "pipeline") if templated else ("spec", "pipeline")


def pipeline_names(subject: Subject, _: Inventory) -> Iterator[Problem]:
    named: list[tuple[Path, str]] = [(pipeline_path(subject.manifest), "step")]
    for path, _step in steps_of(subject.manifest):
        named.append(((*path, "credentials"), "name"))
        named += (
            ((*path, "requirements", f), "requirementName") for f in ("requiredResources", "requiredSchemas")
        )
    for path, key in named:
        for index in _repeats(dig(subject.manifest, *path), key):
            yield rules.PIPELINE_DUPLICATE.at(
                (*path, index, key), "an earlier entry has this name; rename one"
            )


def pipeline_steps(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, step in steps_of(subject.manifest):
        for field in ("apiVersion", "kind"):
            if isinstance(step.get("input"), dict) and step["input"].get(field) is None:
                message = "is missing; an input is sent as written, so spell its keys as the function does"
                yield rules.PIPELINE_INPUT.at((*path, "input", field), message)
        for index, credentials in known_items(step.get("credentials")):
            # An Operation may say None. A Composition's schema has the same choice, but refuses it.
            needed = subject.manifest["kind"] == "Composition" or credentials["source"] == "Secret"
            if needed and (credentials["source"] != "Secret" or "secretRef" not in credentials):
                message = "needs source Secret and a secretRef; give both, or remove the entry"
                yield rules.PIPELINE_CREDENTIALS.at((*path, "credentials", index), message)
        for index, selector in known_items(dig(step, "requirements", "requiredResources")):
            if "name" in selector and "matchLabels" in selector:
                where = (*path, "requirements", "requiredResources", index)
                yield rules.PIPELINE_SELECTOR.at(where, "has both name and matchLabels; keep one")


def pipeline_functions(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    for path, step in steps_of(subject.manifest):
        name = dig(step, "functionRef", "name")
        if name is UNKNOWN or inventory.find(*FUNCTIONS, name) or configurations_may_add(inventory):
            continue
        message = f"no Function {name} is declared or installed; declare it, or correct the name"
        yield rules.FUNCTION_NOT_FOUND.at((*path, "functionRef", "name"), message)


def composition_type(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    composes = subject.manifest["spec"]["compositeTypeRef"]
    definition = find_definition(inventory, composes["apiVersion"], composes["kind"])
    if definition and definition.is_claim:
        message = f"is a claim; name its composite, {definition.spec('names', 'kind')}"
        yield rules.COMPOSITION_VERSION.at(("spec", "compositeTypeRef", "kind"), message)
    elif definition and definition.referenceable not in ("", composes["apiVersion"]):
        message = (
            f"is not the XRD's referenceable version, so nothing can use it; write {definition.referenceable}"
        )
        yield rules.COMPOSITION_VERSION.at(("spec", "compositeTypeRef", "apiVersion"), message)


def package_reference(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if not _PACKAGE.fullmatch(str(subject.manifest["spec"]["package"])):
        message = "needs a registry host and a tag or digest, as in registry.example.org/team/package:v1.2.3"
        yield rules.PACKAGE_REFERENCE.at(("spec", "package"), message)


def cron_schedule(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if fault := schedule_fault(subject.manifest["spec"]["schedule"]):
        yield rules.OPERATION_SCHEDULE.at(("spec", "schedule"), f"would never run: {fault}")


def _repeats(items: Any, key: str) -> Iterator[int]:
    seen = set()
    for index, item in known_items(items):
        if isinstance(name := dig(item, key), str):
            if name in seen:
                yield index
            seen.add(name)
