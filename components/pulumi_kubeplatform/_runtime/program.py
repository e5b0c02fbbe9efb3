"""Holds every resource back until the whole program has been checked.

The engine shows a provider one resource at a time, and none while its Provider is unknown. So the
checks run here: first on everything that is known once the program's body has run, and again on
each resource whose inputs arrive later, before it is registered.
"""

import asyncio
import os
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Awaitable, Hashable, Sequence
from typing import ClassVar, NoReturn
from weakref import WeakKeyDictionary

import pulumi

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Subject
from pulumi_kubeplatform._runtime.declaration import Declaration
from pulumi_kubeplatform._runtime.ordering import Graph, named_by
from pulumi_kubeplatform._runtime.resolution import Resolution
from pulumi_kubeplatform._runtime.review import Reviewer

_LONGEST_BODY = 20.0
"""Seconds. A body that is still running by then may be waiting for one of our outputs."""
_QUIET_TURNS = 40
"""Turns of the event loop with nothing new, after which the rest must be waiting for the engine."""
_STRAGGLERS = 3.0


class Program:
    _of_stack: ClassVar[WeakKeyDictionary[pulumi.Resource, "Program"]] = WeakKeyDictionary()

    def __init__(self, stack: pulumi.Resource | None) -> None:
        self.providers: dict[object, pulumi.ProviderResource] = {}
        """The implicit Providers, by what each was made from."""
        self.reviewer = Reviewer()
        self.attempt = os.urandom(4).hex()
        """Tells this run from others."""
        self._stack = stack
        self.declarations: list[Declaration] = []
        self._graph = Graph()
        self._one_pass = asyncio.Lock()
        self._next: tuple[list[Declaration], asyncio.Future[None]] | None = None
        self._failure: pulumi.RunError | None = None
        self._unchecked = 0
        self._finished: set[Declaration] = set()
        self._failed: list[Declaration] = []
        self._others_done: asyncio.Future[None] | None = None
        self._stop_if_the_body_raises()

    def _stop_if_the_body_raises(self) -> None:
        """Pulumi would deploy the half that was declared, and a Bundle prune what the other half takes."""
        if (finish := getattr(self._stack, "_finish", None)) is None:
            return

        def note_and_finish() -> None:
            # The SDK calls this in a `finally`.
            self._failure = self._failure or _failure_of_the_body(sys.exception())
            finish()

        vars(self._stack)["_finish"] = note_and_finish

    @classmethod
    def current(cls) -> "Program":
        """One for each run, even where one process runs many, as tests and the Automation API do."""
        stack = pulumi.runtime.get_root_resource()
        if stack is None:
            raise pulumi.RunError("resources need a Pulumi program: run `pulumi up`, or set Pulumi's mocks")
        if stack not in cls._of_stack:
            cls._of_stack[stack] = cls(stack)
        return cls._of_stack[stack]

    def admit(self, declaration: Declaration) -> Awaitable[None]:
        """Done when the resource is checked, its inputs are in, and `declaration.after` is settled."""
        self.declarations.append(declaration)
        self._graph.add(declaration)
        self._unchecked += 1
        return asyncio.ensure_future(self._admit(declaration, self._request_pass(declaration)))

    async def _admit(self, declaration: Declaration, first_pass: Awaitable[None]) -> None:
        await first_pass
        while not declaration.checked_whole:
            await declaration.completion()
            await asyncio.gather(*(other.completion() for other in declaration.after))
            await self._request_pass(declaration)
        self._unchecked -= 1
        if not self._unchecked:
            self.reviewer.say_what_was_skipped()

    def finish(self, declaration: Declaration) -> None:
        self._finished.add(declaration)

    async def hold_back(self, failed: Declaration) -> NoReturn:
        """Raising ends the program, so first let all that does not depend on a failure run its course."""
        self._failed.append(failed)
        if self._others_done is None:
            self._others_done = asyncio.ensure_future(self._await_independent())
        await self._others_done
        count = "1 resource is" if len(self._failed) == 1 else f"{len(self._failed)} resources are"
        raise pulumi.RunError(f"{count} unfinished, and whatever depends on that was held back")

    async def _await_independent(self) -> None:
        for declaration in self.declarations:
            while declaration not in self._finished and self._graph.is_free_of(declaration, self._failed):
                await asyncio.sleep(0.1)

    def _request_pass(self, declaration: Declaration) -> Awaitable[None]:
        """Requests share a pass, since each pass has to index the whole program."""
        if self._next is None:
            batch: list[Declaration] = []
            self._next = (batch, asyncio.ensure_future(self._pass(batch)))
        self._next[0].append(declaration)
        return self._next[1]

    async def _pass(self, batch: list[Declaration]) -> None:
        async with self._one_pass:
            await self._settle()
            self._next = None
            if self._failure is None and await self._review(batch):
                # Other providers' outputs are often moments away, and may show more mistakes.
                late = [declaration for declaration in self.declarations if not declaration.complete]
                if late:
                    await asyncio.wait(
                        [asyncio.ensure_future(d.completion()) for d in late], timeout=_STRAGGLERS
                    )
                    await self._review(late)
                self._failure = self.reviewer.verdict()
        if self._failure:
            raise self._failure

    async def _settle(self) -> None:
        # An invoke runs the event loop in the middle of the program's body.
        deadline = time.monotonic() + _LONGEST_BODY
        while not getattr(self._stack, "_outputs_registered", True) and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        self._stack = None
        quiet, progress = 0, Resolution.progress
        while quiet < _QUIET_TURNS:
            await asyncio.sleep(0)
            quiet, progress = (quiet + 1 if progress == Resolution.progress else 0), Resolution.progress

    async def _review(self, batch: Sequence[Declaration]) -> bool:
        """Whether it found an error."""
        complete = {declaration for declaration in self.declarations if declaration.complete}
        clusters: dict[Hashable, dict[Declaration, Sequence[Subject]]] = defaultdict(dict)
        for declaration in self.declarations:
            clusters[declaration.provider.cluster_key][declaration] = self._subjects(declaration)
        neighbours: dict[Hashable, dict[Declaration, Sequence[Subject]]] = defaultdict(dict)
        for subjects in clusters.values():
            neighbours[next(iter(subjects)).provider.order_key].update(subjects)
        wanted = set(batch)
        for subjects in clusters.values():
            sources = [declaration for declaration in subjects if declaration in wanted]
            if not sources:
                continue
            unordered = await self._graph.connect(
                named_by(sources, neighbours[sources[0].provider.order_key])
            )
            for source in sources:
                source.checked_whole = complete.issuperset([source, *source.after])
            self.reviewer.show(await asyncio.to_thread(self.reviewer.check, sources, subjects))
            self.reviewer.warn_unordered(unordered)
        if len(clusters) > 1:
            self.reviewer.show(await asyncio.to_thread(self.reviewer.check_across, list(clusters.values())))
        return bool(self.reviewer.errors)

    def _subjects(self, declaration: Declaration) -> Sequence[Subject]:
        for fault in declaration.inputs.faults:
            self.reviewer.fail(f"{declaration.label}: {fault}")
        try:
            return declaration.subjects()
        except PlatformError as error:
            self.reviewer.fail(f"{declaration.label}: {error}")
            return ()


def _failure_of_the_body(error: BaseException | None) -> pulumi.RunError | None:
    """Pulumi shows this in place of the body's own error, so it has to say all that the other would."""
    if isinstance(error, pulumi.RunError):
        return error
    if isinstance(error, SystemExit):
        return pulumi.RunError(f"the program exited midway: {error.code}") if error.code else None
    if isinstance(error, Exception):
        return pulumi.RunError(f"the program failed:\n{''.join(traceback.format_exception(error))}")
    return None
