"""Volumes whose storage lies outside the cluster. Most have given way to CSI drivers."""

from pydantic import Field

from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes.meta import LocalObjectReference


class CSIVolumeSource(Model):
    kubernetes_input = "core.v1.CSIVolumeSourceArgs"

    driver: str
    volume_attributes: dict[str, str] | None = None
    node_publish_secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class NFSVolumeSource(Model):
    kubernetes_input = "core.v1.NFSVolumeSourceArgs"

    server: str
    path: str
    read_only: bool | None = None


class AWSElasticBlockStoreVolumeSource(Model):
    kubernetes_input = "core.v1.AWSElasticBlockStoreVolumeSourceArgs"

    volume_id: str = Field(alias="volumeID")
    partition: int | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class AzureDiskVolumeSource(Model):
    kubernetes_input = "core.v1.AzureDiskVolumeSourceArgs"

    disk_name: str
    disk_uri: str = Field(alias="diskURI")
    kind: str | None = None
    caching_mode: str | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class AzureFileVolumeSource(Model):
    kubernetes_input = "core.v1.AzureFileVolumeSourceArgs"

    share_name: str
    secret_name: str
    read_only: bool | None = None


class CephFSVolumeSource(Model):
    kubernetes_input = "core.v1.CephFSVolumeSourceArgs"

    monitors: list[str]
    path: str | None = None
    user: str | None = None
    secret_file: str | None = None
    secret_ref: LocalObjectReference | None = None
    read_only: bool | None = None


class CinderVolumeSource(Model):
    kubernetes_input = "core.v1.CinderVolumeSourceArgs"

    volume_id: str = Field(alias="volumeID")
    secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class FCVolumeSource(Model):
    kubernetes_input = "core.v1.FCVolumeSourceArgs"

    target_wwns: list[str] | None = Field(None, alias="targetWWNs")
    lun: int | None = None
    wwids: list[str] | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class FlexVolumeSource(Model):
    kubernetes_input = "core.v1.FlexVolumeSourceArgs"

    driver: str
    options: dict[str, str] | None = None
    secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class FlockerVolumeSource(Model):
    kubernetes_input = "core.v1.FlockerVolumeSourceArgs"

    dataset_name: str | None = None
    dataset_uuid: str | None = Field(None, alias="datasetUUID")


class GCEPersistentDiskVolumeSource(Model):
    kubernetes_input = "core.v1.GCEPersistentDiskVolumeSourceArgs"

    pd_name: str
    partition: int | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class GitRepoVolumeSource(Model):
    kubernetes_input = "core.v1.GitRepoVolumeSourceArgs"

    repository: str
    revision: str | None = None
    directory: str | None = None


class GlusterfsVolumeSource(Model):
    kubernetes_input = "core.v1.GlusterfsVolumeSourceArgs"

    endpoints: str
    path: str
    read_only: bool | None = None


class ISCSIVolumeSource(Model):
    kubernetes_input = "core.v1.ISCSIVolumeSourceArgs"

    target_portal: str
    iqn: str
    lun: int
    portals: list[str] | None = None
    initiator_name: str | None = None
    iscsi_interface: str | None = None
    chap_auth_discovery: bool | None = None
    chap_auth_session: bool | None = None
    secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class PhotonPersistentDiskVolumeSource(Model):
    kubernetes_input = "core.v1.PhotonPersistentDiskVolumeSourceArgs"

    pd_id: str = Field(alias="pdID")
    fs_type: str | None = None


class PortworxVolumeSource(Model):
    kubernetes_input = "core.v1.PortworxVolumeSourceArgs"

    volume_id: str = Field(alias="volumeID")
    fs_type: str | None = None
    read_only: bool | None = None


class QuobyteVolumeSource(Model):
    kubernetes_input = "core.v1.QuobyteVolumeSourceArgs"

    registry: str
    volume: str
    tenant: str | None = None
    user: str | None = None
    group: str | None = None
    read_only: bool | None = None


class RBDVolumeSource(Model):
    kubernetes_input = "core.v1.RBDVolumeSourceArgs"

    monitors: list[str]
    image: str
    pool: str | None = None
    user: str | None = None
    keyring: str | None = None
    secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class ScaleIOVolumeSource(Model):
    kubernetes_input = "core.v1.ScaleIOVolumeSourceArgs"

    gateway: str
    system: str
    secret_ref: LocalObjectReference
    ssl_enabled: bool | None = None
    protection_domain: str | None = None
    storage_pool: str | None = None
    storage_mode: str | None = None
    volume_name: str | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class StorageOSVolumeSource(Model):
    kubernetes_input = "core.v1.StorageOSVolumeSourceArgs"

    volume_name: str | None = None
    volume_namespace: str | None = None
    secret_ref: LocalObjectReference | None = None
    fs_type: str | None = None
    read_only: bool | None = None


class VsphereVirtualDiskVolumeSource(Model):
    kubernetes_input = "core.v1.VsphereVirtualDiskVolumeSourceArgs"

    volume_path: str
    storage_policy_id: str | None = Field(None, alias="storagePolicyID")
    storage_policy_name: str | None = None
    fs_type: str | None = None
