"""Runs every check on a set of declarations, and gathers all that they say."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from kubeplatform.checks.metadata import Envelope, check_metadata
from kubeplatform.checks.schema import fit
from kubeplatform.checks.secrets import redactor_for
from kubeplatform.model.authored import ENVELOPE, authored, content
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Finding, Note, Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.redaction import may_be_data
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import UNKNOWN, NotKnownYet, dig, format_path, has_unknown, with_metadata

DUPLICATE_OBJECT = Rule("duplicate-object", "error", "One object is declared twice.")

_FITTED: WeakKeyDictionary[Subject, tuple[Subject, list[Problem]]] = WeakKeyDictionary()
"""A program is checked in several passes, and each sees all of it."""


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    """Each an object and a prediction about it."""
    skipped: list[str] = field(default_factory=list)
    """What could not be checked."""

    @property
    def failed(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)


def _no_home(_subject: Subject) -> str:
    return ""


def run_checks(
    subjects: Iterable[Subject],
    inventory: Inventory | None = None,
    *,
    only: Iterable[Subject] | None = None,
    default_namespace: Callable[[Subject], str] = _no_home,
) -> Report:
    """Check `subjects`, or `only` some of them, against each other and what `inventory` can reach."""
    subjects = list(subjects)
    chosen = subjects if only is None else list(only)
    fitted = {
        subject: _FITTED.get(subject) or _FITTED.setdefault(subject, _fitted(subject)) for subject in subjects
    }
    inventory = inventory or Inventory()
    inventory.declare(usable for usable, _ in fitted.values())
    duplicates = _duplicates([usable for usable, _ in fitted.values()], default_namespace)
    said = [
        (subject, outcome)
        for subject in chosen
        for usable, problems in [fitted[subject]]
        for outcome in (*problems, *duplicates.get(usable, ()), *_own_checks(usable, inventory))
    ]
    skipped, unknowns = dict(inventory.skipped), str(NotKnownYet())
    # A wrong value reads as unknown too, but it has its own finding.
    if any(has_unknown(subject.manifest) for subject in (subjects if unknowns in skipped else chosen)):
        skipped[unknowns] = None
    else:
        skipped.pop(unknowns, None)
    return _report(said, skipped, redactor_for(subjects) if said or skipped else str)


def _fitted(subject: Subject) -> tuple[Subject, list[Problem]]:
    manifest, kind = authored(subject.manifest), subject.kind
    usable, problems = fit(Envelope, {key: manifest[key] for key in ENVELOPE if key in manifest})
    problems.extend(check_metadata(usable, kind))
    if dig(usable, "metadata", "name") is None:
        usable = with_metadata(usable, name=UNKNOWN)
    body = content(manifest)
    if kind and kind.model:
        body, more = fit(kind.model, body)
        problems.extend(more)
    return replace(subject, manifest={**usable, **body}), problems


def _own_checks(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    for check in subject.kind.checks if subject.kind else ():
        try:
            yield from check(subject, inventory)
        except (NotKnownYet, PlatformError) as reason:
            inventory.skip(str(reason))
        except TypeError as error:
            # What Python's own functions raise when they are handed an unknown.
            if "Unknown" not in str(error) and not has_unknown(subject.manifest):
                raise
            inventory.skip(NotKnownYet())


def _duplicates(
    subjects: Sequence[Subject], default_namespace: Callable[[Subject], str]
) -> dict[Subject, list[Problem]]:
    by_name: dict[str, list[Subject]] = {}
    for subject in subjects:
        try:
            by_name.setdefault(replace(Ref.of(subject.manifest), namespace="").key, []).append(subject)
        except (NotKnownYet, KeyError):
            continue
    problems = {}
    for namesakes in (group for group in by_name.values() if len(group) > 1):
        first: dict[str, Subject] = {}
        for subject in namesakes:
            other = first.setdefault(_place(subject, default_namespace), subject)
            if other is not subject:
                both = f"by {other.origin} and by {subject.origin}" if subject.origin else "twice"
                message = f"this object is declared {both}. Remove one, or give it another name."
                problems[subject] = [DUPLICATE_OBJECT.at(("metadata", "name"), message)]
    return problems


def _place(subject: Subject, default_namespace: Callable[[Subject], str]) -> str:
    kind = subject.kind
    if kind and kind.namespaced is False:
        return ""
    # Where a kind's options choose the namespace, and it cannot be looked up, they stand for it.
    texts = sorted(item for item in subject.options.items() if not isinstance(item[1], int))
    by_options = repr(texts) if kind and kind.home and texts else ""
    return Ref.of(subject.manifest).namespace or default_namespace(subject) or by_options


def _report(
    said: Iterable[tuple[Subject, Problem | Note]], skipped: Iterable[str], redact: Callable[[str], str]
) -> Report:
    report = Report(skipped=[redact(reason) for reason in skipped])
    for subject, outcome in said:
        name = redact(_name(subject))
        if isinstance(outcome, Note):
            report.notes.append((name, redact(outcome.text)))
        elif outcome.rule.name not in subject.waive:
            parts = (redact(str(part)) if may_be_data(part) else part for part in outcome.path)
            rule, path = outcome.rule, format_path(tuple(parts))
            report.findings.append(Finding(rule.name, rule.severity, name, path, redact(outcome.message)))
    report.findings = list(dict.fromkeys(report.findings))
    return report


def _name(subject: Subject) -> str:
    """Where options choose the namespace, they tell namesakes apart."""
    name = describe(subject.manifest)
    places = [f"{key} {value}" for key, value in subject.options.items() if isinstance(value, str)]
    return f"{name} ({', '.join(places)})" if places and subject.kind and subject.kind.home else name
