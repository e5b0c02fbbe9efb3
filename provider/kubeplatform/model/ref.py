"""How one object is named."""

from dataclasses import dataclass
from typing import Self

from kubeplatform.model.values import UNKNOWN, Manifest, dig


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


@dataclass(frozen=True, slots=True)
class Ref:
    """The address of an object. `namespace` is empty for a cluster-scoped one."""

    api_version: str
    kind: str
    name: str
    namespace: str = ""

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        metadata = manifest["metadata"]
        return cls(
            manifest["apiVersion"], manifest["kind"], metadata["name"], metadata.get("namespace") or ""
        )

    @property
    def group(self) -> str:
        return group_of(self.api_version)

    @property
    def key(self) -> str:
        """What makes two addresses one object: everything but the API version."""
        return f"{self.group}/{self.kind}/{self.namespace}/{self.name}"

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


def describe(manifest: Manifest) -> str:
    """`Application argocd/cart`, for a manifest that may be malformed or partly unknown."""

    def text(*path: str) -> str:
        value = dig(manifest, *path)
        return "<unknown>" if value is UNKNOWN else value if isinstance(value, str) else ""

    kind, name = text("kind") or "Object", text("metadata", "name") or "<unnamed>"
    return str(Ref("", kind, name, text("metadata", "namespace")))
