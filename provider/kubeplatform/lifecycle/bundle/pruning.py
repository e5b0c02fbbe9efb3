"""What must outlive its bundle: orphans, and whatever a Namespace or a CRD would take with it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from kubeplatform.kube import Client
from kubeplatform.lifecycle.bundle.placement import CRD, definitions, type_of
from kubeplatform.lifecycle.bundle.survey import holds, settled
from kubeplatform.lifecycle.records import Record
from kubeplatform.lifecycle.right_cluster import is_outage
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, with_metadata
from kubeplatform.rules.annotations import DELETE_STRATEGY
from kubeplatform.rules.matchers import annotations_of

_NAMESPACE = ("", "Namespace")
_SYSTEM_NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease")


def is_orphaned(manifest: Manifest) -> bool:
    """Whether an object is left in the cluster when it leaves the bundle."""
    if type_of(manifest) == _NAMESPACE and manifest["metadata"]["name"] in _SYSTEM_NAMESPACES:
        return True
    return annotations_of(manifest).get(DELETE_STRATEGY) == "orphan"


def takes_with_it(manifest: Manifest) -> str:
    """What else the cluster deletes with this object, whoever made it."""
    return {_NAMESPACE: "everything in it", CRD: "every object of its kind"}.get(type_of(manifest), "")


def with_delete_strategy(record: Record, declared: Manifest) -> Record:
    """An object that is never updated would otherwise not learn that it is to be orphaned."""
    if not is_orphaned(declared):
        return record
    manifest = with_metadata(record.desired.manifest, annotations={DELETE_STRATEGY: "orphan"})
    return replace(record, desired=replace(record.desired, manifest=manifest))


def refuse_cascades(client: Client, leaving: Collection[Record], staying: Iterable[str]) -> None:
    """Deleting a namespace or a CRD would take objects with it that are to stay, given by their keys."""
    orphans = [record.ref.key for record in leaving if is_orphaned(record.desired.manifest)]
    by_namespace, by_type = {}, {}
    for key in filter(None, (*staying, *orphans)):
        group, kind, namespace, name = key.split("/", 3)
        by_namespace[namespace] = by_type[group, kind] = Ref("", kind, name, namespace)

    def victims(manifest: Manifest) -> Iterator[Ref | None]:
        if type_of(manifest) == _NAMESPACE:
            yield by_namespace.get(manifest["metadata"]["name"])
        elif type_of(manifest) == CRD:
            yield from map(by_type.get, definitions([manifest]))

    for record in leaving:
        victim = next(filter(None, victims(record.desired.manifest)), None)
        if victim and _would_be_deleted(client, record):
            raise PlatformError(
                f"{record.ref} is due for deletion, and deleting it would delete {victim}, which is to stay. "
                f"Keep it in the bundle, or first deploy it with the annotation {DELETE_STRATEGY}: orphan."
            )


def _would_be_deleted(client: Client, record: Record) -> bool:
    """Not if another resource has taken it, as the bundle's successor does after a rename."""
    if is_orphaned(record.desired.manifest):
        return False
    try:
        live = client.get(record.ref)
    except PlatformError as error:
        if is_outage(error):
            return True
        raise
    return live is not None and holds(settled(record, live), live) and not is_orphaned(live)
