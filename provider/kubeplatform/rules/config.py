"""Turns a Config document into rules, refusing what kapp would refuse or crash on."""

import re
from collections.abc import Callable

from kubeplatform.model.values import Manifest
from kubeplatform.rules import grammar
from kubeplatform.rules.language import (
    API_VERSION,
    CRD_UPGRADE_SAFETY,
    PERMISSION_VALIDATION,
    ConditionMatcher,
    Config,
    FieldRule,
    GroupBinding,
    OrderBinding,
    RebaseRule,
    Reference,
    TemplateRule,
    WaitRule,
)
from kubeplatform.rules.matchers import read_matchers
from kubeplatform.rules.paths import Pattern, read_field_pattern, read_pattern
from kubeplatform.rules.reader import Node

KAPP_LEVEL = (0, 61, 0)
"""The kapp release whose language this is. `minimumRequiredVersion` is compared with it."""

_SOURCES = ("new", "existing", "_current")
_FIELDS = (
    "apiVersion",
    "kind",
    "metadata",
    "minimumRequiredVersion",
    "rebaseRules",
    "diffAgainstLastAppliedFieldExclusionRules",
    "diffAgainstExistingFieldExclusionRules",
    "diffMaskRules",
    "waitRules",
    "ownershipLabelRules",
    "labelScopingRules",
    "additionalLabels",
    "templateRules",
    "changeGroupBindings",
    "changeRuleBindings",
    "preflightRules",
)


def read_config(document: Manifest, name: str, warnings: list[str]) -> Config:
    """`name` is how messages refer to the document. Stray keys are added to `warnings`."""
    root = Node(document, name, warnings)
    top = dict(zip(_FIELDS, root.fields(*_FIELDS), strict=True))
    if (top["apiVersion"].text(), top["kind"].text()) != (API_VERSION, "Config"):
        root.refuse(f"expected `apiVersion: {API_VERSION}` and `kind: Config`")
    _check_version(top["minimumRequiredVersion"])

    def field_rules(key: str, read_path: Callable[[Node], Pattern]) -> list[FieldRule]:
        return [_field_rule(node, read_path) for node in top[key].items()]

    return Config(
        rebase=[_rebase_rule(node) for node in top["rebaseRules"].items()],
        last_applied_exclusions=field_rules("diffAgainstLastAppliedFieldExclusionRules", read_field_pattern),
        existing_exclusions=field_rules("diffAgainstExistingFieldExclusionRules", read_field_pattern),
        masks=field_rules("diffMaskRules", _read_inner_pattern),
        waits=[_wait_rule(node) for node in top["waitRules"].items()],
        ownership=field_rules("ownershipLabelRules", _read_inner_pattern),
        scoping=[_scoping_rule(node) for node in top["labelScopingRules"].items()],
        additional_labels={key: value.text() for key, value in top["additionalLabels"].entries()},
        templates=[_template_rule(node) for node in top["templateRules"].items()],
        groups=[_group_binding(node) for node in top["changeGroupBindings"].items()],
        order=[_order_binding(node) for node in top["changeRuleBindings"].items()],
        preflight=[_preflight_name(node) for node in top["preflightRules"].items()],
    )


def _check_version(node: Node) -> None:
    if not node.text():
        return
    version = re.fullmatch(
        r"([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:\.([0-9]{1,9}))?(?:[-+][\w.+-]+)?", node.text()
    )
    if not version:
        node.refuse(f"{node.text()!r} is no version; write it as in 0.50.0, with no leading v")
    if tuple(int(number or 0) for number in version.groups()) > KAPP_LEVEL:
        node.refuse(
            f"asks for kapp {node.text()}, and this is the language of {'.'.join(map(str, KAPP_LEVEL))}; "
            "lower it if the Config needs nothing newer"
        )


def _script(node: Node, contract: str, file: str) -> str | None:
    if not node.given:
        return None
    (source,) = node.fields(contract)[0].fields(file)
    return source.text() or node.refuse(f'expected a script at {contract}["{file}"]')


def _rebase_rule(node: Node) -> RebaseRule:
    matchers, path, paths, kind, sources, ytt = node.fields(
        "resourceMatchers", "path", "paths", "type", "sources", "ytt"
    )
    matcher = read_matchers(matchers)
    if ytt.given:
        if path.value or paths.value or kind.value or sources.value:
            node.refuse("ytt cannot stand beside path, paths, type or sources; make two rules")
        return RebaseRule(str(node), matcher, overlay=_script(ytt, "overlayContractV1", "overlay.yml"))
    if bool(path.value) == bool(paths.value):
        node.refuse("expected exactly one of path, paths and ytt")
    patterns = [read_field_pattern(one) for one in ([path] if path.value else paths.items())]
    if kind.text() == "remove":
        return RebaseRule(str(node), matcher, patterns)
    if kind.text() != "copy":
        kind.refuse("expected copy or remove")
    if not sources.items():
        sources.warn("is missing or empty, so the rule copies nothing; try [existing, new]")
    for source in sources.items():
        if source.text() not in _SOURCES:
            source.warn(f"{source.text()!r} is no source and is skipped; use {', '.join(_SOURCES)}")
    return RebaseRule(str(node), matcher, patterns, [name for name in sources.texts() if name in _SOURCES])


def _read_inner_pattern(node: Node) -> Pattern:
    return read_pattern(node) or node.refuse("expected a list of keys, as in [spec, credentials]")


def _field_rule(node: Node, read_path: Callable[[Node], Pattern]) -> FieldRule:
    matchers, path = node.fields("resourceMatchers", "path")
    return FieldRule(str(node), read_matchers(matchers), read_path(path))


def _scoping_rule(node: Node) -> FieldRule:
    matchers, path, is_default = node.fields("resourceMatchers", "path", "isDefault")
    return FieldRule(str(node), read_matchers(matchers), _read_inner_pattern(path), is_default.flag())


def _wait_rule(node: Node) -> WaitRule:
    matchers, generation, conditions, ytt = node.fields(
        "resourceMatchers", "supportsObservedGeneration", "conditionMatchers", "ytt"
    )
    rule = WaitRule(
        str(node),
        read_matchers(matchers),
        generation.flag(),
        [_condition_matcher(condition) for condition in conditions.items()],
        _script(ytt, "funcContractV1", "resource.star"),
    )
    if rule.script is None and not any(condition.success for condition in rule.conditions):
        node.warn("nothing can end this wait well; add a condition matcher with `success: true`")
    return rule


def _condition_matcher(node: Node) -> ConditionMatcher:
    kind, status, timeout, *flags = node.fields(
        "type", "status", "timeout", "success", "failure", "unblockChanges", "supportsObservedGeneration"
    )
    if isinstance(status.value, bool):
        status.warn(f'reads as "{status.text()}", which no condition has; put quotes round "{status.value}"')
    success, failure, unblocks, generation = (flag.flag() for flag in flags)
    seconds = _seconds(timeout) if timeout.text() else None
    if success and seconds is not None:
        timeout.warn("says how long a bad condition may hold, so beside success it is ignored; remove it")
        seconds = None
    return ConditionMatcher(kind.text(), status.text(), success, failure, unblocks, generation, seconds)


def _seconds(node: Node) -> float:
    from kubeplatform.model.duration import parse_duration

    seconds = parse_duration(node.text())
    if seconds is None or seconds < 0:
        node.refuse(f"{node.text()!r} is no duration; write it as in 90s or 5m")
    return seconds


def _template_rule(node: Node) -> TemplateRule:
    matchers, affected = node.fields("resourceMatchers", "affectedResources")
    (references,) = affected.fields("objectReferences")
    return TemplateRule(str(node), read_matchers(matchers), [_reference(one) for one in references.items()])


def _reference(node: Node) -> Reference:
    matchers, path, name_key = node.fields("resourceMatchers", "path", "nameKey")
    return Reference(str(node), read_matchers(matchers), read_pattern(path), name_key.text() or "name")


def _group_binding(node: Node) -> GroupBinding:
    matchers, name = node.fields("resourceMatchers", "name")
    _check_template(name, grammar.group_name)
    return GroupBinding(str(node), read_matchers(matchers), name.text())


def _order_binding(node: Node) -> OrderBinding:
    matchers, rules, optional = node.fields("resourceMatchers", "rules", "ignoreIfCyclical")
    for rule in rules.items():
        _check_template(rule, grammar.change_rule)
    return OrderBinding(str(node), read_matchers(matchers), rules.texts(), optional.flag())


def _check_template(node: Node, parse: Callable[[str], object]) -> None:
    try:
        parse(grammar.fill(node.text(), grammar.SAMPLE))
    except ValueError as error:
        node.refuse(str(error))


def _preflight_name(node: Node) -> str:
    name, _ = node.fields("name", "config")
    if name.text() not in (PERMISSION_VALIDATION, CRD_UPGRADE_SAFETY):
        name.refuse(f"expected {PERMISSION_VALIDATION} or {CRD_UPGRADE_SAFETY}")
    return name.text()
