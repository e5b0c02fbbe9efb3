"""Project validation, which Argo CD's API server runs and its controller never does.

An invalid project is used as it stands, but can no longer be edited or given tokens through Argo CD.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from datetime import datetime
from typing import Any

from kubeplatform.families.argocd.checks.support import repeats, where_known
from kubeplatform.families.argocd.specs import text_at
from kubeplatform.families.argocd.syntax import globs, urls
from kubeplatform.families.argocd.syntax.cron import parse_schedule, time_zone
from kubeplatform.model.duration import parse_duration
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig, known_items

DUPLICATE = Rule("argocd-project-duplicate", "error", "A project lists the same thing twice.")
NEGATED_STAR = Rule("argocd-negated-star", "error", "`!*` is not a valid pattern.")
ROLE = Rule("argocd-role-name", "error", "A role's name is not valid.")
POLICY = Rule("argocd-role-policy", "error", "A role's policy is malformed, or reaches outside its project.")
GROUP = Rule("argocd-role-group", "error", "A role's group would corrupt the policy that it is written into.")
WINDOW = Rule("argocd-sync-window", "error", "A sync window is not valid.")
ACCOUNT = Rule("argocd-service-account", "error", "A destination service account is not valid.")
ODD_WINDOW = Rule(
    "argocd-sync-window-misleading", "warning", "A sync window is valid, but does not do what it says."
)
DEAD_PATTERN = Rule("argocd-pattern-never-matches", "warning", "A pattern cannot match what it appears to.")
WIDENS = Rule(
    "argocd-negation-widens", "warning", "A negated entry permits everything that it does not name."
)

_RESOURCES = ("applications", "applicationsets", "repositories", "clusters", "logs", "exec")
_ACTIONS = ("get", "create", "update", "delete", "sync", "override", "*")
_SELECTORS = ("applications", "namespaces", "clusters")
_FIELDS = ("name", "server", "namespace")


def check_duplicates(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    def destination(entry: Manifest) -> str:
        return f"{text_at(entry, 'server') or text_at(entry, 'name')}/{text_at(entry, 'namespace')}"

    spec = subject.manifest["spec"]
    lists: list[tuple[Path, Callable[[Any], Hashable]]] = [
        (("sourceRepos",), str),
        (("sourceNamespaces",), str),
        (("destinations",), destination),
        (("destinationServiceAccounts",), destination),
        (("syncWindows",), _window_identity),
        (("roles",), lambda role: role["name"]),
        *(
            (("roles", index, key), str)
            for index, _ in known_items(spec.get("roles"))
            for key in ("policies", "groups")
        ),
    ]
    for path, key in lists:
        for index, earlier in repeats(dig(spec, *path), key):
            yield DUPLICATE.at(("spec", *path, index), f"it repeats {path[-1]}[{earlier}]; keep one of them")


def _window_identity(window: Manifest) -> Hashable:
    texts = (text_at(window, key) for key in ("kind", "schedule", "duration", "timeZone"))
    selectors = (tuple(window.get(key) or ()) for key in _SELECTORS)
    return (*texts, *selectors, bool(window.get("andOperator")))


def check_patterns(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    for index, pattern in known_items(spec.get("sourceRepos")):
        yield from _check_pattern(pattern, ("spec", "sourceRepos", index), is_url=True)
    for index, entry in known_items(spec.get("destinations")):
        for field in _FIELDS:
            if (pattern := text_at(entry, field)) is not UNKNOWN:
                yield from _check_pattern(pattern, ("spec", "destinations", index, field))
    for index, pattern in known_items(spec.get("sourceNamespaces")):
        if pattern.startswith("!"):
            message = (
                "sourceNamespaces has no negation; list the namespaces, or use a /regex/ with look-ahead"
            )
            yield DEAD_PATTERN.at(("spec", "sourceNamespaces", index), message)


def _check_pattern(pattern: str, path: Path, *, is_url: bool = False) -> Iterator[Problem]:
    bare = pattern.removeprefix("!")
    if pattern == "!*":
        yield NEGATED_STAR.at(path, "Argo CD refuses !*; to permit nothing, leave the entry out")
    elif is_url and bare and not urls.normalise(bare):
        message = "Argo CD parses it as a URL, and fails; use only * and **, and not in the scheme or port"
        yield DEAD_PATTERN.at(path, message)
    elif is_url and "%7B" in urls.normalise(bare):
        yield DEAD_PATTERN.at(path, "braces do not work in sourceRepos; write one entry for each choice")
    elif path[-1] == "server" and bare.endswith("/"):
        yield DEAD_PATTERN.at(path, "Argo CD drops a server's final slash, but not a pattern's; remove it")
    elif not globs.is_well_formed(bare):
        yield DEAD_PATTERN.at(path, "the glob is malformed; brackets take a list or a single range")


def check_negations(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    repositories = dict(known_items(spec.get("sourceRepos")))
    negated = [index for index, pattern in repositories.items() if pattern.startswith("!")]
    if negated and not {"*", "**"} & set(repositories.values()):
        yield WIDENS.at(
            ("spec", "sourceRepos", negated[0]),
            "a negated entry permits every repository that it does not name, on any host; "
            'list only what is permitted, or add "*" to show that the rest is meant to be',
        )
    entries = {
        index: {field: text_at(entry, field) for field in _FIELDS}
        for index, entry in known_items(spec.get("destinations"))
    }
    open_entries = {tuple(entry.values()) for entry in entries.values()}

    def is_open(name: str, server: str, namespace: str) -> bool:
        clusters = {(name, server), ("*", ""), ("", "*"), ("*", "*")}
        return any((*cluster, it) in open_entries for cluster in clusters for it in (namespace, "*"))

    for index, entry in entries.items():
        fields = [field for field, pattern in entry.items() if pattern.startswith("!")]
        if fields and not is_open(*("*" if field in fields else entry[field] for field in _FIELDS)):
            yield WIDENS.at(
                ("spec", "destinations", index, fields[0]),
                f"it permits every {'namespace' if fields[0] == 'namespace' else 'cluster'} that it does not "
                'name; list only what is permitted, or add the same entry with "*" if that is meant',
            )


def check_roles(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    project = text_at(subject.manifest, "metadata", "name")
    for index, role in known_items(subject.manifest["spec"].get("roles")):
        path, name = ("spec", "roles", index), role["name"]
        if name is not UNKNOWN and not re.fullmatch(r"[a-zA-Z0-9]([\w-]*[a-zA-Z0-9])?", name, re.ASCII):
            yield ROLE.at((*path, "name"), "use letters, digits, - and _, with a letter or digit at each end")
        for position, policy in known_items(role.get("policies")):
            with where_known(inventory):
                if fault := _policy_fault(policy, project, name):
                    yield POLICY.at((*path, "policies", position), fault)
        for position, group in known_items(role.get("groups")):
            if fault := _group_fault(group):
                yield GROUP.at((*path, "groups", position), fault)


def _policy_fault(policy: str, project: str, role: str) -> str | None:
    fields = [field.strip(" ") for field in policy.split(",")]
    if len(fields) != 6 or fields[0] != "p":
        return "it needs six fields: p, proj:PROJECT:ROLE, RESOURCE, ACTION, PROJECT/NAME, allow or deny"
    _, subject, resource, action, target, effect = fields
    if resource not in _RESOURCES:
        return f"a project cannot grant {resource!r}; use one of {', '.join(_RESOURCES)}"
    if action not in _ACTIONS and not re.search(r"(action|update|delete)/", action):
        return f"{action!r} is no action; use one of {', '.join(_ACTIONS)}, or action/, update/ or delete/..."
    if effect not in ("allow", "deny"):
        return f"{effect!r} is no effect; end with allow or deny"
    if not re.fullmatch(rf"{re.escape(str(project))}(/[\w*.-]+){{1,2}}", target, re.ASCII):
        return f"{target!r} is not in this project; write {project}/NAME or {project}/NAMESPACE/NAME"
    if subject != f"proj:{project}:{role}":
        return f"the subject is {subject!r}; it must be proj:{project}:{role}"
    return None


def _group_fault(group: str) -> str | None:
    trimmed = group.strip()
    quoted = len(trimmed) > 1 and trimmed[0] == trimmed[-1] == '"'
    name = trimmed[1:-1] if quoted else trimmed
    if not name:
        return "it is empty; remove it"
    if "," in name and not quoted:
        return "it holds a comma; put the whole name in double quotes"
    if re.search(r'["\t\r\n]', name):
        return "it holds a quote, a tab or a line break; remove that"
    return None if trimmed == group else "it has white space at one end; remove that"


def check_windows(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    for index, window in known_items(subject.manifest["spec"].get("syncWindows")):
        path = ("spec", "syncWindows", index)
        for field in ("kind", "schedule", "duration", "timeZone", "description"):
            if (text := text_at(window, field)) is not UNKNOWN:
                yield from _check_window_field(field, text, (*path, field), inventory.now)
        with where_known(inventory):
            if not any(window.get(selector) for selector in _SELECTORS):
                yield WINDOW.at(
                    path, 'it applies to nothing; set applications (["*"]), namespaces or clusters'
                )


def _check_window_field(field: str, text: str, path: Path, now: datetime) -> Iterator[Problem]:
    if field == "kind" and text not in ("allow", "deny"):
        yield WINDOW.at(path, f"{text!r} is no kind of window; use allow or deny")
    elif field == "duration" and parse_duration(text) is None:
        yield WINDOW.at(path, f"{text!r} is not a duration; write it as 90m or 1h30m (a day is 24h)")
    elif field == "description" and len(text.encode(errors="replace")) > 255:
        yield WINDOW.at(path, "it is longer than 255 bytes; shorten it")
    elif field == "timeZone" and time_zone(text) is None:
        yield ODD_WINDOW.at(path, f"Argo CD will use UTC for {text!r}; give an IANA name such as Europe/Oslo")
    elif field == "schedule":
        try:
            if parse_schedule(text).next_after(now) is None:
                yield ODD_WINDOW.at(
                    path, "it never fires, which Argo CD reads as always active; fix the date"
                )
        except ValueError as error:
            yield WINDOW.at(path, f"{text!r} is no schedule, and blocks every sync that it covers: {error}")


def check_service_accounts(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    for index, entry in known_items(subject.manifest["spec"].get("destinationServiceAccounts")):
        path = ("spec", "destinationServiceAccounts", index)
        for field in ("server", "namespace"):
            pattern = text_at(entry, field)
            if pattern is not UNKNOWN and ("!" in pattern or not globs.is_well_formed(pattern)):
                yield ACCOUNT.at((*path, field), "it is negated or malformed; write a glob without !")
        account = text_at(entry, "defaultServiceAccount")
        if account is not UNKNOWN and (not account.strip(" ") or re.search(r"[!*\[\]{}\\/]", account)):
            yield ACCOUNT.at((*path, "defaultServiceAccount"), "name one account, as NAME or NAMESPACE:NAME")
