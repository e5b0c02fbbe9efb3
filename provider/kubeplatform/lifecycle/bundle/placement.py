"""Gives each object of a bundle its namespace."""

from collections.abc import Iterable

from kubeplatform.families import kind_of
from kubeplatform.kube import Client
from kubeplatform.lifecycle.bundle.state import Spec, State
from kubeplatform.lifecycle.right_cluster import is_outage
from kubeplatform.model.errors import KindNotServed, PlatformError
from kubeplatform.model.ref import group_of
from kubeplatform.model.values import Manifest, dig, with_metadata

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")


def type_of(manifest: Manifest) -> tuple[str, str]:
    return group_of(manifest["apiVersion"]), manifest["kind"]


def definitions(manifests: Iterable[Manifest]) -> dict[tuple[str, str], Manifest]:
    """The spec of each CRD among the manifests, by the type that it defines."""
    return {
        (str(dig(one, "spec", "group")), str(dig(one, "spec", "names", "kind"))): one.get("spec") or {}
        for one in manifests
        if one.get("kind") == CRD[1] and str(one.get("apiVersion")).startswith(f"{CRD[0]}/")
    }


def without_namespace(manifest: Manifest) -> Manifest:
    return {**manifest, "metadata": {k: v for k, v in manifest["metadata"].items() if k != "namespace"}}


class Placement:
    """Asks the cluster only about kinds that neither the bundle nor its state has met."""

    def __init__(self, client: Client, spec: Spec, state: State, *, may_guess: bool) -> None:
        self._client = client
        self._may_guess = may_guess
        self.home = state.home or self._connections_namespace()
        self._default = spec.namespace or self.home
        defined = definitions(source.manifest for source in spec.sources.values())
        self._namespaced = {kind: crd.get("scope") != "Cluster" for kind, crd in defined.items()}
        self._namespaced |= {
            type_of(record.desired.manifest): bool(record.namespace)
            for record in state.records.values()
            if record.uid
        }

    def place(self, manifest: Manifest) -> Manifest:
        kind = type_of(manifest)
        if kind not in self._namespaced:
            self._namespaced[kind] = self._is_namespaced(manifest)
        if not self._namespaced[kind]:
            return without_namespace(manifest)
        return with_metadata(manifest, namespace=manifest["metadata"].get("namespace") or self._default)

    def _is_namespaced(self, manifest: Manifest) -> bool:
        """True where there is no telling yet: the write drops a namespace that turns out to be needless."""
        described = kind_of(manifest)
        if described and described.namespaced is not None:
            return described.namespaced
        try:
            return self._client.resource(manifest["apiVersion"], manifest["kind"]).namespaced
        except PlatformError as error:
            if isinstance(error, KindNotServed) or (self._may_guess and is_outage(error)):
                return True
            raise

    def _connections_namespace(self) -> str:
        try:
            return self._client.default_namespace
        except PlatformError as error:
            if self._may_guess and is_outage(error):
                return "default"
            raise
