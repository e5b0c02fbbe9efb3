"""The lifecycle of resources that own entries of a shared object, and never the object.

Field ownership cannot split a string or a list, so a write reads the object, edits it, and patches
it on condition that it has not changed. An annotation for each entry holds its owner's marks.
"""

import hashlib
import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from kubeplatform.families import part_named
from kubeplatform.lifecycle import ownership
from kubeplatform.lifecycle.field_owners import Owners
from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.right_cluster import require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.writing import refusal
from kubeplatform.model.authored import MARK_PREFIX
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.errors import ApiError, Conflict, NotFound, PlatformError
from kubeplatform.model.part import Part
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, leaves, with_metadata

PART_MANAGER = f"{FIELD_MANAGER}-part"
HOST_PATIENCE = 10.0
"""Seconds for a shared object that is being installed to appear."""
_CONFLICT_PATIENCE = 120.0

# Writers in this process take turns, so that only other processes cause conflicts.
_turns: dict[tuple[str, str], threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True, kw_only=True)
class Share:
    """Entries of one shared object, as declared."""

    part_name: str
    host: Ref
    entries: Mapping[str, Any]
    secret: bool = False

    @property
    def part(self) -> Part:
        return part_named(self.part_name)


@dataclass(frozen=True, kw_only=True)
class Holding:
    """What state holds of a share. Its JSON is stored format: fields may be added, never renamed."""

    share: Share
    uid: str
    """The shared object's."""
    claim: str
    cluster: Mapping[str, str]
    secret_outputs: Mapping[str, Any] = field(default_factory=dict)
    observed: Mapping[str, Any] | None = None
    """The entries as the last refresh found them, if they had drifted."""

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        share = Share(**{**data["share"], "host": Ref(**data["share"]["host"])})
        return cls(**{**data, "share": share})

    def holds(self, host: Manifest, key: str) -> bool:
        """An entry whose mark was stripped is still held, but not in an object that was made anew."""
        claim = ownership.claim_on(_as_object(host, key))
        unclaimed = claim is None and host["metadata"]["uid"] == self.uid
        return key in self.share.entries and (claim == self.claim or unclaimed)


def foresee(session: Session, share: Share, claimant: Claimant, held: Holding | None = None) -> None:
    """Refuse now what the write would refuse, and say what an adoption changes. It only reads."""
    if host := _get(session, share.host, held):
        for key in _taken_over(host, share, claimant, held):
            change = "unchanged" if share.part.read(host, key) == share.entries[key] else "with a new value"
            session.say_once(f"{_title(key, share)} of {share.host} will be adopted, {change}.")


def write(
    session: Session, share: Share, claimant: Claimant, held: Holding | None = None, *, name: str = ""
) -> Holding:
    """One atomic patch: if this raises, nothing was written that a rerun would not recognise.

    `name` is the resource's. Pulumi replaces by creating again under the same name, and that
    writes each entry afresh. Under another name, an entry that is already right is left as it is.
    """
    part, claim = share.part, held.claim if held else ownership.new_claim()
    mark = json.dumps([claimant.stack, claimant.label, claim, name], separators=(",", ":"))
    outputs: dict[str, Any] = dict(held.secret_outputs if held else {})
    cluster = session.client.identity(share.host.namespace)

    def edit(host: Manifest) -> Manifest:
        _taken_over(host, share, claimant, held)
        host = _released(host, held, keep=share.entries) if held else host
        for key, value in share.entries.items():
            _, label, other_claim, other_name = _mark(host, key)
            is_replacement = (label, other_name) == (claimant.label, name) and other_claim != claim
            if is_replacement or part.read(host, key) != value:
                host = part.write(host, key, value)
            host = with_metadata(host, annotations={_annotation(key): mark})
            if part.secret_outputs:
                outputs.update(part.secret_outputs(host, key, session.client, outputs))
        return host

    deadline = time.monotonic() + HOST_PATIENCE
    while (host := _edit(session, share.host, held, edit)) is None:
        if time.monotonic() > deadline or session.cancelled.wait(0.25):
            raise PlatformError(f"{share.host} does not exist. {part.missing_host}")
    return Holding(
        share=share, uid=host["metadata"]["uid"], claim=claim, cluster=cluster, secret_outputs=outputs
    )


def refresh(session: Session, held: Holding) -> Holding | None:
    """None once the shared object is gone, or every entry has passed to someone else."""
    share, part = held.share, held.share.part
    host = _get(session, share.host, held)
    keys = [key for key in share.entries if host and held.holds(host, key)]
    if host is None or not keys:
        return None
    found = {key: value for key in keys if (value := part.read(host, key)) is not None}
    outputs = dict(held.secret_outputs)
    for key, value in share.entries.items():
        if found.get(key) != value:
            fate = f"was changed{_by_whom(part, host, key)}" if key in found else "is gone"
            session.say_once(f"{_title(key, share)} of {share.host} {fate}.")
        elif part.secret_outputs:
            outputs.update(part.secret_outputs(host, key, session.client, outputs))
    return replace(held, secret_outputs=outputs, observed=None if found == share.entries else found)


def delete(session: Session, held: Holding) -> None:
    _edit(session, held.share.host, held, lambda host: _released(host, held, keep={}))


def _get(session: Session, ref: Ref, held: Holding | None) -> Manifest | None:
    host = session.client.get(ref)
    if held and dig(host, "metadata", "uid") != held.uid:
        require_same_cluster(session.client, held.cluster, held.share.host, held.share.host.namespace)
    return host


def _edit(
    session: Session, ref: Ref, held: Holding | None, edit: Callable[[Manifest], Manifest]
) -> Manifest | None:
    """The object after the edit, or None if there is no such object."""
    with _turns[session.client.address, ref.key]:
        deadline = time.monotonic() + _CONFLICT_PATIENCE
        while host := _get(session, ref, held):
            patch = _merge_patch(host, edit(host))
            if not patch:
                return host
            guarded = with_metadata(patch, resourceVersion=host["metadata"]["resourceVersion"])
            try:
                return session.client.patch(ref, guarded, manager=PART_MANAGER)
            except ApiError as error:
                again = isinstance(error, Conflict | NotFound) and time.monotonic() < deadline
                if not again or session.cancelled.wait(random.uniform(0, 0.1)):
                    error.args = (refusal(ref, error),)
                    raise
    return None


def _taken_over(host: Manifest, share: Share, claimant: Claimant, held: Holding | None) -> list[str]:
    """The entries that come from outside this stack. Raises unless the program has agreed to take them."""
    keys = []
    for key in share.entries:
        entry = _as_object(host, key, _title(key, share))
        ours = (held and held.holds(host, key)) or ownership.in_stack(entry, claimant)
        if not ours and share.part.read(host, key) is not None:
            ownership.require_consent(entry, claimant)
            keys.append(key)
    return keys


def _released(host: Manifest, held: Holding, keep: Mapping[str, Any]) -> Manifest:
    """An entry that a renamed resource or another stack has claimed since is left to it."""
    for key in held.share.entries:
        if key not in keep and held.holds(host, key):
            host = held.share.part.write(host, key, None)
            host = with_metadata(host, annotations={_annotation(key): None})
    return host


def _annotation(key: str) -> str:
    return f"{MARK_PREFIX}part-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _mark(host: Manifest, key: str) -> tuple[str | None, ...]:
    """The stack, its label, the claim and the resource's name. All are None for an unmarked entry."""
    try:
        stack, label, claim, name = json.loads(dig(host, "metadata", "annotations", _annotation(key)))
    except (TypeError, ValueError):
        return (None,) * 4
    return stack, label, claim, name


def _title(key: str, share: Share) -> str:
    return "An entry" if share.secret else f'Entry "{key}"'


def _as_object(host: Manifest, key: str, title: str = "") -> Manifest:
    """The entry as an object with marks of its own, so that the one set of ownership rules serves."""
    metadata = {name: host["metadata"].get(name) for name in ("name", "namespace")}
    for section in ("labels", "annotations"):
        marks = (host["metadata"].get(section) or {}).items()
        metadata[section] = {name: value for name, value in marks if not name.startswith(MARK_PREFIX)}
    entry = {"kind": f"{title} of {host['kind']}", "metadata": metadata}
    stack, label, claim, _ = _mark(host, key)
    annotations = {ownership.STACK_ANNOTATION: stack, ownership.CLAIM_ANNOTATION: claim}
    return with_metadata(entry, labels={ownership.STACK_LABEL: label}, annotations=annotations)


def _by_whom(part: Part, host: Manifest, key: str) -> str:
    """The managers of whichever fields hold the entry."""
    managers: dict[str, None] = {}
    for path, _ in leaves(_merge_patch(host, part.write(host, key, None))):
        owners = Owners.of(host)
        for name in path:
            owners = owners.field(str(name))
        managers.update(dict.fromkeys(name for name in owners.managers if name != PART_MANAGER))
    return f" by {', '.join(managers)}" if managers else ""


def _merge_patch(old: Manifest, new: Manifest) -> Manifest:
    patch: Manifest = {}
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(after, dict) and isinstance(before, dict | None):
            if inner := _merge_patch(before or {}, after):
                patch[key] = inner
        elif before != after:
            patch[key] = after
    return patch
