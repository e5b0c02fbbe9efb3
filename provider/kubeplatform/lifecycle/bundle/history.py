"""Which versions of a bundle's versioned objects exist."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kubeplatform.lifecycle.ownership import claim_on
from kubeplatform.lifecycle.records import Desired, Record
from kubeplatform.lifecycle.right_cluster import is_outage
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.errors import KindNotServed, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest
from kubeplatform.rules.annotations import CHANGE_GROUP, CHANGE_RULE, DELETE_STRATEGY, VERSIONED
from kubeplatform.rules.matchers import annotations_of
from kubeplatform.rules.versions import split_version


def as_declared(manifest: Manifest) -> Ref:
    """The address of an object, without the version in its name."""
    ref = Ref.of(manifest)
    return split_version(ref)[0] if VERSIONED in annotations_of(manifest) else ref


class History:
    """State knows them. For a new object the cluster is asked, lest a takeover edit a version in use."""

    def __init__(
        self,
        session: Session,
        declared: Sequence[Manifest],
        records: Mapping[str, Record],
        is_recorded: Callable[[Manifest], bool],
    ) -> None:
        self._session = session
        self._is_recorded = is_recorded
        recorded = [record.desired.manifest for record in records.values()]
        self.versions = [Ref.of(one) for one in recorded if VERSIONED in annotations_of(one)]
        known = {base.key for base, number in map(split_version, self.versions) if number}
        new = {
            ref
            for one in declared
            if VERSIONED in annotations_of(one) and (ref := Ref.of(one)).key not in known
        }
        self._found = {
            Ref.of(live): live
            for collection in {replace(ref, name="") for ref in new}
            for live in self._list(collection)
            if as_declared(live) in new and Ref.of(live) not in new
        }
        self.versions += self._found

    def is_unchanged(self, manifest: Manifest) -> bool:
        live = self._found.get(Ref.of(manifest))
        if live is None:
            return self._is_recorded(manifest)
        drift = self._session.target(Desired(manifest=manifest)).drift(live, {})
        return not (drift.changed or drift.added)

    def inheritable(self, versions: Iterable[Ref]) -> Iterator[Manifest]:
        """Those that another bundle wrote, cut down to what deleting them needs: the rest may be secret."""
        needed = (VERSIONED, DELETE_STRATEGY, CHANGE_GROUP, CHANGE_RULE)
        for ref in versions:
            if (live := self._found.get(ref)) and claim_on(live):
                notes = {key: value for key, value in annotations_of(live).items() if key.startswith(needed)}
                metadata = {"name": ref.name, "namespace": ref.namespace, "annotations": notes}
                yield {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": metadata}

    def _list(self, collection: Ref) -> Sequence[Manifest]:
        try:
            return self._session.client.list(collection.api_version, collection.kind, collection.namespace)
        except PlatformError as error:
            # Numbering then starts at 1, and the write still refuses a version that is someone else's.
            if isinstance(error, KindNotServed) or is_outage(error):
                return ()
            raise
