"""Amounts of CPU, memory and other resources."""

from typing import Annotated, Any, TypeAlias

from pydantic import PlainValidator

from kubeplatform.model.base import Model
from kubeplatform.model.quantity import parse_quantity


def _quantity(value: Any) -> Any:
    # A CRD's schema takes whole numbers and strings only, so a half must be written "0.5".
    if isinstance(value, float) or parse_quantity(value) is None:
        raise ValueError('expected a quantity, such as 2, "0.5", "500m" or "16Gi"')
    return value


Quantity: TypeAlias = Annotated[int | str, PlainValidator(_quantity)]


class ResourceClaim(Model):
    kubernetes_input = "core.v1.ResourceClaimArgs"

    name: str
    request: str | None = None


class ResourceRequirements(Model):
    kubernetes_input = "core.v1.ResourceRequirementsArgs"

    requests: dict[str, Quantity] | None = None
    limits: dict[str, Quantity] | None = None
    claims: list[ResourceClaim] | None = None
