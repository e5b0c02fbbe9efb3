"""The base of the resources that Argo CD keeps in Secrets."""

from collections.abc import Mapping
from inspect import isawaitable
from typing import Any, Unpack

import pulumi

from kubeplatform.families.argocd import names
from kubeplatform.families.argocd.encoding import secret_text
from kubeplatform.families.argocd.stored import secret_key
from kubeplatform.model.values import Manifest
from pulumi_kubeplatform._runtime import Common, ManagedObject


class LabelledSecret(ManagedObject[None]):
    def __init__(
        self,
        resource_name: str,
        secret_type: str,
        metadata: object,
        arguments: Mapping[str, Any],
        opts: pulumi.ResourceOptions | None,
        **common: Unpack[Common],
    ) -> None:
        self._secret_type = secret_type
        data = {secret_key(name, secret_type): _text(value) for name, value in arguments.items()}
        body = {"metadata": metadata, "stringData": data}
        super().__init__(resource_name, body, opts, check_options={"typed": True}, **common)

    def _manifest(self, body: Manifest) -> Manifest:
        # Argo CD reads an empty flag as an error, so a key with no value is left out.
        data = {key: text for key, text in body["stringData"].items() if text is not None}
        manifest = super()._manifest({**body, "stringData": data})
        if not isinstance(metadata := manifest["metadata"], dict):
            return manifest
        labels = metadata.get("labels", {})
        if isinstance(labels, dict):
            labels = {**labels, names.SECRET_TYPE_LABEL: self._secret_type}
        return {**manifest, "metadata": {"namespace": names.DEFAULT_NAMESPACE, **metadata, "labels": labels}}

    def _once_written(self, value: pulumi.Input[str]) -> pulumi.Output[str]:
        """An argument as an output, so that whatever takes it depends on this resource."""
        return pulumi.Output.all(self.name, value).apply(lambda both: both[1])


def _text(value: Any) -> Any:
    """Key by key, so that one unknown or secret value leaves the others as they are."""
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, pulumi.Output) or isawaitable(item) for item in items):
        return pulumi.Output.from_input(value).apply(secret_text)
    return secret_text(value)
