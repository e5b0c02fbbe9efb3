"""The few verbs through which anything reaches a cluster. `kubeplatform.kube` implements them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest

FIELD_MANAGER = "pulumi-kubeplatform"


@dataclass(frozen=True, slots=True)
class ApiResource:
    """What discovery says of one kind."""

    plural: str
    namespaced: bool
    verbs: frozenset[str]
    categories: frozenset[str] = frozenset()


class Cluster(Hashable, Protocol):
    """Safe to share between threads. Failures are the types in `kubeplatform.model.errors`."""

    @property
    def address(self) -> str:
        """The server's URL, without credentials."""

    @property
    def default_namespace(self) -> str: ...

    def resource(self, api_version: str, kind: str) -> ApiResource:
        """Cached. Asks again before raising `KindNotServed`, since a CRD may just have arrived."""

    def get(self, ref: Ref) -> Manifest | None:
        """None only when the API server itself says that the object is not there."""

    def list(
        self, api_version: str, kind: str, namespace: str = "", *, labels: Mapping[str, str] | None = None
    ) -> Sequence[Manifest]:
        """Every page, in all namespaces unless one is given. Items carry `apiVersion` and `kind`."""

    def apply(self, body: Manifest, *, manager: str = FIELD_MANAGER, dry_run: bool = False) -> Manifest:
        """Forced server-side apply, with strict field validation."""

    def create(self, body: Manifest, *, manager: str = FIELD_MANAGER) -> Manifest:
        """POST, with strict field validation. Also serves reviews, which have no name."""

    def patch(
        self,
        ref: Ref,
        patch: Manifest | Sequence[Manifest],
        *,
        manager: str = FIELD_MANAGER,
        subresource: str = "",
    ) -> Manifest:
        """A JSON merge patch for a mapping, a JSON patch for a sequence."""

    def delete(self, ref: Ref, *, uid: str, resource_version: str = "", foreground: bool = False) -> None:
        """Start a deletion. Raises `Conflict` if a precondition fails; gone is success."""

    def request(self, method: str, path: str, body: Manifest | None = None) -> Any:
        """Any other JSON endpoint, such as a subresource. The caller quotes the parts of `path`."""
