"""Operations, which run a pipeline once, and the two kinds that start them."""

from typing import Any, Literal

from kubeplatform.families.crossplane.models.pipeline import Pipeline
from kubeplatform.model.base import Model


class OperationSpec(Model):
    mode: Literal["Pipeline"] | None = None
    pipeline: Pipeline
    retry_limit: int | None = None
    """How many failures end it: 5 unless given."""


class Operation(Model):
    spec: OperationSpec


class OperationTemplate(Model):
    metadata: dict[str, Any] | None = None
    spec: OperationSpec


class _StarterSpec(Model):
    operation_template: OperationTemplate
    concurrency_policy: Literal["Allow", "Forbid", "Replace"] | None = None
    successful_history_limit: int | None = None
    failed_history_limit: int | None = None


class CronOperationSpec(_StarterSpec):
    schedule: str
    """Five cron fields, or a shorthand such as `@daily`."""
    starting_deadline_seconds: int | None = None


class CronOperation(Model):
    spec: CronOperationSpec


class Watch(Model):
    api_version: str
    """Immutable."""
    kind: str
    """Immutable."""
    namespace: str | None = None
    match_labels: dict[str, str] | None = None


class WatchOperationSpec(_StarterSpec):
    watch: Watch


class WatchOperation(Model):
    spec: WatchOperationSpec
