"""The operator's fixed names, and how it reads a CcRuntime."""

from collections.abc import Mapping, Sequence
from typing import Any

from kubeplatform.model.values import Manifest, Path, dig

API_VERSION = "confidentialcontainers.org/v1beta1"
FINALIZER = "runtimeconfig.confidentialcontainers.org/finalizer"
CONFIG: Path = ("spec", "config")

PRE_INSTALL_DAEMON = "cc-operator-pre-install-daemon"
INSTALL_DAEMON = "cc-operator-daemon-install"
UNINSTALL_DAEMON = "cc-operator-daemon-uninstall"
POST_UNINSTALL_DAEMON = "cc-operator-post-uninstall-daemon"

DEFAULT_SELECTOR = {"node.kubernetes.io/worker": ""}
START_UNINSTALL_LABEL = "confidentialcontainers.org/startuninstall"
DONE_LABELS = {
    "kata": "katacontainers.io/kata-runtime",
    "enclave-cc": "confidentialcontainers.org/enclave-cc",
}
"""The label that each runtime's own payload sets."""


def config(runtime: Manifest, *path: str) -> Any:
    return dig(runtime, *CONFIG, *path)


def selector_of(runtime: Manifest) -> Mapping[str, str]:
    selector = dig(runtime, "spec", "ccNodeSelector")
    return DEFAULT_SELECTOR if selector is None else selector.get("matchLabels") or {}


def class_names(runtime: Manifest) -> list[str]:
    return [runtime_class["name"] for runtime_class in config(runtime, "runtimeClasses") or ()]


def has_labels(node: Manifest, labels: Mapping[str, str]) -> bool:
    return all(dig(node, "metadata", "labels", key) == value for key, value in labels.items())


def untolerated_taints(node: Manifest, runtime: Manifest) -> list[str]:
    """The taints that keep the operator's pods off a node, spelt as kubectl spells them."""
    tolerations = dig(runtime, "spec", "ccTolerations") or ()
    return [
        _format_taint(taint)
        for taint in dig(node, "spec", "taints") or ()
        if dig(taint, "effect") in ("NoSchedule", "NoExecute")
        # Kubernetes's own taints report a passing condition, and DaemonSets tolerate most of them.
        and not f"{taint.get('key')}".startswith("node.kubernetes.io/")
        and not any(_tolerates(toleration, taint) for toleration in tolerations)
    ]


def _format_taint(taint: Manifest) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint.get('key')}{value}:{taint['effect']}"


def _tolerates(toleration: Manifest, taint: Manifest) -> bool:
    if any(toleration.get(field) not in (None, "", taint.get(field)) for field in ("key", "effect")):
        return False
    same_value = (toleration.get("value") or "") == (taint.get("value") or "")
    return toleration.get("operator") == "Exists" or same_value


def format_labels(labels: Mapping[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())


def name_some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
