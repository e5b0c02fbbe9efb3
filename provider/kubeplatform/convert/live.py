"""Finds the live objects that `--live KIND[/NAME]` asks for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from kubeplatform.convert.program import typed_resource
from kubeplatform.families import all_kinds
from kubeplatform.files import Document
from kubeplatform.lifecycle.ownership import stack_of
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import ApiError, PlatformError
from kubeplatform.model.ref import Ref, group_of
from kubeplatform.model.values import Manifest, dig

_BUILT_IN = frozenset(
    {
        ("ConfigMap", "kube-root-ca.crt"),
        ("Service", "kubernetes"),
        ("ServiceAccount", "default"),
        *(("Namespace", name) for name in ("default", "kube-node-lease", "kube-public", "kube-system")),
    }
)


@dataclass(frozen=True)
class _Served:
    api_version: str
    kind: str
    names: frozenset[str]
    """All that kubectl would take for it, in lower case."""

    @property
    def full_name(self) -> str:
        """A kind of the core group ends in the dot, as in `Event.`."""
        return f"{self.kind}.{group_of(self.api_version)}"


class LiveObjects:
    def __init__(self, cluster: Cluster, namespace: str = "") -> None:
        """Without a namespace, every namespace is searched."""
        self._cluster = cluster
        self._namespace = namespace
        self.notes: list[str] = []
        """What was left out, and what needs care."""

    def documents(self, requests: Iterable[str]) -> list[Document]:
        """Each object once, however many requests cover it."""
        found: dict[str, Document] = {}
        for request in (each for listed in requests for each in listed.split(",") if each):
            for live in self._find(request):
                if self._is_wanted(live, by_name="/" in request):
                    found[Ref.of(live).key] = Document(self._at_writable_version(live), "the cluster")
        return list(found.values())

    def _at_writable_version(self, live: Manifest) -> Manifest:
        """Crossplane serves a legacy XRD as v2, but lets only v1 write one."""
        ref = Ref.of(live)
        if ref.kind == "CompositeResourceDefinition" and dig(live, "spec", "scope") == "LegacyCluster":
            return self._cluster.get(replace(ref, api_version=f"{ref.group}/v1")) or live
        return live

    def _is_wanted(self, live: Manifest, *, by_name: bool) -> bool:
        ref, metadata = Ref.of(live), live["metadata"]
        if "deletionTimestamp" in metadata:
            self.notes.append(f"{ref} is left out, because it is being deleted")
            return False
        if not by_name and (manager := _manager_of(live)):
            self.notes.append(f"{ref} is left out, because {manager} manages it")
            return False
        if stack := stack_of(live):
            self.notes.append(f"{ref} belongs to the stack {stack}; to move it, give it take_from= that name")
        return True

    def _find(self, request: str) -> Sequence[Manifest]:
        word, _, name = request.partition("/")
        ours = next((kind for kind in all_kinds() if kind.kind and kind.name.replace(":", ".") == word), None)
        api_version, kind = (ours.api_version, ours.kind) if ours else self._resolve(word)
        found = self._read(api_version, kind, name)
        if ours and ours.matches:
            found = [live for live in found if ours.matches(live)]
        if not found:
            where = f" in the namespace {self._namespace}" if self._namespace else ""
            absence = f"{self._cluster.address} has no {request}{where}"
            if name:
                raise PlatformError(f"{absence}; check the name, and the --context")
            self.notes.append(absence)
        return found

    def _read(self, api_version: str, kind: str, name: str) -> Sequence[Manifest]:
        namespaced = self._cluster.resource(api_version, kind).namespaced
        namespace = self._namespace if namespaced else ""
        if name and (namespace or not namespaced):
            live = self._cluster.get(Ref(api_version, kind, name, namespace))
            return [live] if live else []
        listed = self._cluster.list(api_version, kind, namespace)
        return [live for live in listed if name in ("", Ref.of(live).name)]

    def _resolve(self, word: str) -> tuple[str, str]:
        matches = [served for served in self._served if word.lower() in served.names]
        if not matches:
            close = get_close_matches(word.lower(), [name for each in self._served for name in each.names], 1)
            advice = (
                f"did you mean {close[0]}?"
                if close
                else "give KIND/NAME or a kind of `kubectl api-resources`"
            )
            raise PlatformError(f"{self._cluster.address} serves no kind named {word}; {advice}")
        # vCluster Platform serves most kinds in two groups, of which we use one.
        typed = {(kind.group, kind.kind) for kind in all_kinds() if typed_resource(kind)}
        chosen = [each for each in matches if (group_of(each.api_version), each.kind) in typed] or matches
        if len(chosen) > 1:
            choices = ", ".join(sorted(each.full_name for each in chosen))
            raise PlatformError(f"several kinds are named {word}; give one of {choices}")
        return chosen[0].api_version, chosen[0].kind

    @cached_property
    def _served(self) -> Sequence[_Served]:
        """Each kind once, at the version that the server prefers."""
        groups = self._cluster.request("GET", "/apis")["groups"]
        by_name: dict[str, _Served] = {}
        for api_version in ["v1", *(each["groupVersion"] for group in groups for each in group["versions"])]:
            for served in self._served_at(api_version):
                by_name.setdefault(served.full_name, served)
        return list(by_name.values())

    def _served_at(self, api_version: str) -> Iterator[_Served]:
        group = group_of(api_version)
        try:
            resources = self._cluster.request("GET", f"/{'apis' if group else 'api'}/{api_version}")
        except ApiError:
            return  # An aggregated API that is down, often the metrics server, must not hide the others.
        for resource in resources.get("resources") or ():
            if "/" not in resource["name"]:
                short = {resource["kind"].lower(), resource["name"], *(resource.get("shortNames") or ())}
                names = frozenset({*short, *(f"{name}.{group}" for name in short)})
                yield _Served(api_version, resource["kind"], names)


def _manager_of(live: Manifest) -> str | None:
    """Whoever made the object and keeps it up. To adopt it would be to delete it on a destroy."""
    metadata = live["metadata"]
    for owner in metadata.get("ownerReferences") or ():
        if owner.get("controller"):
            return f"{owner['kind']} {owner['name']}"
    if (live["apiVersion"] == "v1" and (live["kind"], metadata["name"]) in _BUILT_IN) or dig(
        metadata, "labels", "kubernetes.io/bootstrapping"
    ):
        return "Kubernetes"
    return "Helm" if live["kind"] == "Secret" and live.get("type") == "helm.sh/release.v1" else None
