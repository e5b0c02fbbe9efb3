"""Confidential Containers: runtimes that run pods in a trusted execution environment."""

from kubeplatform.families.coco.models import CcRuntimeStatus
from pulumi_kubeplatform.coco.cc_runtime import CcRuntime
from pulumi_kubeplatform.coco.confidential_runtime import ConfidentialRuntime

__all__ = ["CcRuntime", "CcRuntimeStatus", "ConfidentialRuntime"]
