"""Takes out of a manifest what its author did not write."""

from collections.abc import Mapping, Sequence
from typing import Any

from kubeplatform.model.authored import MARK_PREFIX, authored
from kubeplatform.model.values import Manifest, Path, dig, replaced

# The first two hold a whole copy of the object, secrets included.
_BOOKKEEPING = (
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "kapp.k14s.io/identity",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "kubernetes.io/metadata.name",
    MARK_PREFIX,
)
# Any other finalizer is a controller's. Declaring it would hang a deletion that comes before it is due.
_AUTHORED_FINALIZER = "resources-finalizer.argocd.argoproj.io"

_JOB_LABELS = [
    (*holder, "metadata", "labels", f"{prefix}{name}")
    for holder in ((), ("spec", "template"))
    for prefix in ("", "batch.kubernetes.io/")
    for name in ("controller-uid", "job-name")
]
_ASSIGNED: Mapping[tuple[str, str], Sequence[Path]] = {
    ("v1", "Namespace"): [("spec",)],
    ("v1", "Service"): [("spec", "clusterIP"), ("spec", "clusterIPs")],
    ("v1", "ServiceAccount"): [("secrets",)],
    ("batch/v1", "Job"): [("spec", "selector"), *_JOB_LABELS],
    ("rbac.authorization.k8s.io/v1", "ClusterRole"): [("rules",)],
    ("argoproj.io/v1alpha1", "Application"): [
        ("operation",),
        ("metadata", "annotations", "argocd.argoproj.io/hydrate"),
        ("metadata", "annotations", "argocd.argoproj.io/refresh"),
        ("metadata", "annotations", "notified.notifications.argoproj.io"),
    ],
}


def cleaned(manifest: Manifest) -> Manifest:
    """For a manifest whose `metadata` is a mapping."""
    result = authored(manifest)
    if "uid" in manifest["metadata"]:
        result = _without_additions(result)
    metadata = dict(result["metadata"])
    for section in ("labels", "annotations"):
        if isinstance(entries := metadata.get(section), dict):
            metadata[section] = {
                key: text for key, text in entries.items() if not key.startswith(_BOOKKEEPING)
            }
    return {**result, "metadata": {key: value for key, value in metadata.items() if value not in ({}, [])}}


def without_tokens(manifest: Manifest) -> Manifest:
    """Adoption keeps a project's token records. Declared, they would come back after being revoked."""
    roles = dig(manifest, "spec", "roles") if manifest["kind"] == "AppProject" else None
    for index in range(len(roles) if isinstance(roles, list) else 0):
        manifest = _without(manifest, ("spec", "roles", index, "jwtTokens"))
    return manifest


def _without_additions(exported: Manifest) -> Manifest:
    """What a cluster has added to an object that was read from it."""
    paths = [("metadata", "ownerReferences"), ("metadata", "generateName")]
    assigned = () if _is_chosen(exported) else _ASSIGNED.get((exported["apiVersion"], exported["kind"]), ())
    for path in (*paths, *assigned):
        exported = _without(exported, path)
    result: Manifest = replaced(exported, ("metadata", "finalizers"), _authored_finalizers)
    return result


def _is_chosen(exported: Manifest) -> bool:
    """Whether the author wrote what is otherwise assigned."""
    match exported["kind"]:
        case "Service":
            return bool(dig(exported, "spec", "clusterIP") == "None")
        case "Job":
            return bool(dig(exported, "spec", "manualSelector"))
        case "ClusterRole":
            return "aggregationRule" not in exported
    return False


def _authored_finalizers(finalizers: Any) -> Any:
    if not isinstance(finalizers, list):
        return finalizers
    return [name for name in finalizers if str(name).startswith(_AUTHORED_FINALIZER)]


def _without(manifest: Manifest, path: Path) -> Manifest:
    def drop(holder: Any) -> Any:
        return {k: v for k, v in holder.items() if k != path[-1]} if isinstance(holder, dict) else holder

    result: Manifest = replaced(manifest, path[:-1], drop)
    return result
