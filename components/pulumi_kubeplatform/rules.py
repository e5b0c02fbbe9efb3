"""kapp's Config language in typed Python, for `rules=`.

Each function returns the plain data that the same rule has in YAML, so the two can be mixed:

    rules.config(rebase=[rules.keep(["spec", "replicas"], on=rules.kind("apps", "Deployment"))])
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NewType, TypeAlias

from kubeplatform.rules.language import API_VERSION

__all__ = [
    "ALL_INDEXES",
    "Condition",
    "Config",
    "FieldRule",
    "GroupBinding",
    "Matcher",
    "OrderBinding",
    "RebaseRule",
    "Reference",
    "TemplateRule",
    "WaitRule",
    "all_of",
    "annotated",
    "any_of",
    "change_group",
    "change_rule",
    "condition",
    "config",
    "copy",
    "custom_resource",
    "empty",
    "everything",
    "field",
    "in_namespace",
    "keep",
    "kind",
    "named",
    "not_",
    "overlay",
    "reference",
    "regex",
    "remove",
    "template",
    "version_kind",
    "wait_for",
    "wait_function",
]

Config = NewType("Config", dict[str, Any])
Matcher = NewType("Matcher", dict[str, Any])
RebaseRule = NewType("RebaseRule", dict[str, Any])
FieldRule = NewType("FieldRule", dict[str, Any])
WaitRule = NewType("WaitRule", dict[str, Any])
Condition = NewType("Condition", dict[str, Any])
TemplateRule = NewType("TemplateRule", dict[str, Any])
Reference = NewType("Reference", dict[str, Any])
GroupBinding = NewType("GroupBinding", dict[str, Any])
OrderBinding = NewType("OrderBinding", dict[str, Any])
Wildcard = NewType("Wildcard", dict[str, Any])

Path: TypeAlias = Sequence[str | int | Wildcard]
"""Keys in the Kubernetes spelling, list indexes, `ALL_INDEXES` and `regex(...)`."""
On: TypeAlias = Matcher | Sequence[Matcher] | None
"""The objects that a rule is for: any that one of these matches. None is every object."""

ALL_INDEXES = Wildcard({"allIndexes": True})


def regex(pattern: str) -> Wildcard:
    """Every key of a map in which the pattern (RE2, unanchored) is found."""
    return Wildcard({"regex": pattern})


def config(
    name: str | None = None,
    *,
    rebase: Sequence[RebaseRule] = (),
    ignore_drift: Sequence[FieldRule] = (),
    exclude: Sequence[FieldRule] = (),
    mask: Sequence[FieldRule] = (),
    wait: Sequence[WaitRule] = (),
    ownership_labels: Sequence[FieldRule] = (),
    label_scoping: Sequence[FieldRule] = (),
    additional_labels: Mapping[str, str] | None = None,
    templates: Sequence[TemplateRule] = (),
    change_groups: Sequence[GroupBinding] = (),
    change_rules: Sequence[OrderBinding] = (),
    preflight: Sequence[Literal["PermissionValidation", "CRDUpgradeSafety"]] = (),
) -> Config:
    """One Config, which messages call `name`.

    `ignore_drift` is kapp's `diffAgainstLastAppliedFieldExclusionRules`, and `exclude` its
    `diffAgainstExistingFieldExclusionRules`. Only a Bundle uses the arguments after `wait`.
    """
    fields = {
        "metadata": {"name": name} if name else None,
        "rebaseRules": rebase,
        "diffAgainstLastAppliedFieldExclusionRules": ignore_drift,
        "diffAgainstExistingFieldExclusionRules": exclude,
        "diffMaskRules": mask,
        "waitRules": wait,
        "ownershipLabelRules": ownership_labels,
        "labelScopingRules": label_scoping,
        "additionalLabels": dict(additional_labels or {}),
        "templateRules": templates,
        "changeGroupBindings": change_groups,
        "changeRuleBindings": change_rules,
        "preflightRules": [{"name": check} for check in preflight],
    }
    given = {
        key: list(value) if isinstance(value, tuple) else value for key, value in fields.items() if value
    }
    return Config({"apiVersion": API_VERSION, "kind": "Config", **given})


def keep(*paths: Path, on: On = None) -> RebaseRule:
    """Leave these fields as the cluster has them. The declared value serves only where it has none."""
    return copy(*paths, sources=["existing", "new"], on=on)


def copy(
    *paths: Path, sources: Sequence[Literal["new", "existing", "_current"]], on: On = None
) -> RebaseRule:
    """On update, take each field from the first source that has it."""
    return RebaseRule(_rule(on, type="copy", paths=[_path(path) for path in paths], sources=list(sources)))


def remove(*paths: Path, on: On = None) -> RebaseRule:
    """On update, leave these fields out."""
    return RebaseRule(_rule(on, type="remove", paths=[_path(path) for path in paths]))


def overlay(text: str, *, on: On = None) -> RebaseRule:
    """On update, run a ytt overlay, which sees `data.values.existing`, `.new` and `._current`."""
    return RebaseRule(_rule(on, ytt={"overlayContractV1": {"overlay.yml": text}}))


def field(path: Path, *, on: On = None) -> FieldRule:
    """A field to ignore, exclude or mask, or a place for labels."""
    return FieldRule(_rule(on, path=_path(path)))


def condition(
    type: str,
    status: Literal["True", "False", "Unknown"] = "True",
    *,
    means: Literal["success", "failure", "unblockChanges"] = "success",
    observed_generation: bool = False,
    timeout: str | None = None,
) -> Condition:
    """With `observed_generation`, the condition counts only if it is about the current generation.

    With a `timeout` such as `"90s"`, a failure counts only once it has held that long without a break.
    """
    fields = {"type": type, "status": status, means: True, "supportsObservedGeneration": observed_generation}
    return Condition(fields if timeout is None else {**fields, "timeout": timeout})


def wait_for(*conditions: Condition, observed_generation: bool = False, on: On = None) -> WaitRule:
    """With `observed_generation`, nothing counts until `status.observedGeneration` has caught up."""
    return WaitRule(
        _rule(on, conditionMatchers=list(conditions), supportsObservedGeneration=observed_generation)
    )


def wait_function(text: str, *, observed_generation: bool = False, on: On = None) -> WaitRule:
    """Wait on `is_done(resource)`, written in ytt's dialect of Starlark."""
    script = {"funcContractV1": {"resource.star": text}}
    return WaitRule(_rule(on, ytt=script, supportsObservedGeneration=observed_generation))


def template(*references: Reference, on: On = None) -> TemplateRule:
    """Where the versioned objects that `on` matches are named by others."""
    return TemplateRule(_rule(on, affectedResources={"objectReferences": list(references)}))


def reference(path: Path, *, name_key: str = "name", on: On = None) -> Reference:
    """`path` leads to the map that holds the name."""
    return Reference(_rule(on, path=_path(path), nameKey=name_key))


def change_group(name: str, *, on: On = None) -> GroupBinding:
    """Put objects in a group, whose name may hold placeholders such as `{name}`."""
    return GroupBinding(_rule(on, name=name))


def change_rule(*rules: str, ignore_if_cyclical: bool = False, on: On = None) -> OrderBinding:
    """Each rule reads like `upsert after upserting example.com/db`."""
    return OrderBinding(_rule(on, rules=list(rules), ignoreIfCyclical=ignore_if_cyclical))


def everything() -> Matcher:
    return Matcher({"allMatcher": {}})


def any_of(*matchers: Matcher) -> Matcher:
    return Matcher({"anyMatcher": {"matchers": list(matchers)}})


def all_of(*matchers: Matcher) -> Matcher:
    return Matcher({"andMatcher": {"matchers": list(matchers)}})


def not_(matcher: Matcher) -> Matcher:
    return Matcher({"notMatcher": {"matcher": matcher}})


def kind(group: str, kind: str) -> Matcher:
    """A kind at any version. The core group is `""`."""
    return Matcher({"apiGroupKindMatcher": {"apiGroup": group, "kind": kind}})


def version_kind(api_version: str, kind: str) -> Matcher:
    return Matcher({"apiVersionKindMatcher": {"apiVersion": api_version, "kind": kind}})


def named(kind: str, name: str, *, namespace: str = "") -> Matcher:
    """One object. Without `namespace`, it is a cluster-scoped one."""
    return Matcher({"kindNamespaceNameMatcher": {"kind": kind, "namespace": namespace, "name": name}})


def annotated(*keys: str) -> Matcher:
    """Objects that have every one of these annotations."""
    return Matcher({"hasAnnotationMatcher": {"keys": list(keys)}})


def in_namespace(*names: str) -> Matcher:
    """Objects in one of these namespaces; with none given, in any."""
    return Matcher({"hasNamespaceMatcher": {"names": list(names)}})


def custom_resource() -> Matcher:
    """Objects outside the API groups that Kubernetes itself serves."""
    return Matcher({"customResourceMatcher": {}})


def empty(path: Path) -> Matcher:
    """Objects where the path leads to nothing, null, `[]` or `{}`."""
    return Matcher({"emptyFieldMatcher": {"path": _path(path)}})


def _rule(on: On, **fields: Any) -> dict[str, Any]:
    matchers = [everything()] if on is None else [on] if isinstance(on, dict) else list(on)
    return {**fields, "resourceMatchers": matchers}


def _path(path: Path) -> Any:
    # A string is a sequence too. It is passed on whole, to be refused with the other mistakes.
    return (
        path if isinstance(path, str) else [{"index": part} if type(part) is int else part for part in path]
    )
