"""Compares a live object with what was declared, and tells others' edits from the server's habits."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kubeplatform.lifecycle.field_owners import Owners
from kubeplatform.model.authored import content
from kubeplatform.model.changes import ABSENT, field_changes
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.values import Manifest, Path, dig, format_path

# `1.10` and `1.1` are one quantity but two versions, so only these places are read as quantities.
_QUANTITY_HOMES = frozenset(
    {
        "capacity",
        "desiredCapacity",
        "divisor",
        "hard",
        "limits",
        "overhead",
        "requests",
        "resources",
        "sizeLimit",
    }
)


@dataclass(frozen=True, slots=True)
class Edit:
    """One difference. `path` leads into the live object, and `value` is ABSENT if the field is gone."""

    path: Path
    value: Any
    managers: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        text = "" if self.value is ABSENT else json.dumps(self.value, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    def told(self, verb: str) -> str:
        """Names the field and who wrote it, never its value."""
        by = f" by {', '.join(self.managers)}" if self.managers else ""
        return f"{format_path(self.path)} was {'removed' if self.value is ABSENT else verb}{by}"


@dataclass
class Comparison:
    """Give it the judgements, then call `run`."""

    ignored: Callable[[Path], bool]
    """Whether a rule leaves a path to others."""
    zero_matters: Callable[[Path], bool]
    """Whether an empty or zero value at a path differs from none."""
    filled: Mapping[str, str] = field(default_factory=dict)
    show_added: bool = False
    changed: list[Edit] = field(default_factory=list)
    """What applying the declaration again would put right."""
    added: list[Edit] = field(default_factory=list)
    """What others own beside the declared fields. Applying leaves it."""
    excused: list[Edit] = field(default_factory=list)
    """Differences that `filled` accounts for."""
    _tracked: bool = False

    def run(self, expected: Manifest, live: Manifest) -> Manifest:
        """`expected` with each edit made to it. Of metadata, only what is declared is compared."""
        owners = Owners.of(live)
        self._tracked = bool(owners.nodes)
        metadata = dict(expected["metadata"])
        for key in metadata.keys() & {"labels", "annotations", "finalizers"}:
            found = live["metadata"].get(key) or type(metadata[key])()
            metadata[key] = self._value(
                metadata[key], found, ("metadata", key), owners.field("metadata").field(key)
            )
        seen = self._map(content(expected), content(live), (), owners)
        return {"apiVersion": expected["apiVersion"], "kind": expected["kind"], "metadata": metadata, **seen}

    def _value(self, wanted: Any, found: Any, path: Path, owners: Owners) -> Any:
        if isinstance(wanted, dict) and isinstance(found, dict):
            return self._map(wanted, found, path, owners)
        if isinstance(wanted, list) and isinstance(found, list):
            if (keys := owners.merge_keys()) is not None or path[0] == "metadata":
                return self._merged_list(wanted, found, keys or [], path, owners)
            if len(wanted) == len(found):
                pairs = enumerate(zip(wanted, found, strict=True))
                return [
                    self._value(ours, theirs, (*path, at), owners.item(theirs))
                    for at, (ours, theirs) in pairs
                ]
        elif found is ABSENT or found is None:
            if wanted is None or self._is_zero(wanted, path):
                return wanted
            found = ABSENT
        elif (
            not any(field_changes(wanted, found))
            or _same_quantity(wanted, found, path)
            or (wanted is None and not owners.nodes)
        ):
            return wanted
        return found if self._note(self.changed, path, found, owners) else wanted

    def _map(self, wanted: Manifest, found: Manifest, path: Path, owners: Owners) -> Manifest:
        seen = {
            key: self._value(value, found.get(key, ABSENT), (*path, key), owners.field(key))
            for key, value in wanted.items()
        }
        for key, value in found.items():
            if key not in wanted:
                seen[key] = self._extra(value, (*path, key), owners.field(key))
        return {key: value for key, value in seen.items() if value is not ABSENT}

    def _merged_list(
        self, wanted: list[Any], found: list[Any], keys: list[str], path: Path, owners: Owners
    ) -> Any:
        """Items are paired by their keys, since others may add theirs anywhere in the list."""
        unpaired, seen = dict(enumerate(found)), []
        for position, ours in enumerate(wanted):
            at = next((at for at, theirs in unpaired.items() if _same_item(ours, theirs, keys)), None)
            if at is None:
                seen.append(self._value(ours, ABSENT, (*path, position), Owners(())))
            else:
                seen.append(self._value(ours, found[at], (*path, at), owners.item(unpaired.pop(at))))
        seen.extend(self._extra(theirs, (*path, at), owners.item(theirs)) for at, theirs in unpaired.items())
        return [item for item in seen if item is not ABSENT]

    def _extra(self, found: Any, path: Path, owners: Owners) -> Any:
        """A value that was not declared: itself if the diff should show it, else ABSENT."""
        if found is None or path[0] == "metadata" or self._is_zero(found, path):
            return ABSENT
        # No manager owns a server default. In a free map there are none: that key came as `stringData`.
        if self._tracked and not owners.nodes and not self.zero_matters(path):
            return ABSENT
        if owners.managers == [FIELD_MANAGER] or (
            owners.atomic and any(isinstance(part, int) for part in path)
        ):
            return found if self._note(self.changed, path, found, owners) else ABSENT
        return found if self._note(self.added, path, found, owners) and self.show_added else ABSENT

    def _note(self, edits: list[Edit], path: Path, found: Any, owners: Owners) -> bool:
        if self.ignored(path):
            return False
        edit = Edit(path, found, () if found is ABSENT else tuple(owners.managers))
        excused = self.filled.get(format_path(path)) == edit.digest
        (self.excused if excused else edits).append(edit)
        return not excused

    def _is_zero(self, value: Any, path: Path) -> bool:
        """Whether a Go program that rewrites the object would drop this, or invent it."""
        if isinstance(value, dict):
            empty = all(item is None or self._is_zero(item, (*path, key)) for key, item in value.items())
        else:
            empty = not value
        return empty and not self.zero_matters(path)


def _same_item(ours: Any, theirs: Any, keys: list[str]) -> bool:
    if not keys or not isinstance(ours, dict):
        return bool(ours == theirs)
    # A key that was not declared, such as a port's protocol, has been given its default.
    return all(ours[key] == dig(theirs, key) for key in keys if key in ours)


def _same_quantity(wanted: Any, found: Any, path: Path) -> bool:
    amount = parse_quantity(wanted)
    return amount is not None and amount == parse_quantity(found) and not _QUANTITY_HOMES.isdisjoint(path)
