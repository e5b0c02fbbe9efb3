# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""Typed inputs for the resources of `pulumi_kubeplatform.coco`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Required, TypedDict

if TYPE_CHECKING:
    from pulumi import Input, Output

    from pulumi_kubeplatform import inputs as embedded
    from pulumi_kubeplatform.inputs import Later


class CcRuntimeArgs(TypedDict, total=False):
    spec: CcRuntimeSpecArgs | Later[Any] | None


class CcRuntimeSpecArgs(TypedDict, total=False):
    runtime_name: Required[Input[Literal["kata", "enclave-cc"]] | Output[str]]
    config: Required[InstallConfigArgs | Later[Any]]
    cc_node_selector: embedded.LabelSelectorInput | Later[Any] | None
    """Only `match_labels` counts. Left out, it selects nodes labelled `node.kubernetes.io/worker=""`."""
    cc_tolerations: Input[Sequence[Input[embedded.TolerationInput]] | None]


class InstallConfigArgs(TypedDict, total=False):
    install_type: Required[Input[Literal["bundle", "osnative"]] | Output[str]]
    """Required, though the operator always installs a bundle."""
    payload_image: Required[Input[str]]
    """The image that installs the runtime, labels the node and creates the RuntimeClasses."""
    image_pull_policy: Input[str | None]
    """`Always` if left out."""
    runtime_classes: Input[Sequence[Input[RuntimeClassArgs]] | None]
    default_runtime_class_name: Input[str | None]
    """The class that also gets the plain name `kata`."""
    debug: Input[bool | None]
    environment_variables: Sequence[embedded.EnvVarInput | Later[Any]] | Later[Sequence[Any] | None] | None
    """For the payload and both hooks."""
    install_cmd: Input[Sequence[Input[str]] | None]
    uninstall_cmd: Input[Sequence[Input[str]] | None]
    cleanup_cmd: Input[Sequence[Input[str]] | None]
    """Runs whenever an install pod stops."""
    install_done_label: Input[Mapping[str, Input[str]] | None]
    """The one label that the payload puts on a node when it has installed, with the value `true`."""
    uninstall_done_label: Input[Mapping[str, Input[str]] | None]
    """The one label that the payload puts on a node when it has uninstalled, with the value `cleanup`."""
    installer_volumes: Sequence[embedded.VolumeInput | Later[Any]] | Later[Sequence[Any] | None] | None
    installer_volume_mounts: Input[Sequence[Input[embedded.VolumeMountInput]] | None]
    pre_install: HookArgs | Later[Any] | None
    post_uninstall: HookArgs | Later[Any] | None
    """Read only at deletion, so it can change without a replacement."""
    image_pull_secret: Input[embedded.LocalObjectReferenceInput | None]
    """Ignored by the operator."""
    os_native_repo: Input[str | None]
    """Ignored by the operator."""
    runtime_image: Input[str | None]
    """Ignored by the operator."""
    guest_kernel_image: Input[str | None]
    """Ignored by the operator."""
    guest_initrd_image: Input[str | None]
    """Ignored by the operator."""


class RuntimeClassArgs(TypedDict, total=False):
    name: Required[Input[str]]
    """What a pod gives as its `runtimeClassName`, such as `kata-qemu-snp`."""
    snapshotter: Required[Input[str]]
    """Such as `nydus`. The empty string keeps containerd's own."""
    pulltype: Required[Input[str]]
    """`guest-pull` pulls images inside the confidential guest; the empty string, on the node."""


class HookArgs(TypedDict, total=False):
    """A privileged pod that runs on each selected node, before the install or after the uninstall."""

    image: Input[str | None]
    """Without one, the hook does not run."""
    environment_variables: Sequence[embedded.EnvVarInput | Later[Any]] | Later[Sequence[Any] | None] | None
    volumes: Sequence[embedded.VolumeInput | Later[Any]] | Later[Sequence[Any] | None] | None
    volume_mounts: Input[Sequence[Input[embedded.VolumeMountInput]] | None]
    cmd: Input[Sequence[Input[str]] | None]
    """Ignored by the operator."""
