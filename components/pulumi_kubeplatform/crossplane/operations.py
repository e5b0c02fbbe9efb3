"""Operations, and the two kinds that start them. Crossplane needs `--enable-operations` for these."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Generic, TypeVar, Unpack

import pulumi

from kubeplatform.families.crossplane import kinds
from kubeplatform.families.crossplane.models.status import OperationStatus, StarterStatus
from pulumi_kubeplatform._runtime import Common, ManagedObject
from pulumi_kubeplatform.crossplane._preview import preview_options

if TYPE_CHECKING:
    from pulumi_kubeplatform.crossplane import inputs  # noqa: F401
    from pulumi_kubeplatform.inputs import ObjectMetaInput

Spec = TypeVar("Spec")
Status = TypeVar("Status")


class _RunsPipeline(ManagedObject[Status], Generic[Spec, Status]):
    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[Spec],
        functions: Mapping[str, str] | None = None,
        **common: Unpack[Common],
    ) -> None:
        body = {"metadata": metadata, "spec": spec}
        super().__init__(resource_name, body, opts, check_options=preview_options(functions), **common)


class Operation(
    _RunsPipeline["inputs.OperationSpecArgs", OperationStatus], kind=kinds.OPERATION, status=OperationStatus
):
    """A pipeline that runs once. Ready when it has succeeded. A changed spec replaces it, so it runs again.

    `functions` gives the preview the addresses of functions, by name.
    """


class CronOperation(
    _RunsPipeline["inputs.CronOperationSpecArgs", StarterStatus],
    kind=kinds.CRON_OPERATION,
    status=StarterStatus,
):
    """Starts an Operation on a schedule. Ready when it is scheduling.

    `functions` gives the preview the addresses of functions, by name.
    """


class WatchOperation(
    _RunsPipeline["inputs.WatchOperationSpecArgs", StarterStatus],
    kind=kinds.WATCH_OPERATION,
    status=StarterStatus,
):
    """Starts an Operation whenever a watched object changes. Ready when it is watching.

    `functions` gives the preview the addresses of functions, by name.
    """
