"""`kubeplatform check`: the preview's offline checks, on manifests."""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from kubeplatform.checks import run_checks
from kubeplatform.checks.schema import REQUIRED_FIELD
from kubeplatform.families import all_kinds, kind_of
from kubeplatform.files import Document, find_files, read_file
from kubeplatform.model.authored import content
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Finding, Rule, defined_rules
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import describe
from kubeplatform.rules import RuleSet
from kubeplatform.rules.annotations import is_a_mention
from kubeplatform.rules.reader import did_you_mean
from kubeplatform.rules.sources import is_config

UNREADABLE_FILE = Rule("unreadable-file", "error", "A file is missing, malformed or past a limit.")
INVALID_CONFIG = Rule("invalid-config", "error", "A kapp Config among the files cannot be loaded.")
IGNORED_CONFIG = Rule("ignored-config", "warning", "A part of a kapp Config has no effect.")

_MOST_KINDS_NAMED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FILE", help="a file, a folder, a glob, or - for stdin")
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON list")
    parser.add_argument(
        "--waive", action="append", default=[], metavar="RULE", help="leave out a rule's findings; repeatable"
    )


def run(args: argparse.Namespace) -> int:
    documents, of_files = _read(args.paths)
    waive = frozenset(args.waive)
    subjects = []
    for document in documents:
        manifest = document.manifest
        if is_config(manifest):
            of_files += (finding for finding in _check_config(document) if finding.rule not in waive)
        elif reason := document.why_no_object:
            of_files.append(_about_file(REQUIRED_FIELD, document.origin, f"{document.origin}: {reason}"))
        elif not is_a_mention(manifest):
            subjects.append(Subject(manifest, kind_of(manifest), waive=waive, origin=document.origin))
    report = run_checks(subjects)
    findings = [*of_files, *report.findings]
    _warn_of_misspelt_waivers(waive)

    if args.json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        for finding in of_files:
            print(f"{finding.severity}: {finding.message} [{finding.rule}]")
        _print_findings(report.findings, subjects)
        for name, note in report.notes:
            print(f"note: {name}: {note}")
    sys.stdout.flush()
    for reason in (*report.skipped, *_unchecked_kinds(subjects)):
        print(f"Not checked: {reason}", file=sys.stderr)
    errors = sum(finding.severity == "error" for finding in findings)
    if not args.json:
        print(_summary(subjects, errors, len(findings) - errors))
    return 1 if errors else 0


def _read(paths: Sequence[str]) -> tuple[list[Document], list[Finding]]:
    """What can be read, so that one bad file does not hide the findings of the others."""
    documents: list[Document] = []
    findings: list[Finding] = []
    files: dict[str, str] = {}
    for path in paths:
        try:
            for file in find_files(path):
                files.setdefault(os.path.realpath(file), file)
        except PlatformError as error:
            findings.append(_about_file(UNREADABLE_FILE, path, str(error)))
    for file in files.values():
        try:
            documents += (found := read_file(file))
            if file == "-" and not found:
                raise PlatformError("<stdin> holds no object; check that the command before the pipe worked")
        except PlatformError as error:
            findings.append(_about_file(UNREADABLE_FILE, file, str(error)))
    return documents, findings


def _check_config(document: Document) -> Iterator[Finding]:
    try:
        warnings = RuleSet.load([document.manifest]).warnings
    except PlatformError as error:
        yield _about_file(INVALID_CONFIG, document.origin, f"{document.origin}: {error}")
    else:
        for warning in warnings:
            yield _about_file(IGNORED_CONFIG, document.origin, f"{document.origin}: {warning}")


def _warn_of_misspelt_waivers(waive: frozenset[str]) -> None:
    if waive - defined_rules().keys():
        list(all_kinds())  # A family's rules exist once it is imported.
    for name in sorted(waive - defined_rules().keys()):
        advice = did_you_mean(name, defined_rules()) or "a finding ends with its rule's name"
        print(f'warning: --waive: no rule of this command is named "{name}"; {advice}', file=sys.stderr)


def _unchecked_kinds(subjects: Sequence[Subject]) -> Iterator[str]:
    """By name and version, so that a misspelling of either shows."""
    types = {
        (subject.manifest["kind"], subject.manifest["apiVersion"])
        for subject in subjects
        if content(subject.manifest)
        and not (subject.kind and subject.kind.model)
        and all(isinstance(subject.manifest.get(key), str) for key in ("kind", "apiVersion"))
    }
    if names := sorted(f"{kind} ({api_version})" for kind, api_version in types):
        yield f"fields outside the metadata of {_first(_MOST_KINDS_NAMED, names)}"


def _first(count: int, names: Sequence[str]) -> str:
    return ", ".join(names[:count]) + (", ..." if names[count:] else "")


def _about_file(rule: Rule, file: str, message: str) -> Finding:
    return Finding(rule.name, rule.severity, file, "", message)


def _print_findings(findings: Sequence[Finding], subjects: Sequence[Subject]) -> None:
    origins: dict[str, list[str]] = defaultdict(list)
    for subject in subjects:
        origins[describe(subject.manifest)].append(subject.origin)
    for finding in findings:
        where = _first(3, origins[finding.object])
        print(f"{finding.severity}: {where}{': ' if where else ''}{finding}")


def _summary(subjects: Sequence[Subject], errors: int, warnings: int) -> str:
    def count(number: int, noun: str) -> str:
        return f"{number} {noun}{'' if number == 1 else 's'}"

    return f"{count(len(subjects), 'object')}: {count(errors, 'error')}, {count(warnings, 'warning')}."
