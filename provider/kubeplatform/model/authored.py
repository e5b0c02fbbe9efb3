"""Tells what an object's author writes from what the server and this provider add."""

from kubeplatform.model.values import Manifest

ENVELOPE = ("apiVersion", "kind", "metadata")
MARK_PREFIX = "pulumi-kubeplatform/"
"""Begins the key of each label and annotation that this provider writes."""

_SERVER_WRITTEN = frozenset(
    {
        "creationTimestamp",
        "deletionGracePeriodSeconds",
        "deletionTimestamp",
        "generation",
        "managedFields",
        "resourceVersion",
        "selfLink",
        "uid",
    }
)


def authored(manifest: Manifest) -> Manifest:
    """Without `status` and the metadata that the server writes, as a saved `kubectl get` has them."""
    result = {key: value for key, value in manifest.items() if key != "status"}
    if isinstance(metadata := result.get("metadata"), dict):
        result["metadata"] = {
            key: value for key, value in metadata.items() if key not in _SERVER_WRITTEN and value is not None
        }
    return result


def content(manifest: Manifest) -> Manifest:
    """What the object says, such as `spec` or `data`, without what it is called or its status."""
    return {key: value for key, value in manifest.items() if key not in ENVELOPE and key != "status"}
