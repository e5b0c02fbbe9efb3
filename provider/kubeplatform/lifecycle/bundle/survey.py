"""What the cluster says of a bundle's objects, read with few requests."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from kubeplatform.families import honours_dry_run
from kubeplatform.kube import Client
from kubeplatform.lifecycle.bundle.state import State
from kubeplatform.lifecycle.ownership import claim_on, is_held
from kubeplatform.lifecycle.records import Record
from kubeplatform.lifecycle.right_cluster import WrongCluster, require_same_cluster
from kubeplatform.model.errors import Denied, KindNotServed
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

REQUESTS_AT_ONCE = 8
_WORTH_A_LIST = 4
_WORTH_ALL_NAMESPACES = 10

_T = TypeVar("_T")
_R = TypeVar("_R")


def in_parallel(work: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """The first failure is raised, and what has not begun by then is dropped."""
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(work, items))


class Survey:
    """The live objects at some addresses."""

    def __init__(self, client: Client, refs: Iterable[Ref], recorded: Container[str]) -> None:
        """`recorded` has the keys of those that are known to have existed."""
        self.live: dict[str, Manifest] = {}
        self.unserved: set[tuple[str, str]] = set()
        """API versions and kinds that the cluster lacks."""
        self._client = client
        self._recorded = recorded
        by_kind: dict[tuple[str, str], list[Ref]] = defaultdict(list)
        for ref in refs:
            by_kind[ref.api_version, ref.kind].append(ref)
        unlisted = [ref for left in in_parallel(self._list_kind, by_kind.values()) for ref in left]
        for ref, found in zip(unlisted, in_parallel(client.get, unlisted), strict=True):
            if found:
                self.live[ref.key] = found

    def _list_kind(self, refs: Sequence[Ref]) -> Sequence[Ref]:
        """Returns those that still need a get."""
        api_version, kind = refs[0].api_version, refs[0].kind
        try:
            resource = self._client.resource(api_version, kind)
        except KindNotServed:
            self.unserved.add((api_version, kind))
            # They may live on at another version, which only a get looks for.
            return [ref for ref in refs if ref.key in self._recorded]
        if "list" not in resource.verbs:
            return refs
        by_namespace: dict[str, list[Ref]] = defaultdict(list)
        for ref in refs:
            by_namespace[ref.namespace].append(ref)
        if len(by_namespace) >= _WORTH_ALL_NAMESPACES and (left := self._list(refs, "")) is not None:
            return left
        unlisted: list[Ref] = []
        for namespace, some in by_namespace.items():
            left = self._list(some, namespace) if len(some) >= _WORTH_A_LIST else None
            unlisted += some if left is None else left
        return unlisted

    def _list(self, refs: Sequence[Ref], namespace: str) -> Sequence[Ref] | None:
        try:
            items = self._client.list(refs[0].api_version, refs[0].kind, namespace)
        except Denied:
            return None
        wanted = {ref.key for ref in refs}
        self.live.update((key, item) for item in items if (key := Ref.of(item).key) in wanted)
        # An API that is not the standard machinery may leave things out of a list.
        return () if honours_dry_run(refs[0].group) else [ref for ref in refs if ref.key not in self.live]


def settled(record: Record | None, live: Manifest | None) -> Record | None:
    """Settles the record of a write whose reply never came: the object shows whether it was made."""
    if record is None or record.uid:
        return record
    return replace(record, uid=live["metadata"]["uid"]) if live and claim_on(live) == record.claim else None


def holds(record: Record | None, live: Manifest | None) -> bool:
    return bool(record and live and is_held(live, record.uid, record.claim))


def in_this_cluster(client: Client, state: State) -> State:
    """Raises unless the connection leads to the bundle's cluster. Renews marks that are out of date."""
    witness = state.witness
    if witness is None:
        return state
    try:
        require_same_cluster(client, witness.cluster, witness.ref, witness.namespace, doubt_passes=True)
    except WrongCluster:
        # A cluster's weaker marks can change, as when its authority is rotated. A UID cannot.
        if dig(client.get(witness.ref), "metadata", "uid") != witness.uid:
            raise
        records = {
            key: replace(record, cluster=client.identity(record.namespace))
            for key, record in state.records.items()
        }
        return replace(state, records=records)
    return state
