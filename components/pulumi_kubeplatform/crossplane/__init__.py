"""Crossplane: platform APIs, packages and Operations, with a preview of what each will do."""

from kubeplatform.families.crossplane.models.status import (
    CompositeStatus,
    DefinitionStatus,
    OperationStatus,
    PackageStatus,
    StarterStatus,
)
from pulumi_kubeplatform.crossplane.composites import Composite, CompositeResourceDefinition, Composition
from pulumi_kubeplatform.crossplane.operations import CronOperation, Operation, WatchOperation
from pulumi_kubeplatform.crossplane.packages import Configuration, Function, Provider
from pulumi_kubeplatform.crossplane.platform_api import PlatformApi

__all__ = [
    "Composite",
    "CompositeResourceDefinition",
    "CompositeStatus",
    "Composition",
    "Configuration",
    "CronOperation",
    "DefinitionStatus",
    "Function",
    "Operation",
    "OperationStatus",
    "PackageStatus",
    "PlatformApi",
    "Provider",
    "StarterStatus",
    "WatchOperation",
]
