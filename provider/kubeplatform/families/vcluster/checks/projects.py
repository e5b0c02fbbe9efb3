"""Checks of a project, and of instances against what their project allows."""

import re
from collections import Counter
from collections.abc import Iterator

from kubeplatform.families.vcluster.checks.lookup import (
    declared,
    did_you_mean,
    is_news,
    name_of,
    project_spec,
)
from kubeplatform.families.vcluster.names import STORAGE_GROUP, TEMPLATE_KINDS
from kubeplatform.families.vcluster.placement import project_of
from kubeplatform.families.vcluster.walk import each, is_set
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig

NOT_ALLOWED = Rule(
    "vcluster-not-allowed", "error", "A project does not allow a template, cluster or node type."
)
MAYBE_NOT_ALLOWED = Rule(
    "vcluster-maybe-not-allowed", "warning", "A project may refuse an instance, depending on who creates it."
)
MEMBER = Rule("vcluster-invalid-member", "warning", "A project member is not named as the platform expects.")
QUOTA_KEY = Rule("vcluster-unknown-quota", "warning", "A quota limits nothing that is known to be counted.")
QUOTA_VALUE = Rule("vcluster-invalid-quota", "error", "A quota's value is not an amount.")
OVER_QUOTA = Rule("vcluster-over-quota", "warning", "More is declared in a project than its quota allows.")
PRESET = Rule("vcluster-require-preset", "warning", "`requirePreset.disabled` does the opposite of its name.")
DENIES = Rule("vcluster-rule-denies", "warning", "An Argo CD rule without `permission` denies.")
ALLOWS_NONE = Rule(
    "vcluster-allows-none", "warning", "An empty list allows nothing, where no list allows all."
)
WILDCARD = Rule("vcluster-invalid-wildcard", "warning", "A `*` stands where the platform takes it literally.")
ARGO_ACTION = Rule("vcluster-invalid-action", "warning", "An Argo CD rule names an action that is not known.")
INEFFECTIVE = Rule("vcluster-ineffective-field", "warning", "A setting does nothing as it stands.")

_ACTIONS = ("*", "get", "create", "update", "delete", "sync", "override")
_COUNTED = {
    "VirtualClusterInstance": ("virtualclusterinstances", "template", ("templateRef", "name")),
    "SpaceInstance": ("spaceinstances", "template", ("templateRef", "name")),
    "NodeClaim": ("nodeclaims", "provider", ("providerRef",)),
}
_COMPUTE = ("cpu", "memory", "ephemeral-storage")
_QUOTA_NAMES = (
    *(f"{prefix}{name}" for prefix in ("", "requests.", "limits.") for name in _COMPUTE),
    *(
        f"{name}{suffix}"
        for name in ("spaceinstances", "virtualclusterinstances")
        for suffix in ("", ".active")
    ),
    *("nodeclaims", "pods", "secrets", "configmaps", "persistentvolumeclaims", "requests.storage"),
    *("services", "services.loadbalancers", "services.nodeports", "replicationcontrollers", "resourcequotas"),
)
_QUOTA_PATTERN = re.compile(
    r"(space|virtualcluster)instances\.template=.+|nodeclaims\.provider=.+|count/.+|(requests\.)?hugepages-.+"
    r"|requests\.[^/]+/.+|[^/]+\.storageclass\.storage\.k8s\.io/(requests\.storage|persistentvolumeclaims)"
)


def members(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, member in each(subject.manifest, "spec.members.*"):
        for field, choices in {"kind": ("User", "Team"), "group": (STORAGE_GROUP,)}.items():
            if member.get(field) is not UNKNOWN and member.get(field) not in choices:
                yield MEMBER.at((*path, field), f"this may match nobody; write {' or '.join(choices)}")


def quotas(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, limit in each(subject.manifest, "spec.quotas.*.*"):
        key, amount = str(path[-1]), parse_quantity(limit)
        if key not in _QUOTA_NAMES and not _QUOTA_PATTERN.fullmatch(key):
            yield QUOTA_KEY.at(
                path,
                f"this limits nothing that is counted{did_you_mean(key, _QUOTA_NAMES)}; "
                "use a ResourceQuota name, virtualclusterinstances, spaceinstances or nodeclaims",
            )
        if amount is None or amount < 0:
            yield QUOTA_VALUE.at(path, f'"{limit}" is not an amount; write one such as "10" or "32Gi"')


def usage(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    """Only a warning, since lowering a quota below what exists is allowed."""
    for path, limit in each(subject.manifest, "spec.quotas.project.*"):
        counts = inventory.memo("vcluster usage", lambda: _declared_counts(inventory))
        count, amount = counts[name_of(subject.manifest), str(path[-1])], parse_quantity(limit)
        if amount is not None and count > amount >= 0:
            yield OVER_QUOTA.at(
                path,
                f"{count} are declared, and new ones beyond {limit} are refused; raise the quota",
            )


def _declared_counts(inventory: Inventory) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for kind, (key, qualifier, path) in _COUNTED.items():
        for subject in declared(inventory, kind):
            if isinstance(project := project_of(subject), str):
                counts[project, key] += 1
                if isinstance(name := dig(subject.manifest, "spec", *path), str):
                    counts[project, f"{key}.{qualifier}={name}"] += 1
    return counts


def traps(subject: Subject, _: Inventory) -> Iterator[Problem]:
    """Fields that do not mean what they seem to."""
    manifest = subject.manifest
    for path, disabled in each(manifest, "spec.requirePreset.disabled"):
        if disabled:
            yield PRESET.at(
                path, "despite its name, true makes a preset required; leave it out to require none"
            )
    for field in ("allowedNodeTypes", "allowedNodeProfiles"):
        for path, entries in each(manifest, f"spec.{field}"):
            if not entries:
                yield ALLOWS_NONE.at(path, "an empty list allows none; leave the field out to allow all")
    for path, name in each(manifest, "spec.allowedNodeTypes.*.name"):
        if "*" in name.removesuffix(".*"):
            yield WILDCARD.at(path, f"{name} matches no node type; write PROVIDER.* or an exact name")
    for path, rule in each(manifest, "spec.argoCD.project.roles.*.rules.*"):
        if rule.get("permission") is None:
            yield DENIES.at(
                (*path, "permission"),
                "left out, this makes the rule deny; write true to allow or false to deny",
            )
        for at, action in each(rule, "action", path):
            if action not in _ACTIONS:
                yield ARGO_ACTION.at(at, f"{action} is not a known action; use one of {', '.join(_ACTIONS)}")


def argo_integration(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, argo in each(subject.manifest, "spec.argoCD"):
        if is_set(dig(argo, "sso", "enabled")) and dig(argo, "sso", "host") is None:
            yield INEFFECTIVE.at(
                (*path, "sso"), "it does nothing without a host; give Argo CD's URL as sso.host"
            )
        for part in ("sso", "project"):
            if is_set(dig(argo, part, "enabled")) and not argo.get("enabled"):
                yield INEFFECTIVE.at((*path, part), "the integration itself is off; set argoCD.enabled too")


def template_allowed(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec, project = subject.manifest.get("spec") or {}, project_spec(subject, inventory)
    if project is None:
        return
    if name := dig(spec, "templateRef", "name"):
        kind = TEMPLATE_KINDS[subject.manifest["kind"]]
        entries = [
            entry for entry in project.get("allowedTemplates") or () if entry.get("kind") in (kind, None)
        ]
        yield from _listed(
            subject, ("spec", "templateRef", "name"), name, entries, project, "allowedTemplates"
        )
    elif (
        is_set(spec.get("template"))
        and not dig(project, "requireTemplate", "disabled")
        and is_news(subject, inventory)
    ):
        yield MAYBE_NOT_ALLOWED.at(
            ("spec", "template"),
            f"in project {project_of(subject)} only admins may create an instance without a template; "
            "use templateRef, or set the project's requireTemplate.disabled",
        )


def cluster_allowed(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    path = ("spec", "clusterRef", "cluster")
    if (name := dig(subject.manifest, *path)) and (project := project_spec(subject, inventory)) is not None:
        yield from _listed(
            subject, path, name, project.get("allowedClusters") or [], project, "allowedClusters"
        )


def _listed(
    subject: Subject, path: Path, name: str, entries: list[Manifest], project: Manifest, field: str
) -> Iterator[Problem]:
    names = [f"{entry.get('name')}" for entry in entries]
    if name not in names and "*" not in names:
        # What the platform makes of a project with no such list at all is not documented.
        rule = NOT_ALLOWED if project.get(field) else MAYBE_NOT_ALLOWED
        yield rule.at(
            path,
            f"project {project_of(subject)} does not list {name} (it allows {', '.join(names) or 'none'}); "
            f"use one that it allows, or add this one to its {field}",
        )
