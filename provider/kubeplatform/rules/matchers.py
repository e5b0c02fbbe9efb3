"""Resource matchers.

Most of them look only at an object's type, so matching has two stages: a matcher is asked once
for each type, and answers yes, no, or a test to run on each object of that type.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from kubeplatform.model.ref import group_of
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, dig
from kubeplatform.rules.paths import KeyPattern, Pattern, read_pattern, steps
from kubeplatform.rules.reader import Node

Verdict: TypeAlias = bool | Callable[[Manifest], bool]
Matcher: TypeAlias = Callable[[str, str], Verdict]
"""Takes an API version and a kind."""

_K8S_IO = (
    "admissionregistration apiextensions apiregistration authentication authorization certificates "
    "coordination discovery events flowcontrol.apiserver internal.apiserver metrics migration "
    "networking node rbac.authorization scheduling storage"
)
_BUILT_IN_GROUPS = frozenset(
    ["", "apps", "autoscaling", "batch", "extensions", "policy"]
    + [f"{group}.k8s.io" for group in _K8S_IO.split()]
)


@dataclass(frozen=True, slots=True)
class Matched:
    """What every rule has: a name that says where it was written, and the objects that it is for."""

    name: str
    matcher: Matcher


_R = TypeVar("_R", bound=Matched)


class Rules(Generic[_R]):
    """A list of rules, indexed by the types of object that they can match."""

    def __init__(self, rules: Iterable[_R]) -> None:
        self.all = tuple(rules)
        self._by_type: dict[tuple[str, str], list[tuple[_R, Verdict]]] = {}

    def candidates(self, manifest: Manifest) -> Sequence[tuple[_R, Verdict]]:
        key = (manifest.get("apiVersion", ""), manifest.get("kind", ""))
        if key not in self._by_type:
            verdicts = ((rule, rule.matcher(*key)) for rule in self.all)
            self._by_type[key] = [(rule, verdict) for rule, verdict in verdicts if verdict]
        return self._by_type[key]

    def matching(self, manifest: Manifest) -> list[_R]:
        return [rule for rule, verdict in self.candidates(manifest) if holds(verdict, manifest)]

    def possibly_matching(self, manifest: Manifest, *, unknown: bool) -> Iterator[_R]:
        """As `matching`, with `unknown` as the answer wherever an unknown value leaves it open."""
        try:
            candidates = self.candidates(manifest)
        except NotKnownYet:
            candidates = [(rule, unknown) for rule in self.all]
        for rule, verdict in candidates:
            try:
                matches = holds(verdict, manifest)
            except NotKnownYet:
                matches = unknown
            if matches:
                yield rule


def holds(verdict: Verdict, manifest: Manifest) -> bool:
    return verdict if isinstance(verdict, bool) else verdict(manifest)


def everything(_api_version: str, _kind: str) -> Verdict:
    return True


def custom_resource(api_version: str, _kind: str) -> Verdict:
    return group_of(api_version) not in _BUILT_IN_GROUPS


def of_group(group: str, *kinds: str) -> Matcher:
    return lambda api_version, kind: kind in kinds and group_of(api_version) == group


def of_version(version: str, *kinds: str) -> Matcher:
    return lambda api_version, kind: kind in kinds and api_version == version


def named(wanted_kind: str, namespace: str, name: str) -> Matcher:
    def test(manifest: Manifest) -> bool:
        return (dig(manifest, "metadata", "name") or "", _namespace(manifest)) == (name, namespace)

    return lambda _, kind: kind == wanted_kind and test


def annotated(*keys: str) -> Matcher:
    return _any_type(lambda manifest: all(key in annotations_of(manifest) for key in keys))


def in_namespace(*names: str) -> Matcher:
    return _any_type(lambda manifest: _namespace(manifest) in names if names else bool(_namespace(manifest)))


def empty_at(pattern: Pattern) -> Matcher:
    return _any_type(lambda manifest: _is_empty(manifest, pattern))


def negation(matcher: Matcher) -> Matcher:
    def negated(api_version: str, kind: str) -> Verdict:
        verdict = matcher(api_version, kind)
        return not verdict if isinstance(verdict, bool) else lambda manifest: not verdict(manifest)

    return negated


def any_of(*matchers: Matcher) -> Matcher:
    return _combination(matchers, any, decisive=True)


def all_of(*matchers: Matcher) -> Matcher:
    return _combination(matchers, all, decisive=False)


def annotations_of(manifest: Manifest) -> dict[str, Any]:
    return dig(manifest, "metadata", "annotations") or {}


def read_matchers(node: Node) -> Matcher:
    """A `resourceMatchers` list."""
    if not node.items():
        node.warn("is missing or empty, so the rule matches nothing; add one, such as `allMatcher: {}`")
    return any_of(*map(read_matcher, node.items()))


def read_matcher(node: Node) -> Matcher:
    given = [(name, body) for name, body in zip(_READERS, node.fields(*_READERS), strict=True) if body.given]
    if not given:
        node.refuse(f"expected one of {', '.join(_READERS)}; one with no settings is written `name: {{}}`")
    (name, body), *others = given
    if others:
        node.warn(f"only {name} counts here; make each matcher its own list entry, or use andMatcher")
    return _READERS[name](body)


def _namespace(manifest: Manifest) -> str:
    return dig(manifest, "metadata", "namespace") or ""


def _any_type(test: Callable[[Manifest], bool]) -> Matcher:
    return lambda _api_version, _kind: test


def _combination(
    matchers: Sequence[Matcher], combine: Callable[[Iterable[bool]], bool], *, decisive: bool
) -> Matcher:
    def combined(api_version: str, kind: str) -> Verdict:
        verdicts = [matcher(api_version, kind) for matcher in matchers]
        if decisive in verdicts:
            return decisive
        tests = [verdict for verdict in verdicts if not isinstance(verdict, bool)]
        if len(tests) < 2:
            return tests[0] if tests else not decisive
        return lambda manifest: combine(test(manifest) for test in tests)

    return combined


def _is_empty(value: Any, pattern: Pattern) -> bool:
    if value is UNKNOWN:
        raise NotKnownYet
    if value is None or not pattern:
        return value in (None, [], {})
    container = dict if isinstance(pattern[0], str | KeyPattern) else list
    return isinstance(value, container) and all(
        _is_empty(value[step], pattern[1:]) for step in steps(value, pattern[0])
    )


def _texts(node: Node, *names: str) -> list[str]:
    return [field.text() for field in node.fields(*names)]


def _plain(matcher: Matcher) -> Callable[[Node], Matcher]:
    def read(node: Node) -> Matcher:
        node.fields()
        return matcher

    return read


# In kapp's order, which decides when one entry holds several.
_READERS: dict[str, Callable[[Node], Matcher]] = {
    "allMatcher": _plain(everything),
    "anyMatcher": lambda node: any_of(*map(read_matcher, node.fields("matchers")[0].items())),
    "andMatcher": lambda node: all_of(*map(read_matcher, node.fields("matchers")[0].items())),
    "notMatcher": lambda node: negation(read_matcher(node.fields("matcher")[0])),
    "kindNamespaceNameMatcher": lambda node: named(*_texts(node, "kind", "namespace", "name")),
    "apiGroupKindMatcher": lambda node: of_group(*_texts(node, "apiGroup", "kind")),
    "apiVersionKindMatcher": lambda node: of_version(*_texts(node, "apiVersion", "kind")),
    "hasAnnotationMatcher": lambda node: annotated(*node.fields("keys")[0].texts()),
    "hasNamespaceMatcher": lambda node: in_namespace(*node.fields("names")[0].texts()),
    "customResourceMatcher": _plain(custom_resource),
    "emptyFieldMatcher": lambda node: empty_at(read_pattern(node.fields("path")[0])),
}
