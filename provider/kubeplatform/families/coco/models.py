"""The fields of a CcRuntime."""

from typing import Literal

from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes.env import EnvVar
from kubeplatform.model.kubernetes.meta import LabelSelector, LocalObjectReference
from kubeplatform.model.kubernetes.scheduling import Toleration
from kubeplatform.model.kubernetes.volumes import Volume, VolumeMount


class RuntimeClass(Model):
    name: str
    """What a pod gives as its `runtimeClassName`, such as `kata-qemu-snp`."""
    snapshotter: str
    """Such as `nydus`. The empty string keeps containerd's own."""
    pulltype: str
    """`guest-pull` pulls images inside the confidential guest; the empty string, on the node."""


class Hook(Model):
    """A privileged pod that runs on each selected node, before the install or after the uninstall."""

    image: str | None = None
    """Without one, the hook does not run."""
    environment_variables: list[EnvVar] | None = None
    volumes: list[Volume] | None = None
    volume_mounts: list[VolumeMount] | None = None
    cmd: list[str] | None = None
    """Ignored by the operator."""


class InstallConfig(Model):
    install_type: Literal["bundle", "osnative"]
    """Required, though the operator always installs a bundle."""
    payload_image: str
    """The image that installs the runtime, labels the node and creates the RuntimeClasses."""
    image_pull_policy: str | None = None
    """`Always` if left out."""
    runtime_classes: list[RuntimeClass] | None = None
    default_runtime_class_name: str | None = None
    """The class that also gets the plain name `kata`."""
    debug: bool | None = None
    environment_variables: list[EnvVar] | None = None
    """For the payload and both hooks."""
    install_cmd: list[str] | None = None
    uninstall_cmd: list[str] | None = None
    cleanup_cmd: list[str] | None = None
    """Runs whenever an install pod stops."""
    install_done_label: dict[str, str] | None = None
    """The one label that the payload puts on a node when it has installed, with the value `true`."""
    uninstall_done_label: dict[str, str] | None = None
    """The one label that the payload puts on a node when it has uninstalled, with the value `cleanup`."""
    installer_volumes: list[Volume] | None = None
    installer_volume_mounts: list[VolumeMount] | None = None
    pre_install: Hook | None = None
    post_uninstall: Hook | None = None
    """Read only at deletion, so it can change without a replacement."""
    image_pull_secret: LocalObjectReference | None = None
    """Ignored by the operator."""
    os_native_repo: str | None = None
    """Ignored by the operator."""
    runtime_image: str | None = None
    """Ignored by the operator."""
    guest_kernel_image: str | None = None
    """Ignored by the operator."""
    guest_initrd_image: str | None = None
    """Ignored by the operator."""


class CcRuntimeSpec(Model):
    runtime_name: Literal["kata", "enclave-cc"]
    config: InstallConfig
    cc_node_selector: LabelSelector | None = None
    """Only `match_labels` counts. Left out, it selects nodes labelled `node.kubernetes.io/worker=""`."""
    cc_tolerations: list[Toleration] | None = None


class CcRuntime(Model):
    spec: CcRuntimeSpec | None = None


class CcRuntimeStatus(Model):
    runtime_classes: list[str] | None = None
    """Empty until the first install is complete."""
    total_nodes_count: int | None = None
    """How many nodes the selector matched when the operator last looked."""
    completed_nodes: list[str] | None = None
    """Every node that has ever finished installing, including any that have since left."""
