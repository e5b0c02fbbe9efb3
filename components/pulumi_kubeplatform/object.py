"""One object of any kind."""

from collections.abc import Mapping
from typing import Any, Unpack

import pulumi

from pulumi_kubeplatform._runtime import Common, ManagedObject


class Object(ManagedObject[Mapping[str, Any]]):
    """Any object, in the Kubernetes spelling. A kind that we know gets its checks and its wait here too."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        manifest: pulumi.Input[Mapping[str, Any]],
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, manifest, opts, **common)
