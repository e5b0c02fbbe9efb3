"""The settings that steer the preview, and so never reach state."""

from collections.abc import Mapping
from typing import Any

import pulumi


def preview_options(functions: Mapping[str, str] | None, *, protect_composed: bool = False) -> dict[str, Any]:
    configured = pulumi.Config("kubeplatform").get_object("functions")
    return {
        "functions": _addresses(functions, "functions="),
        "stack_functions": _addresses(configured, "kubeplatform:functions"),
        "protect_composed": protect_composed,
    }


def _addresses(given: object, where: str) -> dict[str, str]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(address, str) for address in given.values()):
        raise pulumi.RunError(
            f'{where} must map each function\'s name to its address, as in {{"function-a": "127.0.0.1:9443"}}'
        )
    return dict(given)
