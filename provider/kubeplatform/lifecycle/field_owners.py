"""Reads `metadata.managedFields` alongside the object that it describes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.values import Manifest, dig


@dataclass(frozen=True, slots=True)
class Owners:
    """Who owns one place in an object, and what they own inside it."""

    nodes: tuple[tuple[str, Mapping[str, Any]], ...]
    atomic: bool = False
    """Whether the place is inside a value that is owned, and so replaced, as a whole."""

    @classmethod
    def of(cls, live: Manifest) -> Self:
        entries = dig(live, "metadata", "managedFields") or ()
        return cls(tuple((entry.get("manager", ""), entry.get("fieldsV1") or {}) for entry in entries))

    @property
    def managers(self) -> list[str]:
        return list(dict.fromkeys(manager for manager, _ in self.nodes))

    def field(self, name: str) -> "Owners":
        return self._inside(f"f:{name}")

    def item(self, value: Any) -> "Owners":
        for key in self._keys():
            wanted = json.loads(key[2:])
            if value == wanted if key.startswith("v:") else _has(value, wanted):
                return self._inside(key)
        return Owners(self.nodes, atomic=True)

    def merge_keys(self) -> list[str] | None:
        """For a list: the fields that identify an item, [] for a set, None if it is one value."""
        keys = self._keys()
        if not keys:
            return None
        return list(json.loads(keys[0][2:])) if keys[0].startswith("k:") else []

    def _keys(self) -> list[str]:
        return [key for _, node in self.nodes for key in node if key.startswith(("k:", "v:"))]

    def _inside(self, key: str) -> "Owners":
        if self.atomic:
            return self
        named = tuple((manager, node[key]) for manager, node in self.nodes if key in node)
        whole = tuple((manager, node) for manager, node in self.nodes if not node)
        return Owners(named) if named or not whole else Owners(whole, atomic=True)


def with_sole_ownership(entries: list[Manifest]) -> list[Manifest]:
    """`managedFields` in which no other manager shares a field that our apply holds."""
    ours = next(
        (e for e in entries if (e.get("manager"), e.get("operation")) == (FIELD_MANAGER, "Apply")), {}
    )
    result = []
    for entry in entries:
        if entry is ours or entry.get("subresource") or not entry.get("fieldsV1"):
            result.append(entry)
        elif rest := _without(entry["fieldsV1"], ours.get("fieldsV1") or {}):
            result.append({**entry, "fieldsV1": rest})
    return result


def _without(theirs: Manifest, ours: Manifest) -> Manifest:
    """Their hold on a map itself, the key ".", goes too: it would leave an empty map behind."""
    rest = {}
    for key, inside in theirs.items():
        if key == ".":
            continue
        if key not in ours:
            rest[key] = inside
        elif left := _without(inside, ours[key]):
            rest[key] = left
    return rest


def _has(item: Any, key: Mapping[str, Any]) -> bool:
    return isinstance(item, dict) and all(item.get(name) == value for name, value in key.items())
