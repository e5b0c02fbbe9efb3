"""The description of a resource that owns entries of a shared object, and never the object."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kubeplatform.model.cluster import Cluster
from kubeplatform.model.kind import Kind
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest

PART_API_VERSION = "parts.kubeplatform.dev/v1"
"""A declaration is checked as a manifest of this version, with its arguments as `spec`. No server has it."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    kind: Kind
    """The name, the model of a declaration, its checks and its links."""
    host: Callable[[Manifest], Ref]
    """The shared object, from a declaration that has passed its checks."""
    entries: Callable[[Manifest], Mapping[str, Any]]
    """What a declaration owns. Keys are stored format; values are JSON without numbers or nulls."""
    read: Callable[[Manifest, str], Any]
    """An entry's value in the shared object, or None."""
    write: Callable[[Manifest, str, Any], Manifest]
    """A copy of the shared object with an entry set, or removed by None."""
    secret_outputs: Callable[[Manifest, str, Cluster, Mapping[str, Any]], Mapping[str, Any]] | None = None
    """From the shared object, an entry's key and the stored outputs, the new ones."""
    missing_host: str = ""
    """What to do if the shared object does not exist."""
