"""The description of CcRuntime."""

from kubeplatform.families.coco import changes, checks, models, readiness
from kubeplatform.families.coco.operator import API_VERSION
from kubeplatform.model.kind import Kind

CC_RUNTIME = Kind(
    name="coco:CcRuntime",
    api_version=API_VERSION,
    kind="CcRuntime",
    plural="ccruntimes",
    namespaced=False,
    model=models.CcRuntime,
    # No selector means the workers and an empty one every node; a label's value is often empty.
    significant_empty=[("spec", "ccNodeSelector"), ("spec", "ccNodeSelector", "matchLabels", "*")],
    checks=checks.CHECKS,
    replacements=changes.replacements,
    replacement_warning=changes.REPLACEMENT_WARNING,
    singleton=True,
    readiness=readiness.readiness,
    removal=readiness.removal,
    status=readiness.status,
)

KINDS = (CC_RUNTIME,)
