"""What a check can see besides its own object: the other declarations, then the live cluster."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import KindNotServed, PlatformError, Unreachable
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref, group_of
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, dig

_T = TypeVar("_T")


def _offline() -> Cluster:
    raise NotKnownYet("anything that needs the live cluster")


def _remembered(store: dict[Hashable, Any], key: Hashable, build: Callable[[], _T]) -> _T:
    if key not in store:
        try:
            store[key] = build()
        except NotKnownYet as unanswered:
            store[key] = unanswered
    result: _T = store[key]
    if isinstance(result, NotKnownYet):
        raise NotKnownYet(str(result))
    return result


class Inventory:
    """Every lookup is indexed or cached, so a check may make them for each of thousands of objects.

    A lookup that cannot be answered raises `NotKnownYet`. A check may let that pass, and is then
    reported as not run; or it catches it, calls `skip`, and goes on with what it has.
    """

    def __init__(
        self,
        subjects: Iterable[Subject] = (),
        connect: Callable[[], Cluster] = _offline,
        now: datetime | None = None,
    ) -> None:
        self.now = now or datetime.now(UTC)
        self.unreachable = False
        self._connect = connect
        self._fetched: dict[Hashable, Any] = {}
        self.declare(subjects)

    def declare(self, subjects: Iterable[Subject]) -> None:
        """Set the declarations. Lists already fetched from the cluster are kept."""
        self.skipped: dict[str, None] = {}
        self._memos: dict[Hashable, Any] = {}
        self._declared: dict[tuple[str, str], list[Subject]] = defaultdict(list)
        for subject in subjects:
            api_version, kind = subject.manifest.get("apiVersion"), subject.manifest.get("kind")
            if isinstance(api_version, str) and isinstance(kind, str):
                self._declared[group_of(api_version), kind].append(subject)

    def skip(self, reason: NotKnownYet | str) -> None:
        """Have the run say, once, that something went unchecked."""
        self.skipped[str(reason)] = None

    def memo(self, key: Hashable, build: Callable[[], _T]) -> _T:
        """Build an index once for the whole run. A `NotKnownYet` is remembered too."""
        return _remembered(self._memos, key, build)

    @property
    def cluster(self) -> Cluster:
        """For reads that the methods below do not cover. A check never writes."""
        return _remembered(self._fetched, "cluster", self._connect)

    def declared(self, api_version: str, kind: str) -> Sequence[Subject]:
        """The declared objects of a kind, at any version of its group."""
        return self._declared.get((group_of(api_version), kind), ())

    def live(
        self, api_version: str, kind: str, namespace: str = "", labels: Mapping[str, str] | None = None
    ) -> Sequence[Manifest]:
        """The live objects of a kind: none, if the cluster does not serve it."""

        def fetch() -> Sequence[Manifest]:
            try:
                return self.cluster.list(api_version, kind, namespace, labels=labels)
            except KindNotServed:
                return ()
            except Unreachable as error:
                self.unreachable = True
                raise NotKnownYet(f"anything that needs the live cluster ({error})") from error
            except PlatformError as error:
                raise NotKnownYet(f"live {kind} objects ({error})") from error

        key = (api_version, kind, namespace, *sorted((labels or {}).items()))
        return _remembered(self._fetched, key, fetch)

    def find_declared(self, api_version: str, kind: str, name: str, namespace: str = "") -> Subject | None:
        """A declaration that gives no namespace answers for any, and so does asking with none."""

        def index() -> dict[str | None, list[Subject]]:
            by_name: dict[str | None, list[Subject]] = defaultdict(list)
            for subject in self.declared(api_version, kind):
                own = dig(subject.manifest, "metadata", "name")
                by_name[own if isinstance(own, str) else None].append(subject)
            return by_name

        by_name = self.memo(("declared", group_of(api_version), kind), index)
        for subject in by_name.get(name, ()):
            if not namespace or (dig(subject.manifest, "metadata", "namespace") or namespace) == namespace:
                return subject
        if any(dig(subject.manifest, "metadata", "name") is UNKNOWN for subject in by_name.get(None, ())):
            raise NotKnownYet
        return None

    def find_live(self, api_version: str, kind: str, name: str, namespace: str = "") -> Manifest | None:
        """One live object, out of a single list of its kind."""

        def index() -> dict[str, Manifest]:
            return {Ref.of(item).name: item for item in self.live(api_version, kind, namespace)}

        return self.memo(("live", api_version, kind, namespace), index).get(name)

    def find(self, api_version: str, kind: str, name: str, namespace: str = "") -> Manifest | None:
        """The object as it will be after this run: its declaration, else the live one."""
        subject = self.find_declared(api_version, kind, name, namespace)
        return subject.manifest if subject else self.find_live(api_version, kind, name, namespace)
