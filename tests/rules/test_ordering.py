import random

import pytest

from kubeplatform.model.errors import PlatformError
from kubeplatform.rules import RuleSet
from kubeplatform.rules.ordering import Change, ChangeGraph
from pulumi_kubeplatform import rules as r


def thing(name, groups=(), rules=(), kind="Node", namespace=""):
    annotations = {f"kapp.k14s.io/change-group.{n}": group for n, group in enumerate(groups)}
    annotations |= {f"kapp.k14s.io/change-rule.{n}": rule for n, rule in enumerate(rules)}
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    return Change("upsert", {"apiVersion": "v1", "kind": kind, "metadata": metadata})


def test_a_cycle_is_spelled_out():
    changes = [
        thing("aside", rules=["upsert after upserting a"]),
        thing("a", ["a"], ["upsert after upserting b"]),
        thing("b", ["b"]),
        thing("c", rules=["upsert before upserting b", "upsert after upserting a"]),
    ]
    with pytest.raises(PlatformError) as raised:
        ChangeGraph(RuleSet.load(), changes)
    assert str(raised.value).splitlines()[1:5] == [
        "  upsert Node a",
        "  waits for upsert Node b (a rule about the group b)",
        "  waits for upsert Node c (a rule about the group b)",
        "  waits for upsert Node a (a rule about the group a)",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (thing("a", ["a"], ["upsert after upserting a"]), "form a cycle"),
        (thing("a", ["in-{namespace}"]), r"Node a: kapp.k14s.io/change-group.0: {namespace} is empty"),
        (thing("a", rules=["upsert after b"]), "Node a: kapp.k14s.io/change-rule.0: .* no change rule"),
    ],
)
def test_a_bad_annotation_names_its_object(change, message):
    with pytest.raises(PlatformError, match=message):
        ChangeGraph(RuleSet.load(), [change])


def pairwise(groups, required, optional):
    """kapp's method, an edge at a time: who waits for whom, or None for a cycle."""
    waits = [set() for _ in groups]

    def reaches(start, goal):
        return start == goal or any(reaches(node, goal) for node in waits[start])

    for rules, must in ((required, True), (optional, False)):
        for holder, word, group in rules:
            for member in (index for index, own in enumerate(groups) if group in own):
                waiter, awaited = (holder, member) if word == "after" else (member, holder)
                if not reaches(awaited, waiter):
                    waits[waiter].add(awaited)
                elif must:
                    return None
    return waits


@pytest.mark.parametrize("seed", range(10))
def test_gates_give_the_same_edges_as_comparing_every_pair(seed):
    chance = random.Random(seed)

    def some_rules(most):
        return [
            (chance.choice(["before", "after"]), chance.choice("abcd"))
            for _ in range(chance.randint(0, most))
        ]

    for _ in range(60):
        size = chance.randint(2, 9)
        groups = [chance.sample("abcd", chance.randint(0, 2)) for _ in range(size)]
        required = [
            (index, *rule) for index in range(size) if chance.random() < 0.3 for rule in some_rules(1)
        ]
        bindings = [
            (sorted(chance.sample(range(size), chance.randint(1, size))), some_rules(2)) for _ in range(4)
        ]
        optional = [(index, *rule) for held, rules in reversed(bindings) for index in held for rule in rules]
        config = r.config(
            change_rules=[
                r.change_rule(
                    *(f"upsert {word} upserting {group}" for word, group in rules),
                    ignore_if_cyclical=True,
                    on=[r.named("Node", f"n{index}") for index in held],
                )
                for held, rules in bindings
            ]
        )
        changes = [
            thing(
                f"n{n}",
                groups[n],
                [f"upsert {word} upserting {group}" for i, word, group in required if i == n],
            )
            for n in range(size)
        ]
        expected = pairwise(groups, required, optional)
        if expected is None:
            with pytest.raises(PlatformError, match="cycle"):
                ChangeGraph(RuleSet.load([config]), changes)
        else:
            graph = ChangeGraph(RuleSet.load([config]), changes)
            assert [graph.prerequisites(index) for index in range(size)] == expected


@pytest.mark.parametrize("against_the_defaults", [False, True])
def test_the_graph_grows_in_step_with_the_changes(against_the_defaults):
    late = ["upsert after upserting pods"] if against_the_defaults else []
    changes = [
        change
        for n in range(500)
        for change in (
            thing(f"ns{n}", kind="Namespace"),
            thing("settings", rules=late, kind="ConfigMap", namespace=f"ns{n}"),
            thing("keys", kind="Secret", namespace=f"ns{n}"),
            thing("web", ["pods"], kind="Pod", namespace=f"ns{n}"),
        )
    ]
    graph = ChangeGraph(RuleSet.load(), changes)
    assert len(graph.prerequisites(3)) == (501 if against_the_defaults else 1001)
    assert sum(map(len, graph.waits_for)) < 4 * len(changes)
