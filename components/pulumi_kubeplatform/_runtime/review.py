"""Runs the checks for a program, and tells the user each thing once."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import combinations

import pulumi

from kubeplatform.checks import Report, run_checks
from kubeplatform.checks.runner import DUPLICATE_OBJECT
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Finding, defined_rules
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import NotKnownYet
from pulumi_kubeplatform._runtime.declaration import Declaration
from pulumi_kubeplatform._runtime.ordering import Edge

Declared = Mapping[Declaration, Sequence[Subject]]


class Reviewer:
    def __init__(self) -> None:
        self.errors = 0
        self._said: set[str] = set()
        self._skipped: dict[str, None] = {}
        self._inventories: dict[Hashable, Inventory] = {}

    @property
    def missed_the_cluster(self) -> bool:
        """Whether the user is being told already that the cluster could not be read."""
        return any(inventory.unreachable for inventory in self._inventories.values())

    def check(self, sources: Sequence[Declaration], declared: Declared) -> Report:
        """`declared` is everything that is bound for the same cluster. It may block on the network."""
        provider = sources[0].provider
        inventory = self._inventories.setdefault(provider.cluster_key, Inventory(connect=provider.client))
        everything = [subject for subjects in declared.values() for subject in subjects]
        report = Report()
        for whole in {source.checked_whole for source in sources}:
            only = [
                subject for source in sources if source.checked_whole is whole for subject in declared[source]
            ]
            part = run_checks(everything, inventory, only=only, default_namespace=provider.namespace_for)
            report.findings += part.findings
            # A value that is only late reads as unknown, so all but mistakes can wait for the next pass.
            if whole:
                report.notes, report.skipped = part.notes, part.skipped
        return report

    def check_across(self, groups: Sequence[Declared]) -> Report:
        """Two Providers with different settings can still lead to one cluster. It may block too."""
        namesakes: dict[str, list[tuple[Declaration, Subject]]] = defaultdict(list)
        for declaration, subjects in (item for group in groups for item in group.items()):
            for subject in subjects:
                with suppress(NotKnownYet, KeyError, TypeError, AttributeError):
                    ref = Ref.of(subject.manifest)
                    namesakes[Ref(ref.api_version, ref.kind, ref.name).key].append((declaration, subject))
        report = Report()
        for entries in namesakes.values():
            if len({declaration.provider.cluster_key for declaration, _ in entries}) > 1:
                report.findings.extend(_clashes(entries))
        return report

    def show(self, report: Report) -> None:
        for finding in report.findings:
            (self.fail if finding.severity == "error" else self.warn)(str(finding))
        for name, text in report.notes:
            if self._is_new(note := f"{name}: {text}"):
                pulumi.log.info(note)
        self._skipped.update(dict.fromkeys(reason for reason in report.skipped if reason not in self._said))

    def fail(self, message: str) -> None:
        if self._is_new(message):
            self.errors += 1
            pulumi.log.error(message)

    def warn(self, message: str) -> None:
        if self._is_new(message):
            pulumi.log.warn(message)

    def warn_unordered(self, edges: Sequence[Edge]) -> None:
        for source, target in edges:
            self.warn(
                f"{source.label} names {target.label}, but is not ordered after it: that one's inputs "
                "might be waiting for it. Declare the second before the first, or use opts.depends_on."
            )

    def warn_of_misspelt_waivers(self, label: str, waive: frozenset[str]) -> None:
        for name in sorted(waive - defined_rules().keys()):
            close = get_close_matches(name, defined_rules(), n=1)
            self.warn(
                f'{label}: waive: no rule is named "{name}"'
                + (f'; did you mean "{close[0]}"?' if close else ".")
            )

    def say_what_was_skipped(self) -> None:
        # An `up` that changes no object succeeds with no cluster, so it must say that too.
        if self._skipped and (pulumi.runtime.is_dry_run() or self.missed_the_cluster):
            say = pulumi.log.warn if self.missed_the_cluster else pulumi.log.info
            say(f"Not checked: {'; '.join(self._skipped)}.")
        self._said.update(self._skipped)
        self._skipped.clear()

    def verdict(self) -> pulumi.RunError:
        self.say_what_was_skipped()
        count = "1 error" if self.errors == 1 else f"{self.errors} errors"
        return pulumi.RunError(f"the checks found {count}; correct what they name, and run again")

    def _is_new(self, message: str) -> bool:
        new = message not in self._said
        self._said.add(message)
        return new


def _clashes(entries: Sequence[tuple[Declaration, Subject]]) -> list[Finding]:
    from kubeplatform.kube.identity import same_cluster

    placed: dict[str, list[tuple[Declaration, Subject]]] = defaultdict(list)
    for declaration, subject in entries:
        with suppress(NotKnownYet):
            placed[declaration.provider.namespace_for(subject)].append((declaration, subject))
    findings = []
    for namespace, group in placed.items():
        for (first, _), (second, subject) in combinations(group, 2):
            if (
                first.provider.cluster_key == second.provider.cluster_key
                or DUPLICATE_OBJECT.name in subject.waive
            ):
                continue
            with suppress(NotKnownYet, PlatformError):
                if same_cluster(*(each.provider.client().identity(namespace) for each in (first, second))):
                    message = (
                        f"this object is declared by {first.label} and by {second.label}, whose "
                        "Providers lead to one cluster. Remove one, or give it another name."
                    )
                    name = str(Ref.of(subject.manifest))
                    findings.append(Finding(DUPLICATE_OBJECT.name, "error", name, "metadata.name", message))
    return findings
