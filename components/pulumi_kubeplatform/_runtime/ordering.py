"""Puts a resource after those that it names, unless that could make the program wait for itself."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pulumi

from kubeplatform.model.kind import Link, Subject
from kubeplatform.model.links import needs, supplies
from pulumi_kubeplatform._runtime.declaration import Declaration

_GRACE = 5.0
"""Seconds to wait for other providers' resources, to learn that they do not wait for ours."""

Edge = tuple[Declaration, Declaration]


def named_by(sources: Iterable[Declaration], subjects: Mapping[Declaration, Sequence[Subject]]) -> list[Edge]:
    """Each of `sources` with every other declaration that it names."""
    if len(subjects) < 2:
        return []
    suppliers: dict[Link, list[Declaration]] = defaultdict(list)
    for declaration, its_subjects in subjects.items():
        for link in {link for subject in its_subjects for link in supplies(subject)}:
            suppliers[link].append(declaration)
    edges = {
        (source, target): None
        for source in sources
        for subject in subjects[source]
        for link in needs(subject)
        for target in suppliers.get(link, ())
        if target is not source and target not in source.after
    }
    return list(edges)


class Graph:
    """Pulumi's own edges always lead to something declared earlier. Ours may lead forward."""

    def __init__(self) -> None:
        self._ours: dict[object, Declaration] = {}
        self._forward: list[Declaration] = []
        self._cleared: dict[pulumi.Resource, asyncio.Future[object]] = {}

    def add(self, declaration: Declaration) -> None:
        declaration.position = len(self._ours)
        self._ours[declaration.resource] = declaration

    async def connect(self, edges: Sequence[Edge]) -> list[Edge]:
        """Adds the edges that are safe. Returns those left out only because there is no telling."""
        doubtful = []
        for source, target in sorted(edges, key=lambda edge: edge[1].position > edge[0].position):
            if (cycle := self._leads_to(target, source)) is None:
                doubtful.append((source, target))
            elif not cycle:
                self._link(source, target)
        # The sources are held meanwhile, so whatever arrives cannot have been waiting for them.
        deadline = asyncio.get_running_loop().time() + _GRACE
        while doubtful and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.05)
            for source, target in doubtful[:]:
                if (cycle := self._leads_to(target, source)) is not None:
                    doubtful.remove((source, target))
                    if not cycle:
                        self._link(source, target)
        return doubtful

    def is_free_of(self, declaration: Declaration, others: Iterable[Declaration]) -> bool:
        """Whether it is certain that `declaration` waits for none of `others`."""
        return all(self._leads_to(declaration, other) is False for other in others)

    def _link(self, source: Declaration, target: Declaration) -> None:
        source.after.append(target)
        if target.position > source.position:
            self._forward.append(target)

    def _leads_to(self, start: Declaration, goal: Declaration) -> bool | None:
        """Whether `start` waits for `goal`. None if it may, through something that cannot be seen."""
        seen, pending, doubt = {start}, [(start, True)], False
        while pending:
            current, certain = pending.pop()
            if current is goal and certain:
                return True
            ours, opaque = self._edges_of(current)
            doubt |= current is goal or (opaque and current.position > goal.position)
            # An unseen edge leads back, and from there only one of our forward edges can lead on.
            guesses = [(other, False) for other in self._forward] if opaque else []
            for other, sure in [*guesses, *((other, certain) for other in ours)]:
                if other not in seen or (other is goal and sure):
                    seen.add(other)
                    pending.append((other, sure))
        return None if doubt else False

    def _edges_of(self, declaration: Declaration) -> tuple[list[Declaration], bool]:
        ours, opaque = list(declaration.after), not declaration.complete
        for other in declaration.waits_for():
            if isinstance(other, pulumi.Resource) and other in self._ours:
                ours.append(self._ours[other])
            elif isinstance(other, pulumi.CustomResource) or other is declaration.opts.parent:
                opaque |= not self._registered(other)
            elif isinstance(other, pulumi.ComponentResource):
                for member in _members(other):
                    if member in self._ours:
                        ours.append(self._ours[member])
                    else:
                        opaque |= not self._registered(member)
            else:
                opaque = True
        return ours, opaque

    def _registered(self, resource: object) -> bool:
        if not isinstance(resource, pulumi.Resource):
            return False
        if resource not in self._cleared:
            self._cleared[resource] = asyncio.ensure_future(resource.urn.future())
        return self._cleared[resource].done()


def _members(component: pulumi.Resource) -> Iterator[pulumi.Resource]:
    """To depend on a component is to depend on all that is in it."""
    yield component
    for child in component._childResources:
        yield from _members(child)
