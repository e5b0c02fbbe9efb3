"""The operator's one kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import pulumi

from kubeplatform.families.coco.kinds import CC_RUNTIME
from kubeplatform.families.coco.models import CcRuntimeStatus
from pulumi_kubeplatform._runtime import Common, ManagedObject

if TYPE_CHECKING:
    from pulumi_kubeplatform.coco.inputs import CcRuntimeSpecArgs
    from pulumi_kubeplatform.inputs import ObjectMetaInput


class CcRuntime(ManagedObject[CcRuntimeStatus], kind=CC_RUNTIME, status=CcRuntimeStatus):
    """Has the Confidential Containers operator install a runtime on the selected nodes.

    A cluster can have only one. The operator ignores edits, so most changes are a replacement, which
    uninstalls the runtime for a time.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[CcRuntimeSpecArgs],
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, {"metadata": metadata, "spec": spec}, opts, **common)
