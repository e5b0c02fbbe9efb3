"""Turns a tree of inputs into plain data, with a view of it at any moment on the way.

`Output.all` would make the whole tree unknown, or secret, if one value were. Here each value keeps
its own state, so that its known siblings can be checked and shown.
"""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable, Generator, Mapping
from enum import Enum
from inspect import isawaitable
from typing import Any, ClassVar

import pulumi
from pulumi import _types
from pulumi.output import Unknown

from kubeplatform.model.values import UNKNOWN, Path, format_path

DEEPEST = 100


class Later:
    """An awaitable that starts only when awaited: no warning if a failed run never gets that far."""

    def __init__(self, start: Callable[[], Awaitable[Any]]) -> None:
        self._start = start

    def __await__(self) -> Generator[Any, None, Any]:
        return self._start().__await__()


class _Slot:
    """Stands where an Output stood."""

    def __init__(self) -> None:
        self.value: Any = UNKNOWN
        self.secret = False
        self.filled: asyncio.Future[None]


class Resolution:
    """Takes a copy of `inputs` at once, so the program may go on to change its own."""

    progress: ClassVar[int] = 0
    """Rises each time that any value of any resolution arrives."""

    def __init__(self, inputs: Any) -> None:
        self.resources: set[pulumi.Resource] = set()
        """Those whose outputs have arrived so far."""
        self.faults: list[str] = []
        """Values that no manifest can hold. They read as unknown."""
        self._open: set[asyncio.Future[None]] = set()
        self._root = self._plant(inputs, ())

    @property
    def complete(self) -> bool:
        return not self._open

    async def completion(self) -> None:
        while self._open:
            await asyncio.gather(*self._open)

    def snapshot(self) -> tuple[Any, list[Path]]:
        """The data, UNKNOWN wherever it has not arrived or never will, and the paths of its secrets."""
        secrets: list[Path] = []
        return _plain(self._root, (), secrets), secrets

    async def at(self, *path: str) -> tuple[Any, bool]:
        """One value and whether it is secret, as soon as it arrives, whatever the others wait for."""
        node, secret = self._root, False
        for part in (*path, None):
            while isinstance(node, _Slot):
                await node.filled
                node, secret = node.value, secret or node.secret
            if part is not None and node is not UNKNOWN:
                node = node.get(part) if isinstance(node, dict) else None
        return _plain(node, (), []), secret

    def _plant(self, value: Any, path: Path) -> Any:
        if value is None or type(value) in (str, int, bool):
            return value
        if len(path) > DEEPEST:
            return self._refuse(path[:3], f"it is nested more than {DEEPEST} deep, or holds itself")
        if isinstance(value, pulumi.Output) or isawaitable(value):
            slot = _Slot()
            slot.filled = asyncio.ensure_future(self._fill(slot, value, path))
            self._open.add(slot.filled)
            return slot
        if _types.is_input_type(type(value)):
            value = _types.input_type_to_dict(value)
        if isinstance(value, Mapping):
            return {self._key(key, path): self._plant(item, (*path, str(key))) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._plant(item, (*path, index)) for index, item in enumerate(value)]
        return self._scalar(value, path)

    def _scalar(self, value: Any, path: Path) -> Any:
        if isinstance(value, Enum):
            return self._plant(value.value, path)
        if isinstance(value, Unknown) or value is UNKNOWN:
            return UNKNOWN
        if isinstance(value, float) and math.isfinite(value):
            # Every number in another resource's outputs is a float.
            return int(value) if value.is_integer() else value
        if isinstance(value, str | os.PathLike):
            return str(value)
        if isinstance(value, int):
            return int(value)
        advice = ", such as its `name`" if isinstance(value, pulumi.Resource) else ""
        return self._refuse(path, f"this {type(value).__name__} is not JSON. Give plain data{advice}")

    def _key(self, key: object, path: Path) -> str:
        if isinstance(key, Enum):
            key = key.value
        if isinstance(key, bool) or not isinstance(key, str | int):
            self._refuse(path, f"a key is of type {type(key).__name__}. Make it a plain string")
            return type(key).__name__
        return str(key)

    def _refuse(self, path: Path, reason: str) -> Any:
        # Data that holds itself twice over would otherwise branch without end.
        if len(self.faults) > DEEPEST:
            raise pulumi.RunError(self.faults[0])
        self.faults.append(f"{format_path(path[1:] or path)}: {reason}.")
        return UNKNOWN

    async def _fill(self, slot: _Slot, source: pulumi.Output[Any] | Awaitable[Any], path: Path) -> None:
        if isinstance(source, pulumi.Output):
            value = await source.future(with_unknowns=True)
            slot.secret = await source.is_secret()
            self.resources |= await source.resources()
            if not await source.is_known() and not isinstance(value, dict | list):
                value = UNKNOWN
        else:
            value = await source
        slot.value = self._plant(value, path)
        self._open.discard(slot.filled)
        Resolution.progress += 1


def _plain(node: Any, path: Path, secrets: list[Path]) -> Any:
    while isinstance(node, _Slot):
        if node.secret:
            secrets.append(path)
        node = node.value
    if isinstance(node, dict):
        return {key: _plain(item, (*path, key), secrets) for key, item in node.items()}
    if isinstance(node, list):
        return [_plain(item, (*path, index), secrets) for index, item in enumerate(node)]
    return node


def output_of(resource: pulumi.Resource, result: Awaitable[tuple[Any, bool]]) -> pulumi.Output[Any]:
    """An output of `resource`, from a value that may be UNKNOWN and whether it is secret."""
    arrived = asyncio.ensure_future(result)

    async def value() -> Any:
        found, _ = await arrived
        return None if found is UNKNOWN else found

    async def known() -> bool:
        return (await arrived)[0] is not UNKNOWN

    async def secret() -> bool:
        return (await arrived)[1]

    return pulumi.Output({resource}, Later(value), Later(known), Later(secret))
