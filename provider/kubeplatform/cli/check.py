"""`kubeplatform check`: the preview's offline checks, on manifests."""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.files import Document, find_files, read_file
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Finding, Rule
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import describe
from kubeplatform.rules import RuleSet
from kubeplatform.rules.sources import is_config

UNREADABLE_FILE = Rule("unreadable-file", "error", "A file is missing, malformed or past a limit.")
INVALID_CONFIG = Rule("invalid-config", "error", "A kapp Config among the files cannot be loaded.")
IGNORED_CONFIG = Rule("ignored-config", "warning", "A part of a kapp Config has no effect.")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FILE", help="a file, a folder, a glob, or - for stdin")
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON list")
    parser.add_argument(
        "--waive", action="append", default=[], metavar="RULE", help="leave out a rule's findings; repeatable"
    )


def run(args: argparse.Namespace) -> int:
    documents, findings = _read(args.paths)
    waive = frozenset(args.waive)
    subjects = []
    for document in documents:
        manifest = document.manifest
        if is_config(manifest):
            findings += (finding for finding in _check_config(document) if finding.rule not in waive)
        else:
            subjects.append(Subject(manifest, kind_of(manifest), waive=waive, origin=document.origin))
    report = run_checks(subjects)
    findings += report.findings

    if args.json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        _print_findings(findings, subjects)
        for name, note in report.notes:
            print(f"note: {name}: {note}")
    for reason in report.skipped:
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
            documents += read_file(file)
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


def _about_file(rule: Rule, file: str, message: str) -> Finding:
    return Finding(rule.name, rule.severity, file, "", message)


def _print_findings(findings: Sequence[Finding], subjects: Sequence[Subject]) -> None:
    origins: dict[str, list[str]] = defaultdict(list)
    for subject in subjects:
        origins[describe(subject.manifest)].append(subject.origin)
    for finding in findings:
        if finding.rule in (UNREADABLE_FILE.name, INVALID_CONFIG.name, IGNORED_CONFIG.name):
            print(f"{finding.severity}: {finding.message} [{finding.rule}]")
        else:
            places = origins[finding.object]
            where = ", ".join(places[:3]) + (", ..." if places[3:] else "")
            print(f"{finding.severity}: {where}{': ' if where else ''}{finding}")


def _summary(subjects: Sequence[Subject], errors: int, warnings: int) -> str:
    def count(number: int, noun: str) -> str:
        return f"{number} {noun}{'' if number == 1 else 's'}"

    summary = f"{count(len(subjects), 'object')}: {count(errors, 'error')}, {count(warnings, 'warning')}."
    if others := sum(subject.kind is None for subject in subjects):
        summary += f" Only the metadata was checked of {count(others, 'object')} of other kinds."
    return summary
