"""What it takes to install the runtime for each kind of trusted execution environment."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from kubeplatform.families.coco.operator import DONE_LABELS
from kubeplatform.model.values import Manifest

Tee: TypeAlias = Literal["snp", "tdx", "se", "sgx", "peer-pods", "dev"]

CHART = "oci://ghcr.io/confidential-containers/charts/confidential-containers"
CHART_VERSION = "0.18.0"

# Changing an image replaces the runtime of everyone who relies on the default.
_KATA_PAYLOAD = "quay.io/kata-containers/kata-deploy:3.23.0"
_SGX_PAYLOAD = "quay.io/confidential-containers/runtime-payload:enclave-cc-HW-cc-kbc-v0.11.0"
_HOOK_IMAGE = "quay.io/confidential-containers/reqs-payload:6fa876bea238c4ba08af0f9b1a696f28c834e84f"


@dataclass(frozen=True)
class Recipe:
    runtime_class: str
    architectures: tuple[str, ...]
    snapshotter: str = "nydus"
    pulltype: str = "guest-pull"

    @property
    def shim(self) -> str:
        return self.runtime_class.removeprefix("kata-")


RECIPES: Mapping[Tee, Recipe] = {
    "snp": Recipe("kata-qemu-snp", ("amd64",)),
    "tdx": Recipe("kata-qemu-tdx", ("amd64",)),
    "se": Recipe("kata-qemu-se", ("s390x",), pulltype=""),
    "sgx": Recipe("enclave-cc", ("amd64",), snapshotter="overlayfs", pulltype=""),
    "peer-pods": Recipe("kata-remote", ("amd64", "s390x")),
    "dev": Recipe("kata-qemu-coco-dev", ("amd64", "s390x")),
}


@dataclass(frozen=True)
class _HostFolder:
    """A folder of the node that an installer needs."""

    name: str
    path: str
    type: str = ""
    mounted_at: str = ""


_CONTAINERD = _HostFolder("containerd-conf", "/etc/containerd/")
_PROGRAMS = _HostFolder("local-bin", "/usr/local/bin/")
_ARTIFACTS = _HostFolder("artifacts", "/opt/confidential-containers/", type="DirectoryOrCreate")
_KATA_FOLDERS = (
    _CONTAINERD,
    _PROGRAMS,
    _HostFolder("crio-conf", "/etc/crio/"),
    _HostFolder("host", "/", mounted_at="/host/"),
)
_SGX_FOLDERS = (
    _CONTAINERD,
    _PROGRAMS,
    _ARTIFACTS,
    _HostFolder("sgx-conf", "/etc/enclave-cc/", type="DirectoryOrCreate"),
)
_HOOK_FOLDERS = (
    _CONTAINERD,
    _PROGRAMS,
    _ARTIFACTS,
    _HostFolder("systemd-units", "/etc/systemd/system/"),
    _HostFolder("nydus", "/var/lib/containerd-nydus/"),
)


def operator_spec(
    tee: Tee,
    *,
    node_selector: Any,
    tolerations: Any = None,
    payload_image: Any = None,
    environment: Mapping[str, Any] | None = None,
    debug: bool = False,
) -> Manifest:
    """A CcRuntime's spec. Arguments typed `Any` are only placed in it, so they may be Outputs."""
    recipe = RECIPES[tee]
    if tee == "sgx":
        runtime_name, image, folders = "enclave-cc", _SGX_PAYLOAD, _SGX_FOLDERS
        script = "/opt/enclave-cc-artifacts/scripts/enclave-cc-deploy.sh"
        variables = _sgx_variables()
    else:
        runtime_name, image, folders = "kata", _KATA_PAYLOAD, _KATA_FOLDERS
        script = "/opt/kata-artifacts/scripts/kata-deploy.sh"
        variables = {}
    # The hooks see these too, and would otherwise be free to swap the node's containerd.
    variables = {"INSTALL_OFFICIAL_CONTAINERD": "false", **variables, **(environment or {})}
    hook = {"image": _HOOK_IMAGE, "volumes": _volumes(_HOOK_FOLDERS), "volumeMounts": _mounts(_HOOK_FOLDERS)}
    config = {
        "installType": "bundle",
        "payloadImage": image if payload_image is None else payload_image,
        "runtimeClasses": [
            {"name": recipe.runtime_class, "snapshotter": recipe.snapshotter, "pulltype": recipe.pulltype}
        ],
        **({"debug": True} if debug else {}),
        "environmentVariables": [{"name": name, "value": variables[name]} for name in sorted(variables)],
        "installCmd": [script, "install"],
        "uninstallCmd": [script, "cleanup"],
        "cleanupCmd": [script, "reset"],
        "installDoneLabel": {DONE_LABELS[runtime_name]: "true"},
        "uninstallDoneLabel": {DONE_LABELS[runtime_name]: "cleanup"},
        "installerVolumes": _volumes(folders),
        "installerVolumeMounts": _mounts(folders),
        "preInstall": hook,
        "postUninstall": hook,
    }
    spec = {"runtimeName": runtime_name, "ccNodeSelector": {"matchLabels": node_selector}, "config": config}
    return spec if tolerations is None else {**spec, "ccTolerations": tolerations}


def _sgx_variables() -> dict[str, str]:
    key_providers = {"key-providers": {"attestation-agent": {"native": "attestation-agent"}}}
    return {
        "CONFIGURE_CC": "yes",
        "OCICRYPT_CONFIG": base64.b64encode(json.dumps(key_providers).encode()).decode(),
        # enclave-cc pulls images inside the enclave, which needs the project's build of containerd.
        "INSTALL_COCO_CONTAINERD": "true",
        "INSTALL_VFIO_GPU_CONTAINERD": "false",
        "INSTALL_NYDUS_SNAPSHOTTER": "false",
    }


def _volumes(folders: tuple[_HostFolder, ...]) -> list[Manifest]:
    return [
        {"name": folder.name, "hostPath": {"path": folder.path, "type": folder.type}} for folder in folders
    ]


def _mounts(folders: tuple[_HostFolder, ...]) -> list[Manifest]:
    return [{"name": folder.name, "mountPath": folder.mounted_at or folder.path} for folder in folders]


def chart_values(
    tee: Tee, *, node_selector: Any, tolerations: Any = None, debug: bool = False
) -> dict[str, Any]:
    """The Helm chart's values, in the shape that it has at 0.18.0."""
    recipe = RECIPES[tee]
    shim = {
        "enabled": True,
        "supportedArches": list(recipe.architectures),
        "containerd": {"snapshotter": recipe.snapshotter, "forceGuestPull": False},
        "crio": {"guestPull": True},
    }
    # The chart turns these on by name, which outranks `disableAll`.
    others = (
        "qemu-snp",
        "qemu-tdx",
        "qemu-coco-dev",
        "qemu-coco-dev-runtime-rs",
        "qemu-nvidia-gpu-snp",
        "qemu-nvidia-gpu-tdx",
    )
    runtime = {
        "debug": debug,
        "nodeSelector": node_selector,
        **({} if tolerations is None else {"tolerations": tolerations}),
        "snapshotter": {"setup": [recipe.snapshotter]},
        "shims": {"disableAll": True, **{name: {"enabled": False} for name in others}, recipe.shim: shim},
        "defaultShim": dict.fromkeys(recipe.architectures, recipe.shim),
    }
    return {"kata-as-coco-runtime": runtime}
