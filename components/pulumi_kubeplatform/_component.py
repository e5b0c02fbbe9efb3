"""What the component resources share."""

from collections.abc import Mapping
from typing import NoReturn

import pulumi

_SHAPES: Mapping[type, tuple[type | tuple[type, ...], str]] = {
    str: (str, "string"),
    bool: (bool, "boolean"),
    list: ((list, tuple), "list"),
    dict: (Mapping, "mapping"),
}


class Component(pulumi.ComponentResource):
    def __init__(self, token: str, resource_name: str, opts: pulumi.ResourceOptions | None) -> None:
        super().__init__(token, resource_name, None, opts)
        self._label = f"{token.rpartition(':')[2]} {resource_name}"
        self._own_options = opts or pulumi.ResourceOptions()

    def _child(
        self, *after: pulumi.Resource, provider: pulumi.ProviderResource | None = None
    ) -> pulumi.ResourceOptions:
        """A child's options, with those of the component that Pulumi does not pass down by itself."""
        return pulumi.ResourceOptions(
            parent=self,
            depends_on=list(after),
            provider=provider,
            custom_timeouts=self._own_options.custom_timeouts,
            retain_on_delete=self._own_options.retain_on_delete,
        )

    def _refuse(self, reason: str) -> NoReturn:
        raise pulumi.RunError(f"{self._label}: {reason}")

    def _require_plain(self, shape: type, arguments: Mapping[str, object]) -> None:
        """For arguments that decide which children there are, and so cannot wait for an Output."""
        types, noun = _SHAPES[shape]
        for keyword, value in arguments.items():
            if not isinstance(value, types):
                self._refuse(f"{keyword} is of type {type(value).__name__}; give a plain {noun}")
