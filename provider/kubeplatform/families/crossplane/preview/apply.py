"""What a server-side apply would make of a live object, worked out without the right to patch it.

A dry run needs that right. The object's managed fields say instead which fields the applier
would drop and how each list is keyed. They say nothing of what is inside a value that is owned
whole, where a field that the applier has dropped looks like one that the server defaulted: there
the body that was applied before decides.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.values import UNKNOWN, Manifest, dig

_QUANTITY_FIELDS = frozenset(
    ("requests", "limits", "hard", "capacity", "sizeLimit", "overhead", "max", "min")
)


@dataclass(frozen=True)
class _Owners:
    """The managed fields at one place in an object."""

    ours: Manifest | None
    others: Sequence[Manifest]
    whole: bool = False
    quantities: bool = False

    def at(self, entry: str) -> "_Owners":
        ours = None if self.ours is None else self.ours.get(entry)
        others = [fields[entry] for fields in self.others if entry in fields]
        whole = self.whole or (ours == {} and not any(others))
        return _Owners(ours, others, whole, self.quantities or entry.removeprefix("f:") in _QUANTITY_FIELDS)

    def list_entries(self) -> list[str]:
        every = (entry for fields in (self.ours or {}, *self.others) for entry in fields)
        return list(dict.fromkeys(entry for entry in every if entry.startswith(("k:", "v:"))))


def after_apply(live: Manifest, desired: Manifest, manager: str, previous: Manifest | None) -> Manifest:
    """`live` once `manager` has applied `desired` in place of `previous`. Status is left as it is."""
    entries = [each for each in dig(live, "metadata", "managedFields") or () if not each.get("subresource")]
    ours = next((each.get("fieldsV1") for each in entries if each.get("manager") == manager), None)
    others = [each.get("fieldsV1") or {} for each in entries if each.get("manager") != manager]
    body = {key: value for key, value in desired.items() if key != "status"}
    result: Manifest = _merge(live, body, previous, _Owners(ours, others))
    return {**result, "status": live["status"]} if "status" in live else result


def _merge(live: Any, desired: Any, previous: Any, owners: _Owners) -> Any:
    if isinstance(live, dict) and isinstance(desired, dict):
        return _merge_mapping(live, desired, previous, owners)
    if isinstance(live, list) and isinstance(desired, list):
        merge = _merge_keyed if owners.list_entries() else _merge_whole
        return merge(live, desired, previous if isinstance(previous, list) else [], owners)
    # The server respells quantities: 0.5 comes back as 500m.
    amount = parse_quantity(desired) if owners.quantities else None
    return live if amount is not None and amount == parse_quantity(live) else desired


def _merge_mapping(live: Manifest, desired: Manifest, previous: Any, owners: _Owners) -> Manifest:
    result: Manifest = {}
    for key in {**live, **desired}:
        inner, wanted, before = owners.at(f"f:{key}"), desired.get(key), dig(previous, key)
        if wanted is None and key in live and live[key] is None:
            result[key] = None
        elif wanted is None:
            if (kept := _without_ours(live.get(key), before, inner)) is not None:
                result[key] = kept
        elif key in live:
            result[key] = _merge(live[key], wanted, before, inner)
        # Built-in kinds do not store an empty value, though they record its owner.
        elif not (_is_empty(wanted) and (inner.ours is not None or (owners.whole and before == wanted))):
            result[key] = wanted
    return result


def _without_ours(live: Any, previous: Any, owners: _Owners) -> Any:
    """What is left of a value that the applier no longer gives: None, if nothing."""
    if owners.ours is None:
        return None if owners.whole and previous is not None else live
    if not owners.others:
        return None
    if isinstance(live, dict | list):
        return _merge(live, type(live)(), previous, owners)
    return live


def _merge_keyed(live: list[Any], desired: list[Any], previous: list[Any], owners: _Owners) -> list[Any]:
    keys = {entry: json.loads(entry[2:]) for entry in owners.list_entries()}
    result, unmatched = [], list(desired)
    for item in live:
        entry = next((entry for entry, key in keys.items() if _covers(item, key)), "")
        inner = owners.at(entry)
        wanted, before = (_with_key(items, keys.get(entry, item)) for items in (unmatched, previous))
        if wanted is not None:
            unmatched.remove(wanted)
            result.append(_merge(item, wanted, before, inner))
        elif inner.ours is None or inner.others:
            result.append(item)
    return result + unmatched


def _with_key(items: list[Any], key: Any) -> Any:
    def has_key(item: Any) -> bool:
        if not (isinstance(item, dict) and isinstance(key, dict)):
            return bool(item == key)
        # Part of a key may be left to its default, as a port's protocol is.
        given = key.keys() & item.keys()
        return bool(given) and all(item[field] == key[field] for field in given)

    return next(filter(has_key, items), None)


def _merge_whole(live: list[Any], desired: list[Any], previous: list[Any], owners: _Owners) -> list[Any]:
    inside = _Owners(None, (), whole=True, quantities=owners.quantities)
    result = []
    for position, wanted in enumerate(desired):
        # An item keeps its defaults if it has stayed where it was, or has only moved.
        places = (position, *range(len(live))) if position < len(live) else range(len(live))
        at = next((index for index in places if _covers(live[index], wanted)), None)
        if at is None and len(live) == len(desired):
            at = position
        result.append(wanted if at is None else _merge(live[at], wanted, dig(previous, at), inside))
    return result


def _covers(value: Any, part: Any) -> bool:
    if isinstance(value, dict) and isinstance(part, dict):
        return all(_covers(value.get(key), inner) for key, inner in part.items())
    if isinstance(value, list) and isinstance(part, list):
        return len(value) == len(part) and all(map(_covers, value, part))
    return part is not UNKNOWN and bool(value == part)


def _is_empty(value: Any) -> bool:
    return value is not UNKNOWN and not value
