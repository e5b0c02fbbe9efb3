"""The resources that own entries of Argo CD's shared objects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Unpack

import pulumi

from kubeplatform.families.argocd import parts
from kubeplatform.families.argocd.names import DEFAULT_NAMESPACE
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform._runtime.part import ManagedPart

if TYPE_CHECKING:
    from pulumi_kubeplatform.argocd.inputs import (
        KnownTypeFieldArgs,
        OverrideIgnoreDiffArgs,
        ResourceActionsArgs,
    )


class RepositoryCertificate(ManagedPart, part=parts.REPOSITORY_CERTIFICATE):
    """Has Argo CD trust a repository's server.

    For `https`, `cert_data` is one or more PEM certificates. For `ssh` it is one host key, such as a
    line of `ssh-keyscan`'s output, and `server_name` is `[HOST]:PORT` for a port other than 22.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        server_name: pulumi.Input[str],
        cert_data: pulumi.Input[str],
        cert_type: pulumi.Input[Literal["https", "ssh"]] = "https",
        namespace: pulumi.Input[str] = DEFAULT_NAMESPACE,
        **common: Unpack[Common],
    ) -> None:
        spec = {"server_name": server_name, "cert_type": cert_type, "cert_data": cert_data}
        super().__init__(resource_name, namespace, spec, opts, **common)


class GpgKey(ManagedPart, part=parts.GPG_KEY):
    """A public key that commits may be signed with, as `gpg --armor --export` prints it."""

    key_id: pulumi.Output[str]
    """For a project's `sourceIntegrity` or `signatureKeys`."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        key_data: pulumi.Input[str],
        namespace: pulumi.Input[str] = DEFAULT_NAMESPACE,
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, namespace, {"key_data": key_data}, opts, **common)
        self.key_id = self._first_key()


class ResourceOverride(ManagedPart, part=parts.RESOURCE_OVERRIDE):
    """How Argo CD treats one kind. `group` is empty for the core group, and both it and `kind` take `*`.

    It owns only the settings given, so another resource, or Helm, may own the kind's others. With a
    wildcard other than `*` for both, it owns all the settings of that pattern.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        kind: pulumi.Input[str],
        group: pulumi.Input[str] = "",
        health_lua: pulumi.Input[str] | None = None,
        use_open_libs: pulumi.Input[bool] | None = None,
        actions: pulumi.Input[ResourceActionsArgs] | None = None,
        ignore_differences: pulumi.Input[OverrideIgnoreDiffArgs] | None = None,
        ignore_resource_updates: pulumi.Input[OverrideIgnoreDiffArgs] | None = None,
        known_type_fields: pulumi.Input[Sequence[pulumi.Input[KnownTypeFieldArgs]]] | None = None,
        namespace: pulumi.Input[str] = DEFAULT_NAMESPACE,
        **common: Unpack[Common],
    ) -> None:
        spec = {
            "group": group,
            "kind": kind,
            "health_lua": health_lua,
            "use_open_libs": use_open_libs,
            "actions": actions,
            "ignore_differences": ignore_differences,
            "ignore_resource_updates": ignore_resource_updates,
            "known_type_fields": known_type_fields,
        }
        super().__init__(resource_name, namespace, spec, opts, **common)


class KustomizeOptions(ManagedPart, part=parts.KUSTOMIZE_OPTIONS):
    """Flags for `kustomize build`: for the default binary, or a `version` that Applications choose."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        build_options: pulumi.Input[str] | None = None,
        version: pulumi.Input[str] | None = None,
        binary_path: pulumi.Input[str] | None = None,
        namespace: pulumi.Input[str] = DEFAULT_NAMESPACE,
        **common: Unpack[Common],
    ) -> None:
        spec = {"version": version, "build_options": build_options, "binary_path": binary_path}
        super().__init__(resource_name, namespace, spec, opts, **common)


class ProjectToken(ManagedPart, part=parts.PROJECT_TOKEN):
    """A token for a project's role, revoked when this is deleted.

    `expires_in` is a duration such as `720h`; without it the token never expires. `name` begins the
    token's ID and defaults to the resource's. A change to any argument mints a new token.
    """

    token: pulumi.Output[str]
    """A secret."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        project: pulumi.Input[str],
        role: pulumi.Input[str],
        expires_in: pulumi.Input[str] | None = None,
        name: pulumi.Input[str] | None = None,
        namespace: pulumi.Input[str] = DEFAULT_NAMESPACE,
        **common: Unpack[Common],
    ) -> None:
        name = resource_name if name is None else name
        spec = {"project": project, "role": role, "name": name, "expires_in": expires_in}
        super().__init__(resource_name, namespace, spec, opts, **common)
        self.token = self._secret_output("token")
