"""Applications and their projects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Unpack

import pulumi

from kubeplatform.families.argocd.kinds import APP_PROJECT, APPLICATION
from kubeplatform.families.argocd.models.application import ApplicationStatus
from kubeplatform.families.argocd.names import RESOURCES_FINALIZER
from kubeplatform.model.values import Manifest, dig, with_metadata
from pulumi_kubeplatform._runtime import Common, ManagedObject

if TYPE_CHECKING:
    from pulumi_kubeplatform.argocd.inputs import ApplicationSpecArgs, AppProjectSpecArgs
    from pulumi_kubeplatform.inputs import ObjectMetaInput

_FINALIZERS = {True: RESOURCES_FINALIZER, "background": f"{RESOURCES_FINALIZER}/background"}


class AppProject(ManagedObject[None], kind=APP_PROJECT):
    """What a group of Applications may deploy, from where, to where and when."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[AppProjectSpecArgs],
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, {"metadata": metadata, "spec": spec}, opts, **common)


class Application(ManagedObject[ApplicationStatus], kind=APPLICATION, status=ApplicationStatus):
    """An Application, ready once Argo CD reports the new spec Synced and Healthy.

    `sync=True` starts a sync after each change of the spec. Deleting the Application leaves its
    workloads running, unless `cascade` is True or `"background"`.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[ApplicationSpecArgs],
        sync: bool = False,
        cascade: bool | Literal["background"] = False,
        **common: Unpack[Common],
    ) -> None:
        if cascade not in (False, *_FINALIZERS):
            raise pulumi.RunError(f'Application {resource_name}: cascade must be True, False or "background"')
        self._finalizer = _FINALIZERS.get(cascade)
        super().__init__(
            resource_name, {"metadata": metadata, "spec": spec}, opts, options={"sync": sync}, **common
        )

    def _manifest(self, body: Manifest) -> Manifest:
        manifest = super()._manifest(body)
        own = dig(manifest, "metadata", "finalizers")
        if (
            not self._finalizer
            or not isinstance(manifest["metadata"], dict)
            or not isinstance(own, list | None)
        ):
            return manifest
        others = [name for name in own or () if not isinstance(name, str) or name != self._finalizer]
        return with_metadata(manifest, finalizers=[*others, self._finalizer])
