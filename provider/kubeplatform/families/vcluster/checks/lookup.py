"""Finds other objects of the platform, in whichever of its two groups they are declared."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from kubeplatform.families.vcluster.names import MANAGEMENT, STORAGE
from kubeplatform.families.vcluster.placement import project_of
from kubeplatform.families.vcluster.walk import contains
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig


def name_of(manifest: Manifest) -> str:
    name: str | None = dig(manifest, "metadata", "name")
    if name is None:
        raise NotKnownYet  # It has a finding of its own.
    return name


def declared(inventory: Inventory, kind: str) -> Iterator[Subject]:
    for api_version in (MANAGEMENT, STORAGE):
        yield from inventory.declared(api_version, kind)


def find_declared(inventory: Inventory, kind: str, name: str) -> Subject | None:
    return inventory.find_declared(MANAGEMENT, kind, name) or inventory.find_declared(STORAGE, kind, name)


def find_spec(inventory: Inventory, kind: str, name: str) -> Manifest | None:
    """The spec of a cluster-scoped object as it will be after this run, or None if there is none."""
    subject = find_declared(inventory, kind, name)
    manifest = subject.manifest if subject else _find_live(inventory, kind, name)
    return None if manifest is None else manifest.get("spec") or {}


def _find_live(inventory: Inventory, kind: str, name: str) -> Manifest | None:
    try:
        return inventory.find_live(MANAGEMENT, kind, name)
    except NotKnownYet as unlisted:
        if inventory.memo(("vcluster lists", kind), lambda: _offers_list(inventory, kind)):
            raise
        reason = str(unlisted)

    def get() -> Manifest | None:
        try:
            return inventory.cluster.get(Ref(MANAGEMENT, kind, name))
        except PlatformError as error:
            raise NotKnownYet(reason) from error

    return inventory.memo(("vcluster get", kind, name), get)


def _offers_list(inventory: Inventory, kind: str) -> bool:
    try:
        return "list" in inventory.cluster.resource(MANAGEMENT, kind).verbs
    except PlatformError:
        return True


def listed(inventory: Inventory, kind: str) -> Sequence[Manifest]:
    """The live objects of a kind, for what can do without them."""
    try:
        return inventory.live(MANAGEMENT, kind)
    except NotKnownYet:
        return ()


def project_spec(subject: Subject, inventory: Inventory) -> Manifest | None:
    project = project_of(subject)
    return find_spec(inventory, "Project", project) if project else None


def live_spec(subject: Subject, inventory: Inventory) -> Manifest | None:
    """The declared object's spec as it is now. None if it is new, or if that cannot be told."""
    kind = subject.manifest["kind"]

    def index() -> dict[tuple[str, str | None], Manifest]:
        return {
            (live["metadata"]["name"], project_of(Subject(live))): live.get("spec") or {}
            for live in inventory.live(MANAGEMENT, kind)
        }

    try:
        key = name_of(subject.manifest), project_of(subject)
        return inventory.memo(("vcluster specs", kind), index).get(key)
    except NotKnownYet:
        return None


def is_news(subject: Subject, inventory: Inventory, *fields: str) -> bool:
    """Whether the object is new or one of these fields changes, so that a note is worth reading."""
    live = live_spec(subject, inventory)
    try:
        return live is None or not all(
            contains(live.get(field), dig(subject.manifest, "spec", field)) for field in fields
        )
    except NotKnownYet:
        return True


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    return "".join(f" (did you mean {match}?)" for match in get_close_matches(word, list(candidates), n=1))
