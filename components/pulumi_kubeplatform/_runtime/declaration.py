"""One resource, as the program-wide checks and ordering see it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pulumi

from kubeplatform.model.kind import Subject
from kubeplatform.model.values import Path
from pulumi_kubeplatform._runtime.resolution import Resolution

if TYPE_CHECKING:
    from pulumi_kubeplatform.provider import Provider

Describe = Callable[[Any, list[Path]], Sequence[Subject]]
"""From a snapshot of the inputs and the paths of its secrets, the objects that they declare."""


@dataclass(eq=False)
class Declaration:
    resource: pulumi.Resource
    label: str
    provider: Provider
    inputs: Resolution
    describe: Describe
    opts: pulumi.ResourceOptions
    position: int = 0
    after: list[Declaration] = field(default_factory=list)
    """The resources that it names, and so is created after."""
    checked_whole: bool = False
    _final: Sequence[Subject] | None = None

    @property
    def complete(self) -> bool:
        return self.inputs.complete and self.provider.settings.complete

    async def completion(self) -> None:
        await asyncio.gather(self.inputs.completion(), self.provider.settings.completion())

    def subjects(self) -> Sequence[Subject]:
        """As far as they are known now."""
        if self._final is not None:
            return self._final
        subjects = self.describe(*self.inputs.snapshot())
        if self.complete:
            self._final = subjects
        return subjects

    def waits_for(self) -> list[object]:
        """What Pulumi makes it wait for, as far as that shows. Not all need be resources."""
        listed = self.opts.depends_on
        explicit = [] if listed is None else list(listed) if isinstance(listed, list | tuple) else [listed]
        others = [other for other in (self.opts.parent, self.opts.deleted_with) if other is not None]
        return [*self.inputs.resources, *self.provider.settings.resources, *explicit, *others]
