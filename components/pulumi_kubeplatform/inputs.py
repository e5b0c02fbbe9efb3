# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""Typed inputs for the Kubernetes types that other kinds embed.

`FooArgs` is a dictionary. `FooInput` is that, or the same type from pulumi-kubernetes.
"""

from __future__ import annotations

from collections.abc import Awaitable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Required, TypeAlias, TypedDict, TypeVar

if TYPE_CHECKING:
    import pulumi_kubernetes as k8s
    from pulumi import Input, Output

    _T = TypeVar("_T")
    Later: TypeAlias = Output[_T] | Awaitable[_T]
    """The rest of `Input`, for deep types. Naming such a type three times at each level of it would
    make mypy take minutes to word one error."""


class SecretKeySelectorArgs(TypedDict, total=False):
    name: Input[str | None]
    key: Required[Input[str]]
    optional: Input[bool | None]


SecretKeySelectorInput: TypeAlias = "SecretKeySelectorArgs | k8s.core.v1.SecretKeySelectorArgs"


class ConfigMapKeySelectorArgs(TypedDict, total=False):
    name: Input[str | None]
    key: Required[Input[str]]
    optional: Input[bool | None]


ConfigMapKeySelectorInput: TypeAlias = "ConfigMapKeySelectorArgs | k8s.core.v1.ConfigMapKeySelectorArgs"


class ObjectFieldSelectorArgs(TypedDict, total=False):
    field_path: Required[Input[str]]
    api_version: Input[str | None]


ObjectFieldSelectorInput: TypeAlias = "ObjectFieldSelectorArgs | k8s.core.v1.ObjectFieldSelectorArgs"


class ResourceFieldSelectorArgs(TypedDict, total=False):
    resource: Required[Input[str]]
    container_name: Input[str | None]
    divisor: Input[int | str | None]


ResourceFieldSelectorInput: TypeAlias = "ResourceFieldSelectorArgs | k8s.core.v1.ResourceFieldSelectorArgs"


class EnvVarSourceArgs(TypedDict, total=False):
    config_map_key_ref: Input[ConfigMapKeySelectorInput | None]
    secret_key_ref: Input[SecretKeySelectorInput | None]
    field_ref: Input[ObjectFieldSelectorInput | None]
    resource_field_ref: Input[ResourceFieldSelectorInput | None]


EnvVarSourceInput: TypeAlias = "EnvVarSourceArgs | k8s.core.v1.EnvVarSourceArgs"


class EnvVarArgs(TypedDict, total=False):
    name: Required[Input[str]]
    value: Input[str | None]
    value_from: EnvVarSourceInput | Later[Any] | None


EnvVarInput: TypeAlias = "EnvVarArgs | k8s.core.v1.EnvVarArgs"


class OwnerReferenceArgs(TypedDict, total=False):
    api_version: Required[Input[str]]
    kind: Required[Input[str]]
    name: Required[Input[str]]
    uid: Required[Input[str]]
    block_owner_deletion: Input[bool | None]
    controller: Input[bool | None]


OwnerReferenceInput: TypeAlias = "OwnerReferenceArgs | k8s.meta.v1.OwnerReferenceArgs"


class ObjectMetaArgs(TypedDict, total=False):
    """The part of an object's metadata that its author writes."""

    name: Input[str | None]
    """For a resource, this defaults to its logical name."""
    generate_name: Input[str | None]
    """For templates. A resource needs a fixed name."""
    namespace: Input[str | None]
    labels: Input[Mapping[str, Input[str]] | None]
    annotations: Input[Mapping[str, Input[str]] | None]
    finalizers: Input[Sequence[Input[str]] | None]
    owner_references: Input[Sequence[Input[OwnerReferenceInput]] | None]
    creation_timestamp: Input[str | None]
    """Has no effect. Go programs write it as null in every template that they export."""


ObjectMetaInput: TypeAlias = "ObjectMetaArgs | k8s.meta.v1.ObjectMetaArgs"


class LabelSelectorRequirementArgs(TypedDict, total=False):
    key: Required[Input[str]]
    operator: Required[Input[str]]
    """`In`, `NotIn`, `Exists` or `DoesNotExist`."""
    values: Input[Sequence[Input[str]] | None]


LabelSelectorRequirementInput: TypeAlias = (
    "LabelSelectorRequirementArgs | k8s.meta.v1.LabelSelectorRequirementArgs"
)


class LabelSelectorArgs(TypedDict, total=False):
    match_labels: Input[Mapping[str, Input[str]] | None]
    match_expressions: Input[Sequence[Input[LabelSelectorRequirementInput]] | None]


LabelSelectorInput: TypeAlias = "LabelSelectorArgs | k8s.meta.v1.LabelSelectorArgs"


class LocalObjectReferenceArgs(TypedDict, total=False):
    name: Input[str | None]


LocalObjectReferenceInput: TypeAlias = "LocalObjectReferenceArgs | k8s.core.v1.LocalObjectReferenceArgs"


class SecretReferenceArgs(TypedDict, total=False):
    name: Input[str | None]
    namespace: Input[str | None]


SecretReferenceInput: TypeAlias = "SecretReferenceArgs | k8s.core.v1.SecretReferenceArgs"


class PolicyRuleArgs(TypedDict, total=False):
    verbs: Required[Input[Sequence[Input[str]]]]
    api_groups: Input[Sequence[Input[str]] | None]
    resources: Input[Sequence[Input[str]] | None]
    resource_names: Input[Sequence[Input[str]] | None]
    non_resource_urls: Input[Sequence[Input[str]] | None]


PolicyRuleInput: TypeAlias = "PolicyRuleArgs | k8s.rbac.v1.PolicyRuleArgs"


class AggregationRuleArgs(TypedDict, total=False):
    cluster_role_selectors: Sequence[LabelSelectorInput | Later[Any]] | Later[Sequence[Any] | None] | None


AggregationRuleInput: TypeAlias = "AggregationRuleArgs | k8s.rbac.v1.AggregationRuleArgs"


class ResourceClaimArgs(TypedDict, total=False):
    name: Required[Input[str]]
    request: Input[str | None]


ResourceClaimInput: TypeAlias = "ResourceClaimArgs | k8s.core.v1.ResourceClaimArgs"


class ResourceRequirementsArgs(TypedDict, total=False):
    requests: Input[Mapping[str, Input[int | str]] | None]
    limits: Input[Mapping[str, Input[int | str]] | None]
    claims: Input[Sequence[Input[ResourceClaimInput]] | None]


ResourceRequirementsInput: TypeAlias = "ResourceRequirementsArgs | k8s.core.v1.ResourceRequirementsArgs"


class TaintArgs(TypedDict, total=False):
    key: Required[Input[str]]
    value: Input[str | None]
    effect: Required[Input[str]]
    """`NoSchedule`, `PreferNoSchedule` or `NoExecute`."""
    time_added: Input[str | None]


TaintInput: TypeAlias = "TaintArgs | k8s.core.v1.TaintArgs"


class TolerationArgs(TypedDict, total=False):
    key: Input[str | None]
    """Left out, with the operator `Exists`, it stands for every taint."""
    operator: Input[str | None]
    """`Equal`, the default, or `Exists`."""
    value: Input[str | None]
    effect: Input[str | None]
    """Left out, it stands for every effect."""
    toleration_seconds: Input[int | None]


TolerationInput: TypeAlias = "TolerationArgs | k8s.core.v1.TolerationArgs"


class NodeSelectorRequirementArgs(TypedDict, total=False):
    key: Required[Input[str]]
    operator: Required[Input[str]]
    """`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`."""
    values: Input[Sequence[Input[str]] | None]


NodeSelectorRequirementInput: TypeAlias = (
    "NodeSelectorRequirementArgs | k8s.core.v1.NodeSelectorRequirementArgs"
)


class AppArmorProfileArgs(TypedDict, total=False):
    type: Required[Input[str]]
    localhost_profile: Input[str | None]


AppArmorProfileInput: TypeAlias = "AppArmorProfileArgs | k8s.core.v1.AppArmorProfileArgs"


class SeccompProfileArgs(TypedDict, total=False):
    type: Required[Input[str]]
    localhost_profile: Input[str | None]


SeccompProfileInput: TypeAlias = "SeccompProfileArgs | k8s.core.v1.SeccompProfileArgs"


class SELinuxOptionsArgs(TypedDict, total=False):
    user: Input[str | None]
    role: Input[str | None]
    type: Input[str | None]
    level: Input[str | None]


SELinuxOptionsInput: TypeAlias = "SELinuxOptionsArgs | k8s.core.v1.SELinuxOptionsArgs"


class WindowsSecurityContextOptionsArgs(TypedDict, total=False):
    gmsa_credential_spec: Input[str | None]
    gmsa_credential_spec_name: Input[str | None]
    host_process: Input[bool | None]
    run_as_user_name: Input[str | None]


WindowsSecurityContextOptionsInput: TypeAlias = (
    "WindowsSecurityContextOptionsArgs | k8s.core.v1.WindowsSecurityContextOptionsArgs"
)


class CapabilitiesArgs(TypedDict, total=False):
    add: Input[Sequence[Input[str]] | None]
    drop: Input[Sequence[Input[str]] | None]


CapabilitiesInput: TypeAlias = "CapabilitiesArgs | k8s.core.v1.CapabilitiesArgs"


class SysctlArgs(TypedDict, total=False):
    name: Required[Input[str]]
    value: Required[Input[str]]


SysctlInput: TypeAlias = "SysctlArgs | k8s.core.v1.SysctlArgs"


class SecurityContextArgs(TypedDict, total=False):
    run_as_user: Input[int | None]
    run_as_group: Input[int | None]
    run_as_non_root: Input[bool | None]
    privileged: Input[bool | None]
    allow_privilege_escalation: Input[bool | None]
    capabilities: Input[CapabilitiesInput | None]
    read_only_root_filesystem: Input[bool | None]
    proc_mount: Input[str | None]
    app_armor_profile: Input[AppArmorProfileInput | None]
    seccomp_profile: Input[SeccompProfileInput | None]
    se_linux_options: Input[SELinuxOptionsInput | None]
    windows_options: Input[WindowsSecurityContextOptionsInput | None]


SecurityContextInput: TypeAlias = "SecurityContextArgs | k8s.core.v1.SecurityContextArgs"


class PodSecurityContextArgs(TypedDict, total=False):
    run_as_user: Input[int | None]
    run_as_group: Input[int | None]
    run_as_non_root: Input[bool | None]
    fs_group: Input[int | None]
    fs_group_change_policy: Input[str | None]
    supplemental_groups: Input[Sequence[Input[int]] | None]
    supplemental_groups_policy: Input[str | None]
    sysctls: Input[Sequence[Input[SysctlInput]] | None]
    app_armor_profile: Input[AppArmorProfileInput | None]
    seccomp_profile: Input[SeccompProfileInput | None]
    se_linux_options: Input[SELinuxOptionsInput | None]
    se_linux_change_policy: Input[str | None]
    windows_options: Input[WindowsSecurityContextOptionsInput | None]


PodSecurityContextInput: TypeAlias = "PodSecurityContextArgs | k8s.core.v1.PodSecurityContextArgs"


class CSIVolumeSourceArgs(TypedDict, total=False):
    driver: Required[Input[str]]
    volume_attributes: Input[Mapping[str, Input[str]] | None]
    node_publish_secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


CSIVolumeSourceInput: TypeAlias = "CSIVolumeSourceArgs | k8s.core.v1.CSIVolumeSourceArgs"


class NFSVolumeSourceArgs(TypedDict, total=False):
    server: Required[Input[str]]
    path: Required[Input[str]]
    read_only: Input[bool | None]


NFSVolumeSourceInput: TypeAlias = "NFSVolumeSourceArgs | k8s.core.v1.NFSVolumeSourceArgs"


class AWSElasticBlockStoreVolumeSourceArgs(TypedDict, total=False):
    volume_id: Required[Input[str]]
    partition: Input[int | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


AWSElasticBlockStoreVolumeSourceInput: TypeAlias = (
    "AWSElasticBlockStoreVolumeSourceArgs | k8s.core.v1.AWSElasticBlockStoreVolumeSourceArgs"
)


class AzureDiskVolumeSourceArgs(TypedDict, total=False):
    disk_name: Required[Input[str]]
    disk_uri: Required[Input[str]]
    kind: Input[str | None]
    caching_mode: Input[str | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


AzureDiskVolumeSourceInput: TypeAlias = "AzureDiskVolumeSourceArgs | k8s.core.v1.AzureDiskVolumeSourceArgs"


class AzureFileVolumeSourceArgs(TypedDict, total=False):
    share_name: Required[Input[str]]
    secret_name: Required[Input[str]]
    read_only: Input[bool | None]


AzureFileVolumeSourceInput: TypeAlias = "AzureFileVolumeSourceArgs | k8s.core.v1.AzureFileVolumeSourceArgs"


class CephFSVolumeSourceArgs(TypedDict, total=False):
    monitors: Required[Input[Sequence[Input[str]]]]
    path: Input[str | None]
    user: Input[str | None]
    secret_file: Input[str | None]
    secret_ref: Input[LocalObjectReferenceInput | None]
    read_only: Input[bool | None]


CephFSVolumeSourceInput: TypeAlias = "CephFSVolumeSourceArgs | k8s.core.v1.CephFSVolumeSourceArgs"


class CinderVolumeSourceArgs(TypedDict, total=False):
    volume_id: Required[Input[str]]
    secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


CinderVolumeSourceInput: TypeAlias = "CinderVolumeSourceArgs | k8s.core.v1.CinderVolumeSourceArgs"


class FCVolumeSourceArgs(TypedDict, total=False):
    target_wwns: Input[Sequence[Input[str]] | None]
    lun: Input[int | None]
    wwids: Input[Sequence[Input[str]] | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


FCVolumeSourceInput: TypeAlias = "FCVolumeSourceArgs | k8s.core.v1.FCVolumeSourceArgs"


class FlexVolumeSourceArgs(TypedDict, total=False):
    driver: Required[Input[str]]
    options: Input[Mapping[str, Input[str]] | None]
    secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


FlexVolumeSourceInput: TypeAlias = "FlexVolumeSourceArgs | k8s.core.v1.FlexVolumeSourceArgs"


class FlockerVolumeSourceArgs(TypedDict, total=False):
    dataset_name: Input[str | None]
    dataset_uuid: Input[str | None]


FlockerVolumeSourceInput: TypeAlias = "FlockerVolumeSourceArgs | k8s.core.v1.FlockerVolumeSourceArgs"


class GCEPersistentDiskVolumeSourceArgs(TypedDict, total=False):
    pd_name: Required[Input[str]]
    partition: Input[int | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


GCEPersistentDiskVolumeSourceInput: TypeAlias = (
    "GCEPersistentDiskVolumeSourceArgs | k8s.core.v1.GCEPersistentDiskVolumeSourceArgs"
)


class GitRepoVolumeSourceArgs(TypedDict, total=False):
    repository: Required[Input[str]]
    revision: Input[str | None]
    directory: Input[str | None]


GitRepoVolumeSourceInput: TypeAlias = "GitRepoVolumeSourceArgs | k8s.core.v1.GitRepoVolumeSourceArgs"


class GlusterfsVolumeSourceArgs(TypedDict, total=False):
    endpoints: Required[Input[str]]
    path: Required[Input[str]]
    read_only: Input[bool | None]


GlusterfsVolumeSourceInput: TypeAlias = "GlusterfsVolumeSourceArgs | k8s.core.v1.GlusterfsVolumeSourceArgs"


class ISCSIVolumeSourceArgs(TypedDict, total=False):
    target_portal: Required[Input[str]]
    iqn: Required[Input[str]]
    lun: Required[Input[int]]
    portals: Input[Sequence[Input[str]] | None]
    initiator_name: Input[str | None]
    iscsi_interface: Input[str | None]
    chap_auth_discovery: Input[bool | None]
    chap_auth_session: Input[bool | None]
    secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


ISCSIVolumeSourceInput: TypeAlias = "ISCSIVolumeSourceArgs | k8s.core.v1.ISCSIVolumeSourceArgs"


class PhotonPersistentDiskVolumeSourceArgs(TypedDict, total=False):
    pd_id: Required[Input[str]]
    fs_type: Input[str | None]


PhotonPersistentDiskVolumeSourceInput: TypeAlias = (
    "PhotonPersistentDiskVolumeSourceArgs | k8s.core.v1.PhotonPersistentDiskVolumeSourceArgs"
)


class PortworxVolumeSourceArgs(TypedDict, total=False):
    volume_id: Required[Input[str]]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


PortworxVolumeSourceInput: TypeAlias = "PortworxVolumeSourceArgs | k8s.core.v1.PortworxVolumeSourceArgs"


class QuobyteVolumeSourceArgs(TypedDict, total=False):
    registry: Required[Input[str]]
    volume: Required[Input[str]]
    tenant: Input[str | None]
    user: Input[str | None]
    group: Input[str | None]
    read_only: Input[bool | None]


QuobyteVolumeSourceInput: TypeAlias = "QuobyteVolumeSourceArgs | k8s.core.v1.QuobyteVolumeSourceArgs"


class RBDVolumeSourceArgs(TypedDict, total=False):
    monitors: Required[Input[Sequence[Input[str]]]]
    image: Required[Input[str]]
    pool: Input[str | None]
    user: Input[str | None]
    keyring: Input[str | None]
    secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


RBDVolumeSourceInput: TypeAlias = "RBDVolumeSourceArgs | k8s.core.v1.RBDVolumeSourceArgs"


class ScaleIOVolumeSourceArgs(TypedDict, total=False):
    gateway: Required[Input[str]]
    system: Required[Input[str]]
    secret_ref: Required[Input[LocalObjectReferenceInput]]
    ssl_enabled: Input[bool | None]
    protection_domain: Input[str | None]
    storage_pool: Input[str | None]
    storage_mode: Input[str | None]
    volume_name: Input[str | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


ScaleIOVolumeSourceInput: TypeAlias = "ScaleIOVolumeSourceArgs | k8s.core.v1.ScaleIOVolumeSourceArgs"


class StorageOSVolumeSourceArgs(TypedDict, total=False):
    volume_name: Input[str | None]
    volume_namespace: Input[str | None]
    secret_ref: Input[LocalObjectReferenceInput | None]
    fs_type: Input[str | None]
    read_only: Input[bool | None]


StorageOSVolumeSourceInput: TypeAlias = "StorageOSVolumeSourceArgs | k8s.core.v1.StorageOSVolumeSourceArgs"


class VsphereVirtualDiskVolumeSourceArgs(TypedDict, total=False):
    volume_path: Required[Input[str]]
    storage_policy_id: Input[str | None]
    storage_policy_name: Input[str | None]
    fs_type: Input[str | None]


VsphereVirtualDiskVolumeSourceInput: TypeAlias = (
    "VsphereVirtualDiskVolumeSourceArgs | k8s.core.v1.VsphereVirtualDiskVolumeSourceArgs"
)


class VolumeMountArgs(TypedDict, total=False):
    name: Required[Input[str]]
    mount_path: Required[Input[str]]
    sub_path: Input[str | None]
    sub_path_expr: Input[str | None]
    mount_propagation: Input[str | None]
    read_only: Input[bool | None]
    recursive_read_only: Input[str | None]


VolumeMountInput: TypeAlias = "VolumeMountArgs | k8s.core.v1.VolumeMountArgs"


class HostPathVolumeSourceArgs(TypedDict, total=False):
    path: Required[Input[str]]
    type: Input[str | None]


HostPathVolumeSourceInput: TypeAlias = "HostPathVolumeSourceArgs | k8s.core.v1.HostPathVolumeSourceArgs"


class EmptyDirVolumeSourceArgs(TypedDict, total=False):
    medium: Input[str | None]
    size_limit: Input[int | str | None]


EmptyDirVolumeSourceInput: TypeAlias = "EmptyDirVolumeSourceArgs | k8s.core.v1.EmptyDirVolumeSourceArgs"


class ImageVolumeSourceArgs(TypedDict, total=False):
    reference: Input[str | None]
    pull_policy: Input[str | None]


ImageVolumeSourceInput: TypeAlias = "ImageVolumeSourceArgs | k8s.core.v1.ImageVolumeSourceArgs"


class KeyToPathArgs(TypedDict, total=False):
    key: Required[Input[str]]
    path: Required[Input[str]]
    mode: Input[int | None]


KeyToPathInput: TypeAlias = "KeyToPathArgs | k8s.core.v1.KeyToPathArgs"


class ConfigMapVolumeSourceArgs(TypedDict, total=False):
    name: Input[str | None]
    items: Input[Sequence[Input[KeyToPathInput]] | None]
    default_mode: Input[int | None]
    optional: Input[bool | None]


ConfigMapVolumeSourceInput: TypeAlias = "ConfigMapVolumeSourceArgs | k8s.core.v1.ConfigMapVolumeSourceArgs"


class SecretVolumeSourceArgs(TypedDict, total=False):
    secret_name: Input[str | None]
    items: Input[Sequence[Input[KeyToPathInput]] | None]
    default_mode: Input[int | None]
    optional: Input[bool | None]


SecretVolumeSourceInput: TypeAlias = "SecretVolumeSourceArgs | k8s.core.v1.SecretVolumeSourceArgs"


class DownwardAPIVolumeFileArgs(TypedDict, total=False):
    path: Required[Input[str]]
    field_ref: Input[ObjectFieldSelectorInput | None]
    resource_field_ref: Input[ResourceFieldSelectorInput | None]
    mode: Input[int | None]


DownwardAPIVolumeFileInput: TypeAlias = "DownwardAPIVolumeFileArgs | k8s.core.v1.DownwardAPIVolumeFileArgs"


class DownwardAPIVolumeSourceArgs(TypedDict, total=False):
    items: Sequence[DownwardAPIVolumeFileInput | Later[Any]] | Later[Sequence[Any] | None] | None
    default_mode: Input[int | None]


DownwardAPIVolumeSourceInput: TypeAlias = (
    "DownwardAPIVolumeSourceArgs | k8s.core.v1.DownwardAPIVolumeSourceArgs"
)


class ConfigMapProjectionArgs(TypedDict, total=False):
    name: Input[str | None]
    items: Input[Sequence[Input[KeyToPathInput]] | None]
    optional: Input[bool | None]


ConfigMapProjectionInput: TypeAlias = "ConfigMapProjectionArgs | k8s.core.v1.ConfigMapProjectionArgs"


class SecretProjectionArgs(TypedDict, total=False):
    name: Input[str | None]
    items: Input[Sequence[Input[KeyToPathInput]] | None]
    optional: Input[bool | None]


SecretProjectionInput: TypeAlias = "SecretProjectionArgs | k8s.core.v1.SecretProjectionArgs"


class DownwardAPIProjectionArgs(TypedDict, total=False):
    items: Sequence[DownwardAPIVolumeFileInput | Later[Any]] | Later[Sequence[Any] | None] | None


DownwardAPIProjectionInput: TypeAlias = "DownwardAPIProjectionArgs | k8s.core.v1.DownwardAPIProjectionArgs"


class ServiceAccountTokenProjectionArgs(TypedDict, total=False):
    path: Required[Input[str]]
    audience: Input[str | None]
    expiration_seconds: Input[int | None]


ServiceAccountTokenProjectionInput: TypeAlias = (
    "ServiceAccountTokenProjectionArgs | k8s.core.v1.ServiceAccountTokenProjectionArgs"
)


class ClusterTrustBundleProjectionArgs(TypedDict, total=False):
    path: Required[Input[str]]
    name: Input[str | None]
    signer_name: Input[str | None]
    label_selector: LabelSelectorInput | Later[Any] | None
    optional: Input[bool | None]


ClusterTrustBundleProjectionInput: TypeAlias = (
    "ClusterTrustBundleProjectionArgs | k8s.core.v1.ClusterTrustBundleProjectionArgs"
)


class VolumeProjectionArgs(TypedDict, total=False):
    config_map: ConfigMapProjectionInput | Later[Any] | None
    secret: SecretProjectionInput | Later[Any] | None
    downward_api: DownwardAPIProjectionInput | Later[Any] | None
    service_account_token: Input[ServiceAccountTokenProjectionInput | None]
    cluster_trust_bundle: ClusterTrustBundleProjectionInput | Later[Any] | None


VolumeProjectionInput: TypeAlias = "VolumeProjectionArgs | k8s.core.v1.VolumeProjectionArgs"


class ProjectedVolumeSourceArgs(TypedDict, total=False):
    sources: Sequence[VolumeProjectionInput | Later[Any]] | Later[Sequence[Any] | None] | None
    default_mode: Input[int | None]


ProjectedVolumeSourceInput: TypeAlias = "ProjectedVolumeSourceArgs | k8s.core.v1.ProjectedVolumeSourceArgs"


class PersistentVolumeClaimVolumeSourceArgs(TypedDict, total=False):
    claim_name: Required[Input[str]]
    read_only: Input[bool | None]


PersistentVolumeClaimVolumeSourceInput: TypeAlias = (
    "PersistentVolumeClaimVolumeSourceArgs | k8s.core.v1.PersistentVolumeClaimVolumeSourceArgs"
)


class TypedLocalObjectReferenceArgs(TypedDict, total=False):
    api_group: Input[str | None]
    kind: Required[Input[str]]
    name: Required[Input[str]]


TypedLocalObjectReferenceInput: TypeAlias = (
    "TypedLocalObjectReferenceArgs | k8s.core.v1.TypedLocalObjectReferenceArgs"
)


class TypedObjectReferenceArgs(TypedDict, total=False):
    api_group: Input[str | None]
    kind: Required[Input[str]]
    name: Required[Input[str]]
    namespace: Input[str | None]


TypedObjectReferenceInput: TypeAlias = "TypedObjectReferenceArgs | k8s.core.v1.TypedObjectReferenceArgs"


class VolumeResourceRequirementsArgs(TypedDict, total=False):
    requests: Input[Mapping[str, Input[int | str]] | None]
    limits: Input[Mapping[str, Input[int | str]] | None]


VolumeResourceRequirementsInput: TypeAlias = (
    "VolumeResourceRequirementsArgs | k8s.core.v1.VolumeResourceRequirementsArgs"
)


class PersistentVolumeClaimSpecArgs(TypedDict, total=False):
    access_modes: Input[Sequence[Input[str]] | None]
    resources: Input[VolumeResourceRequirementsInput | None]
    storage_class_name: Input[str | None]
    volume_attributes_class_name: Input[str | None]
    volume_mode: Input[str | None]
    volume_name: Input[str | None]
    selector: LabelSelectorInput | Later[Any] | None
    data_source: Input[TypedLocalObjectReferenceInput | None]
    data_source_ref: Input[TypedObjectReferenceInput | None]


PersistentVolumeClaimSpecInput: TypeAlias = (
    "PersistentVolumeClaimSpecArgs | k8s.core.v1.PersistentVolumeClaimSpecArgs"
)


class PersistentVolumeClaimTemplateArgs(TypedDict, total=False):
    metadata: ObjectMetaInput | Later[Any] | None
    spec: Required[PersistentVolumeClaimSpecInput | Later[Any]]


PersistentVolumeClaimTemplateInput: TypeAlias = (
    "PersistentVolumeClaimTemplateArgs | k8s.core.v1.PersistentVolumeClaimTemplateArgs"
)


class EphemeralVolumeSourceArgs(TypedDict, total=False):
    volume_claim_template: PersistentVolumeClaimTemplateInput | Later[Any] | None


EphemeralVolumeSourceInput: TypeAlias = "EphemeralVolumeSourceArgs | k8s.core.v1.EphemeralVolumeSourceArgs"


class VolumeArgs(TypedDict, total=False):
    name: Required[Input[str]]
    host_path: Input[HostPathVolumeSourceInput | None]
    empty_dir: Input[EmptyDirVolumeSourceInput | None]
    config_map: ConfigMapVolumeSourceInput | Later[Any] | None
    secret: SecretVolumeSourceInput | Later[Any] | None
    downward_api: DownwardAPIVolumeSourceInput | Later[Any] | None
    projected: ProjectedVolumeSourceInput | Later[Any] | None
    image: Input[ImageVolumeSourceInput | None]
    persistent_volume_claim: Input[PersistentVolumeClaimVolumeSourceInput | None]
    ephemeral: EphemeralVolumeSourceInput | Later[Any] | None
    csi: CSIVolumeSourceInput | Later[Any] | None
    nfs: Input[NFSVolumeSourceInput | None]
    aws_elastic_block_store: Input[AWSElasticBlockStoreVolumeSourceInput | None]
    azure_disk: Input[AzureDiskVolumeSourceInput | None]
    azure_file: Input[AzureFileVolumeSourceInput | None]
    cephfs: CephFSVolumeSourceInput | Later[Any] | None
    cinder: CinderVolumeSourceInput | Later[Any] | None
    fc: Input[FCVolumeSourceInput | None]
    flex_volume: FlexVolumeSourceInput | Later[Any] | None
    flocker: Input[FlockerVolumeSourceInput | None]
    gce_persistent_disk: Input[GCEPersistentDiskVolumeSourceInput | None]
    git_repo: Input[GitRepoVolumeSourceInput | None]
    glusterfs: Input[GlusterfsVolumeSourceInput | None]
    iscsi: ISCSIVolumeSourceInput | Later[Any] | None
    photon_persistent_disk: Input[PhotonPersistentDiskVolumeSourceInput | None]
    portworx_volume: Input[PortworxVolumeSourceInput | None]
    quobyte: Input[QuobyteVolumeSourceInput | None]
    rbd: RBDVolumeSourceInput | Later[Any] | None
    scale_io: ScaleIOVolumeSourceInput | Later[Any] | None
    storageos: StorageOSVolumeSourceInput | Later[Any] | None
    vsphere_volume: Input[VsphereVirtualDiskVolumeSourceInput | None]


VolumeInput: TypeAlias = "VolumeArgs | k8s.core.v1.VolumeArgs"
