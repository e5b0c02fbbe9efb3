"""Declare a multi-tenant Kubernetes platform in Pulumi, and trust the preview.

The families are `argocd`, `coco`, `crossplane` and `vcluster`. Everything loads on first use, so
a program pays only for what it declares.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import kubeplatform.dynamic  # noqa: F401  It tunes the process, before any family is loaded.

if TYPE_CHECKING:
    from pulumi_kubeplatform import argocd, aws, coco, crossplane, rules, vcluster
    from pulumi_kubeplatform.bundle import Bundle
    from pulumi_kubeplatform.object import Object
    from pulumi_kubeplatform.provider import Provider
    from pulumi_kubeplatform.tenant import Tenant

__all__ = [
    "Bundle",
    "Object",
    "Provider",
    "Tenant",
    "argocd",
    "aws",
    "coco",
    "crossplane",
    "rules",
    "vcluster",
]


def _load(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{name.lower()}")
    return module if name.islower() else getattr(module, name)


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __getattr__ = _load
