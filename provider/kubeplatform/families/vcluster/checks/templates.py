"""Checks of Apps and templates, and of the references and parameter values that use them."""

from collections.abc import Iterator

from kubeplatform.families.vcluster.checks.lookup import did_you_mean, find_spec, live_spec
from kubeplatform.families.vcluster.checks.projects import INEFFECTIVE
from kubeplatform.families.vcluster.models.apps import AppReference, Parameter, ReleaseAction
from kubeplatform.families.vcluster.models.instances import InstanceAccess
from kubeplatform.families.vcluster.names import TEMPLATE_KINDS
from kubeplatform.families.vcluster.parameters import (
    TEXT_TYPES,
    TYPES,
    compile_pattern,
    effective_value,
    objection,
    parse_values,
    type_of,
    value_of,
)
from kubeplatform.families.vcluster.versions import is_reference, precedence, resolve
from kubeplatform.families.vcluster.walk import each, is_set, is_templated, parts_of
from kubeplatform.model.findings import Note, Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig, has_unknown, is_under

DEFINITION = Rule("vcluster-parameter-definition", "error", "A parameter is defined so that it cannot work.")
VALUE = Rule("vcluster-parameter-value", "error", "A parameter's value is missing, or breaks its definition.")
DOUBTFUL = Rule("vcluster-parameter-doubtful", "warning", "A parameter's value may be ignored or refused.")
UNUSABLE_VERSION = Rule(
    "vcluster-unusable-version", "warning", "An entry of `versions` can never be selected."
)
NO_VERSION = Rule("vcluster-version-not-found", "error", "A reference matches no version of its template.")
NO_APP_VERSION = Rule(
    "vcluster-app-version-not-found", "warning", "A reference matches no version of its App."
)
INCOMPLETE = Rule(
    "vcluster-incomplete-template", "error", "An inline template lacks what the platform needs."
)
TASK_TYPE = Rule("vcluster-invalid-task", "error", "A Task does not say what to do in a way that is known.")

_TASK_TYPES = ("Install", "Upgrade", "Delete", "Rollback")
_Keys = tuple[str, ...]


def parameter_definitions(subject: Subject, _: Inventory) -> Iterator[Problem]:
    defined = set()
    for path, parameter in parts_of(subject, Parameter):
        if has_unknown(parameter):
            continue
        variable = parameter.get("variable")
        if not variable:
            yield DEFINITION.at(
                (*path, "variable"), "it has no name; give the path that it sets under .Values"
            )
        elif (path[:-1], variable) in defined:
            yield DOUBTFUL.at((*path, "variable"), f"{variable} is defined twice; remove one definition")
        defined.add((path[:-1], variable))
        yield from _definition(path, parameter)


def _definition(path: Path, parameter: Manifest) -> Iterator[Problem]:
    if type_of(parameter) not in TYPES:
        yield DEFINITION.at((*path, "type"), f"{parameter['type']} is no type; use one of {', '.join(TYPES)}")
    for field in ("validation", "invalidation"):
        if parameter.get(field) and compile_pattern(parameter[field]) is None:
            yield DEFINITION.at(
                (*path, field), "this is not an RE2 pattern; correct it, without lookaround or backreferences"
            )
    least, most = parameter.get("min"), parameter.get("max")
    if least is not None and most is not None and least > most:
        yield DEFINITION.at((*path, "min"), f"no number is at least {least} and at most {most}; swap them")
    if (default := parameter.get("defaultValue")) and (why := objection(parameter, default, is_default=True)):
        yield DEFINITION.at((*path, "defaultValue"), f"the default too {why}; change it")


def version_entries(subject: Subject, _: Inventory) -> Iterator[Problem]:
    ranks = set()
    for path, entry in each(subject.manifest, "spec.versions.*"):
        if entry.get("version") is UNKNOWN:
            continue
        if (rank := precedence(entry.get("version") or "")) is None:
            yield UNUSABLE_VERSION.at(
                (*path, "version"), "the platform skips it; write a version such as 1.0.0"
            )
        elif rank in ranks:
            yield UNUSABLE_VERSION.at((*path, "version"), "an earlier entry has this version; change one")
        ranks.add(rank)


def inline_template(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, access in parts_of(subject, InstanceAccess):
        for at, rule in each(access, "rules.*", path):
            if rule.get("clusterRole") is not UNKNOWN and not rule.get("clusterRole"):
                yield INCOMPLETE.at((*at, "clusterRole"), "the rule grants no role; name one")
    spec = subject.manifest.get("spec") or {}
    if subject.manifest["kind"] != "VirtualClusterInstance" or spec.get("template") is None:
        return
    if not (spec.get("external") or spec.get("standalone") or is_set(spec.get("templateRef"))):
        path = ("spec", "template", "helmRelease", "chart", "version")
        version = dig(subject.manifest, *path) or ""
        if not is_templated(version) and precedence(version) is None:
            yield INCOMPLETE.at(
                path, "the platform needs vCluster's full version here; give one such as 0.32.1"
            )


def template_use(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    spec = subject.manifest.get("spec") or {}
    kind, name = TEMPLATE_KINDS[subject.manifest["kind"]], dig(spec, "templateRef", "name")
    at_version, at_values = ("spec", "templateRef", "version"), ("spec", "parameters")
    if not name:
        if spec.get("parameters"):
            yield INEFFECTIVE.at(
                at_values, "only a template has parameters; give templateRef, or leave them out"
            )
        return
    wanted = dig(spec, "templateRef", "version")
    if wanted and not is_reference(wanted):
        yield NO_VERSION.at(at_version, f"{wanted} is no reference; give three parts, as in 1.2.3 or 1.x.x")
        return
    if spec.get("parameters") is not UNKNOWN and parse_values(spec.get("parameters")) is None:
        yield _not_a_mapping(at_values)
        return
    if (template := find_spec(inventory, kind, name)) is None:
        return
    if (definition := resolve(template, wanted)) is None:
        yield NO_VERSION.at(at_version, _no_such_version(f"{kind} {name}", template, wanted))
        return
    if wanted and wanted != "x.x.x" and not template.get("versions"):
        yield INEFFECTIVE.at(
            at_version, _unversioned(f"{kind} {name}", wanted) + ", or write x.x.x to follow its edits"
        )
    values, source = parse_values(spec.get("parameters")) or {}, _label(f"{kind} {name}", definition)
    hidden = _is_given_as_secret(subject, at_values)
    yield from _values(at_values, values, definition, source, hidden=hidden, when_missing=VALUE)
    yield from _use_note(spec, live_spec(subject, inventory), definition, source, hidden=hidden)


def _use_note(
    spec: Manifest, live: Manifest | None, definition: Manifest, source: str, *, hidden: bool
) -> Iterator[Note]:
    """The diff shows the parameters as one secret, so this says what they are and which of them change."""
    values, was = (parse_values(dig(one, "parameters")) or {} for one in (spec, live))
    shown, changed = [], []
    for parameter in _parameters(definition):
        value = effective_value(values, parameter)
        if type_of(parameter) != "password" and not hidden:
            shown.append(f"{parameter['variable']}={value!r}")
        if live is not None and value != effective_value(was, parameter):
            changed.append(parameter["variable"])
    moves = any(dig(live, "templateRef", key) != dig(spec, "templateRef", key) for key in ("name", "version"))
    if changed or (moves and (shown or "version" in definition)):
        text = f"uses {source}" + (f" with {', '.join(shown)}" if shown else "")
        yield Note(text + (f"; this changes {', '.join(changed)}" if changed else ""))


def app_uses(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    for path, reference in parts_of(subject, AppReference):
        try:
            yield from _app_use(subject, inventory, path, reference)
        except NotKnownYet as reason:
            inventory.skip(reason)


def _app_use(subject: Subject, inventory: Inventory, path: Path, reference: Manifest) -> Iterator[Problem]:
    name, wanted, text = (reference.get(field) or "" for field in ("name", "version", "parameters"))
    if any(map(is_templated, (name, wanted, text))):
        return
    at_values = (*path, "parameters")
    if (values := parse_values(text)) is None:
        yield _not_a_mapping(at_values)
    elif (app := find_spec(inventory, "App", name)) is None:
        return
    elif (definition := resolve(app, wanted)) is None:
        yield NO_APP_VERSION.at((*path, "version"), _no_such_version(f"App {name}", app, wanted))
    else:
        if not app.get("versions") and wanted.lower() not in ("", "x.x.x"):
            yield NO_APP_VERSION.at((*path, "version"), _unversioned(f"App {name}", wanted))
        # A template may leave an App's values to whoever uses it.
        missing = DOUBTFUL if subject.manifest["kind"] in TEMPLATE_KINDS.values() else VALUE
        hidden, source = _is_given_as_secret(subject, at_values), _label(f"App {name}", definition)
        yield from _values(at_values, values, definition, source, hidden=hidden, when_missing=missing)


def _values(
    path: Path, values: Manifest, definition: Manifest, source: str, *, hidden: bool, when_missing: Rule
) -> Iterator[Problem]:
    parameters = _parameters(definition)
    for parameter in parameters:
        label, value = f"{parameter['variable']} of {source}", value_of(values, parameter["variable"])
        options = parameter.get("options")
        if value is None:
            yield VALUE.at(path, f"{label} is a {type_of(parameter)}, not a map or a list; give one value")
        elif not value:
            if parameter.get("defaultValue"):
                continue
            if parameter.get("required"):
                yield when_missing.at(path, f"{label} is required; give it a value")
            elif why := objection(parameter, ""):
                yield DOUBTFUL.at(
                    path, f"{label} has no default and {why}, even when optional; give it a value"
                )
        elif why := objection(parameter, value):
            yield VALUE.at(path, f"{label} {why}; change its value")
        elif options and value not in options and type_of(parameter) in TEXT_TYPES:
            offered = "" if type_of(parameter) == "password" else f" ({', '.join(options)})"
            yield DOUBTFUL.at(path, f"{label} is none of its options{offered}; check its value")
    known = [parameter["variable"] for parameter in parameters]
    for keys in _strays(values, {tuple(variable.split(".")) for variable in known}):
        name = ".".join(keys)
        if name in known:
            yield DOUBTFUL.at(path, f"{source} reads {name} as a path, not as one key; nest its parts")
        else:
            name = "one of these values" if hidden else name + did_you_mean(name, known)
            yield DOUBTFUL.at(path, f"{source} defines no parameter for {name}; correct or remove it")


def _parameters(definition: Manifest) -> list[Manifest]:
    return [parameter for parameter in definition.get("parameters") or () if parameter.get("variable")]


def _strays(values: Manifest, variables: set[_Keys], above: _Keys = ()) -> Iterator[_Keys]:
    """The outermost keys that lead to no variable."""
    for key, value in values.items():
        keys = (*above, str(key))
        if not any(variable[: len(keys)] == keys for variable in variables):
            yield keys
        elif keys not in variables and isinstance(value, dict):
            yield from _strays(value, variables, keys)


def _not_a_mapping(path: Path) -> Problem:
    return VALUE.at(path, "this is not one YAML mapping; write each parameter as `name: value`")


def _no_such_version(owner: str, spec: Manifest, wanted: str) -> str:
    versions = ", ".join(version for _, version in each(spec, "versions.*.version"))
    return f"no version of {owner} matches {wanted}; use one of {versions}"


def _unversioned(owner: str, wanted: str) -> str:
    return f"{owner} has no versions, so {wanted} selects nothing; leave it out"


def _label(owner: str, definition: Manifest) -> str:
    return f"{owner} {definition['version']}" if "version" in definition else owner


def _is_given_as_secret(subject: Subject, path: Path) -> bool:
    return any(is_under(path, secret) or is_under(secret, path) for secret in subject.secret_paths)


def task(subject: Subject, _: Inventory) -> Iterator[Problem]:
    actions = list(parts_of(subject, ReleaseAction))
    for path, action in actions:
        for at, name in each(action, "type", path):
            if name and name not in _TASK_TYPES:
                yield TASK_TYPE.at(at, f"{name} is no type of task; use one of {', '.join(_TASK_TYPES)}")
    if not actions and not has_unknown(dig(subject.manifest, "spec", "task")):
        yield TASK_TYPE.at(("spec", "task"), "it has nothing to do; give appTask or helm")
