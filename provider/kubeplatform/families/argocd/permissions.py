"""What a project permits, decided as Argo CD's controller decides it.

An answer is None where it depends on something unknown: a value that the preview lacks, or the
name of a cluster that is known only by its server. None is never reported as a refusal.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from kubeplatform.families.argocd.specs import text_at
from kubeplatform.families.argocd.syntax import globs, urls
from kubeplatform.model.values import UNKNOWN, Manifest

Answer: TypeAlias = bool | None


@dataclass(frozen=True, eq=False)
class Target:
    """A destination cluster. Either half may be UNKNOWN."""

    name: str
    server: str
    other_names: frozenset[str] = frozenset()
    """Names and servers that an unknown half cannot be, since they are those of other clusters."""
    other_servers: frozenset[str] = frozenset()


def some(answers: Iterable[Answer]) -> Answer:
    seen = set(answers)
    return True if True in seen else None if None in seen else False


def every(*answers: Answer) -> Answer:
    return False if False in answers else None if None in answers else True


def _not(answer: Answer) -> Answer:
    return None if answer is None else not answer


def _negated(pattern: str) -> Answer:
    return None if pattern is UNKNOWN else pattern.startswith("!")


def covers_source(pattern: str, url: str) -> bool:
    """Whether a `sourceRepos` entry, less any leading `!`, matches a URL."""
    normal = urls.normalise(pattern.removeprefix("!"))
    # Only a bare star is special: negated, it stops at a slash like any other.
    return (normal == "*" and pattern[0] != "!") or globs.matches(normal, urls.normalise(url), "/")


def source_permitted(patterns: Sequence[str], url: str) -> Answer:
    def matched(pattern: str) -> Answer:
        if pattern is UNKNOWN or url is UNKNOWN:
            return None
        return covers_source(pattern, url) != pattern.startswith("!")

    answers = [(matched(pattern), _negated(pattern)) for pattern in patterns]
    refused = some(every(_not(match), negated) for match, negated in answers)
    return every(some(match for match, _ in answers), _not(refused))


def destination_permitted(entries: Sequence[Manifest], cluster: Target, namespace: str) -> Answer:
    answers = [_judge(entry, cluster, namespace) for entry in entries]
    return every(some(match for match, _ in answers), _not(some(refusal for _, refusal in answers)))


def _judge(entry: Manifest, cluster: Target, namespace: str) -> tuple[Answer, Answer]:
    """Whether one entry matches, and whether it refuses."""
    patterns = [text_at(entry, key) for key in ("name", "server", "namespace")]
    name_negated, server_negated, namespace_negated = map(_negated, patterns)
    by_name = _half_matches(patterns[0], cluster.name, cluster.other_names)
    by_server = _half_matches(patterns[1], cluster.server, cluster.other_servers)
    by_namespace = _matches(patterns[2], namespace)
    matched = every(some([by_name, by_server]), by_namespace)
    refusals = [
        every(name_negated, _not(by_name)),
        every(server_negated, _not(by_server), by_namespace),
        every(namespace_negated, _not(by_namespace), by_server),
    ]
    return matched, every(_not(matched), some(refusals))


def _half_matches(pattern: str, value: str, ruled_out: frozenset[str]) -> Answer:
    if value is not UNKNOWN:
        return bool(value) and _matches(pattern, value)
    if pattern is not UNKNOWN:
        bare = pattern.removeprefix("!")
        if not bare or bare in ruled_out:
            return bare != pattern
    return _matches(pattern, value)


def _matches(pattern: str, value: str) -> Answer:
    if pattern is UNKNOWN:
        return None
    bare = pattern.removeprefix("!")
    covered = True if bare == "*" else None if value is UNKNOWN else globs.matches(bare, value)
    return covered if bare == pattern else _not(covered)


def namespace_listed(patterns: Sequence[str], namespace: str) -> Answer:
    """For `sourceNamespaces`: globs or `/regular expressions/`, with no negation."""

    def matched(pattern: str) -> Answer:
        if pattern is UNKNOWN:
            return None
        if len(pattern) < 2 or pattern[0] != "/" or pattern[-1] != "/":
            return globs.matches(pattern, namespace)
        try:
            return re.search(pattern[1:-1], namespace) is not None
        except (re.error, RecursionError, OverflowError):
            return None  # Argo CD's dialect is .NET's, which may accept it.

    return some(map(matched, patterns))
