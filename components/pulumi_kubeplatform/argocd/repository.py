"""Repositories, and credentials for many of them at once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Required, TypedDict, Unpack

import pulumi

from kubeplatform.families.argocd.kinds import REPO_CREDS, REPOSITORY
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform._runtime.resource import refuse_stray_keywords
from pulumi_kubeplatform.argocd._secret import LabelledSecret

if TYPE_CHECKING:
    from pulumi_kubeplatform.inputs import ObjectMetaInput


class RepoCredsArgs(TypedDict, total=False):
    url: Required[pulumi.Input[str]]
    type: pulumi.Input[Literal["git", "helm", "oci"]]
    """Defaults to git."""
    username: pulumi.Input[str]
    password: pulumi.Input[str]
    bearer_token: pulumi.Input[str]
    force_http_basic_auth: pulumi.Input[bool]
    ssh_private_key: pulumi.Input[str]
    tls_client_cert_data: pulumi.Input[str]
    tls_client_cert_key: pulumi.Input[str]
    github_app_id: pulumi.Input[int | str]
    github_app_installation_id: pulumi.Input[int | str]
    github_app_private_key: pulumi.Input[str]
    github_app_enterprise_base_url: pulumi.Input[str]
    gcp_service_account_key: pulumi.Input[str]
    use_azure_workload_identity: pulumi.Input[bool]
    azure_service_principal_client_id: pulumi.Input[str]
    azure_service_principal_client_secret: pulumi.Input[str]
    azure_service_principal_tenant_id: pulumi.Input[str]
    azure_active_directory_endpoint: pulumi.Input[str]
    enable_oci: pulumi.Input[bool]
    """For a Helm repository in an OCI registry, whose `url` then has no scheme."""
    insecure_oci_force_http: pulumi.Input[bool]
    proxy: pulumi.Input[str]
    no_proxy: pulumi.Input[str]


class RepositoryArgs(RepoCredsArgs, total=False):
    name: pulumi.Input[str]
    """What a Helm chart's dependencies call this repository."""
    insecure: pulumi.Input[bool]
    """Do not verify the server's certificate or host key."""
    insecure_ignore_host_key: pulumi.Input[bool]
    enable_lfs: pulumi.Input[bool]
    depth: pulumi.Input[int]
    """Clone only this many commits."""
    webhook_manifest_cache_warm_disabled: pulumi.Input[bool]


class _RepoCredsKeywords(RepoCredsArgs, Common):
    pass


class _RepositoryKeywords(RepositoryArgs, Common):
    pass


class Repository(LabelledSecret, kind=REPOSITORY):
    """A Git, Helm or OCI repository. With `project`, only that project may use it, and need not list it."""

    url: pulumi.Output[str]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        project: pulumi.Input[str] | None = None,
        **keywords: Unpack[_RepositoryKeywords],
    ) -> None:
        own, common = _split(f'Repository "{resource_name}"', keywords, RepositoryArgs)
        super().__init__(resource_name, "repository", metadata, {**own, "project": project}, opts, **common)
        self.url = self._once_written(own.get("url", ""))


class RepoCreds(LabelledSecret, kind=REPO_CREDS):
    """Credentials for every repository that has none of its own, and whose URL starts with `url`."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        **keywords: Unpack[_RepoCredsKeywords],
    ) -> None:
        own, common = _split(f'RepoCreds "{resource_name}"', keywords, RepoCredsArgs)
        super().__init__(resource_name, "repo-creds", metadata, own, opts, **common)


def _split(label: str, keywords: Mapping[str, Any], arguments: type) -> tuple[dict[str, Any], Any]:
    """The keys of the Secret, and the keywords that every resource takes."""
    refuse_stray_keywords(label, keywords, ["metadata", *arguments.__annotations__])
    own = {key: value for key, value in keywords.items() if key in arguments.__annotations__}
    return own, {key: value for key, value in keywords.items() if key not in own}
