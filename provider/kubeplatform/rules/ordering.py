"""The change graph: which upserts and deletes wait for which.

A rule orders one change against a whole group. To keep the graph linear in size, the rule's edge
goes to a gate, a node with no work of its own, and the gate's edges go to the group's members.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeVar

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest
from kubeplatform.rules import grammar
from kubeplatform.rules.annotations import CHANGE_GROUP, CHANGE_RULE, family
from kubeplatform.rules.grammar import ChangeRule
from kubeplatform.rules.ruleset import RuleSet

_T = TypeVar("_T")


class Change(NamedTuple):
    operation: str
    """`upsert` or `delete`."""
    manifest: Manifest
    groups: Sequence[str] = ()
    """Groups besides those that the rules give it."""
    wishes: Sequence[Sequence[ChangeRule]] = ()
    """Optional rules that give way to every Config's, in falling order of weight."""

    def __str__(self) -> str:
        return f"{self.operation} {describe(self.manifest)}"


class _Held(NamedTuple):
    holder: int
    rule: ChangeRule


class ChangeGraph:
    """Nodes are numbers: the changes by position, then the gates. It has no cycle."""

    def __init__(self, rules: RuleSet, changes: Sequence[Change]) -> None:
        self.changes = changes
        self.waits_for: list[set[int]] = [set() for _ in changes]
        self.awaited_by: list[set[int]] = [set() for _ in changes]
        self._gates: dict[Hashable, int] = {}
        self._members: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, change in enumerate(changes):
            for group in {*_groups(rules, change.manifest), *change.groups}:
                self._members[change.operation, group].append(index)

        required, optional = self._rules(rules)
        for holder, rule in required:
            self._link(holder, self._gate(rule), rule.after)
        if tangled := self._tangled():
            raise PlatformError(self._cycle(tangled))
        self._add_optional(optional)

    def prerequisites(self, index: int) -> set[int]:
        """The changes that one change waits for directly."""
        return {change for gate in self.waits_for[index] for change in self.waits_for[gate]}

    def _rules(self, rules: RuleSet) -> tuple[list[_Held], list[_Held]]:
        """The rules that have an effect. Optional ones come last binding first, then in object order."""
        weights = {id(binding): weight for weight, binding in enumerate(rules.order.all)}
        required: list[_Held] = []
        optional: dict[int, list[_Held]] = defaultdict(list)
        for index, change in enumerate(self.changes):
            manifest = change.manifest
            annotated = [
                _read(grammar.change_rule, *pair, manifest) for pair in family(manifest, CHANGE_RULE).items()
            ]
            found = [(required, annotated)]
            for binding in rules.order.matching(manifest):
                bound = [_read(grammar.change_rule, binding.name, text, manifest) for text in binding.rules]
                found.append((optional[weights[id(binding)]] if binding.optional else required, bound))
            found += ((optional[-rank], list(wishes)) for rank, wishes in enumerate(change.wishes, 1))
            for held, some in found:
                held += (
                    _Held(index, rule)
                    for rule in some
                    if rule.operation == change.operation and (rule.target, rule.group) in self._members
                )
        return required, [held for weight in sorted(optional, reverse=True) for held in optional[weight]]

    def _add_optional(self, optional: Sequence[_Held]) -> None:
        # Add them all, to find the few that could be part of a cycle. Only those need a search each.
        added = [held for held in optional if self._link(held.holder, self._gate(held.rule), held.rule.after)]
        tangled = self._tangled()
        doubtful = [held for held in added if held.holder in tangled and self._gate(held.rule) in tangled]
        for holder, rule in doubtful:
            gate = self._gate(rule)
            waiter, awaited = (holder, gate) if rule.after else (gate, holder)
            self.waits_for[waiter].discard(awaited)
            self.awaited_by[awaited].discard(waiter)

        # Alike objects in a row stand in the same place in the graph, and share one search.
        place: Hashable = None
        beyond: set[int] = set()
        gates: dict[ChangeRule, int] = {}
        for holder, rule in doubtful:
            edges = self.awaited_by if rule.after else self.waits_for
            if (here := (rule.after, frozenset(edges[holder]))) != place:
                place, beyond, gates = here, _reachable(edges, holder, tangled), {}
            if rule not in gates:
                members = self._members[rule.target, rule.group]
                in_own_group = self._gate(rule) in edges[holder]
                gates[rule] = self._gate(
                    rule, beyond.union([holder] if in_own_group else ()).intersection(members)
                )
                tangled.add(gates[rule])
                if in_own_group:
                    place = None
            self._link(holder, gates[rule], rule.after)

    def _gate(self, rule: ChangeRule, excluded: Iterable[int] = ()) -> int:
        skip = frozenset(excluded)
        key = (rule.after, rule.target, rule.group, skip)
        if key not in self._gates:
            gate = self._gates[key] = len(self.waits_for)
            self.waits_for.append(set())
            self.awaited_by.append(set())
            for member in self._members[rule.target, rule.group]:
                if member not in skip:
                    self._link(gate, member, rule.after)
        return self._gates[key]

    def _link(self, one: int, other: int, after: bool) -> bool:
        """Put `one` after or before `other`, and say whether that is news."""
        waiter, awaited = (one, other) if after else (other, one)
        new = awaited not in self.waits_for[waiter]
        self.waits_for[waiter].add(awaited)
        self.awaited_by[awaited].add(waiter)
        return new

    def _tangled(self) -> set[int]:
        """The nodes on or between cycles: what is left after peeling the graph from both ends."""
        left = set(range(len(self.waits_for)))
        for inward, outward in ((self.waits_for, self.awaited_by), (self.awaited_by, self.waits_for)):
            degree = {node: len(inward[node] & left) for node in left}
            loose = [node for node, count in degree.items() if not count]
            for node in loose:
                left.remove(node)
                for neighbour in outward[node] & left:
                    degree[neighbour] -= 1
                    if not degree[neighbour]:
                        loose.append(neighbour)
        return left

    def _cycle(self, tangled: set[int]) -> str:
        cycle: list[int] = []
        try:
            TopologicalSorter(
                {node: sorted(self.waits_for[node] & tangled) for node in sorted(tangled)}
            ).prepare()
        except CycleError as error:
            cycle = error.args[1][:0:-1]
        start = cycle.index(min(cycle))
        cycle = cycle[start:] + cycle[: start + 1]
        groups = {gate: key[2] for key, gate in self._gates.items() if isinstance(key, tuple)}
        steps = "".join(
            f"\n  waits for {self.changes[change]} (a rule about the group {groups[gate]})"
            for gate, change in zip(cycle[1::2], cycle[2::2], strict=True)
        )
        return (
            f"the change rules form a cycle:\n  {self.changes[cycle[0]]}{steps}\n"
            "Drop one of these rules, or move it to a changeRuleBinding with `ignoreIfCyclical: true`"
        )


def _groups(rules: RuleSet, manifest: Manifest) -> Iterator[str]:
    for key, text in family(manifest, CHANGE_GROUP).items():
        yield _read(grammar.group_name, key, text, manifest)
    for binding in rules.groups.matching(manifest):
        yield _read(grammar.group_name, binding.name, binding.group, manifest)


def _read(parse: Callable[[str], _T], source: str, template: str, manifest: Manifest) -> _T:
    try:
        return parse(grammar.fill(template, manifest))
    except ValueError as error:
        raise PlatformError(f"{describe(manifest)}: {source}: {error}") from error


def _reachable(edges: Sequence[set[int]], start: int, within: set[int]) -> set[int]:
    reached: set[int] = set()
    frontier = [start]
    while frontier:
        new = (edges[frontier.pop()] & within) - reached
        reached |= new
        frontier += new
    return reached
