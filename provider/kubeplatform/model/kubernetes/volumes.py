"""A pod's volumes, and where its containers mount them."""

from pydantic import Field

from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes import volume_drivers as drivers
from kubeplatform.model.kubernetes.env import ObjectFieldSelector, ResourceFieldSelector
from kubeplatform.model.kubernetes.meta import LabelSelector, ObjectMeta
from kubeplatform.model.kubernetes.resources import Quantity


class VolumeMount(Model):
    kubernetes_input = "core.v1.VolumeMountArgs"

    name: str
    mount_path: str
    sub_path: str | None = None
    sub_path_expr: str | None = None
    mount_propagation: str | None = None
    read_only: bool | None = None
    recursive_read_only: str | None = None


class HostPathVolumeSource(Model):
    kubernetes_input = "core.v1.HostPathVolumeSourceArgs"

    path: str
    type: str | None = None


class EmptyDirVolumeSource(Model):
    kubernetes_input = "core.v1.EmptyDirVolumeSourceArgs"

    medium: str | None = None
    size_limit: Quantity | None = None


class ImageVolumeSource(Model):
    kubernetes_input = "core.v1.ImageVolumeSourceArgs"

    reference: str | None = None
    pull_policy: str | None = None


class KeyToPath(Model):
    kubernetes_input = "core.v1.KeyToPathArgs"

    key: str
    path: str
    mode: int | None = None


class ConfigMapVolumeSource(Model):
    kubernetes_input = "core.v1.ConfigMapVolumeSourceArgs"

    name: str | None = None
    items: list[KeyToPath] | None = None
    default_mode: int | None = None
    optional: bool | None = None


class SecretVolumeSource(Model):
    kubernetes_input = "core.v1.SecretVolumeSourceArgs"

    secret_name: str | None = None
    items: list[KeyToPath] | None = None
    default_mode: int | None = None
    optional: bool | None = None


class DownwardAPIVolumeFile(Model):
    kubernetes_input = "core.v1.DownwardAPIVolumeFileArgs"

    path: str
    field_ref: ObjectFieldSelector | None = None
    resource_field_ref: ResourceFieldSelector | None = None
    mode: int | None = None


class DownwardAPIVolumeSource(Model):
    kubernetes_input = "core.v1.DownwardAPIVolumeSourceArgs"

    items: list[DownwardAPIVolumeFile] | None = None
    default_mode: int | None = None


class ConfigMapProjection(Model):
    kubernetes_input = "core.v1.ConfigMapProjectionArgs"

    name: str | None = None
    items: list[KeyToPath] | None = None
    optional: bool | None = None


class SecretProjection(Model):
    kubernetes_input = "core.v1.SecretProjectionArgs"

    name: str | None = None
    items: list[KeyToPath] | None = None
    optional: bool | None = None


class DownwardAPIProjection(Model):
    kubernetes_input = "core.v1.DownwardAPIProjectionArgs"

    items: list[DownwardAPIVolumeFile] | None = None


class ServiceAccountTokenProjection(Model):
    kubernetes_input = "core.v1.ServiceAccountTokenProjectionArgs"

    path: str
    audience: str | None = None
    expiration_seconds: int | None = None


class ClusterTrustBundleProjection(Model):
    kubernetes_input = "core.v1.ClusterTrustBundleProjectionArgs"

    path: str
    name: str | None = None
    signer_name: str | None = None
    label_selector: LabelSelector | None = None
    optional: bool | None = None


class VolumeProjection(Model):
    kubernetes_input = "core.v1.VolumeProjectionArgs"

    config_map: ConfigMapProjection | None = None
    secret: SecretProjection | None = None
    downward_api: DownwardAPIProjection | None = Field(None, alias="downwardAPI")
    service_account_token: ServiceAccountTokenProjection | None = None
    cluster_trust_bundle: ClusterTrustBundleProjection | None = None


class ProjectedVolumeSource(Model):
    kubernetes_input = "core.v1.ProjectedVolumeSourceArgs"

    sources: list[VolumeProjection] | None = None
    default_mode: int | None = None


class PersistentVolumeClaimVolumeSource(Model):
    kubernetes_input = "core.v1.PersistentVolumeClaimVolumeSourceArgs"

    claim_name: str
    read_only: bool | None = None


class TypedLocalObjectReference(Model):
    kubernetes_input = "core.v1.TypedLocalObjectReferenceArgs"

    api_group: str | None = None
    kind: str
    name: str


class TypedObjectReference(Model):
    kubernetes_input = "core.v1.TypedObjectReferenceArgs"

    api_group: str | None = None
    kind: str
    name: str
    namespace: str | None = None


class VolumeResourceRequirements(Model):
    kubernetes_input = "core.v1.VolumeResourceRequirementsArgs"

    requests: dict[str, Quantity] | None = None
    limits: dict[str, Quantity] | None = None


class PersistentVolumeClaimSpec(Model):
    kubernetes_input = "core.v1.PersistentVolumeClaimSpecArgs"

    access_modes: list[str] | None = None
    resources: VolumeResourceRequirements | None = None
    storage_class_name: str | None = None
    volume_attributes_class_name: str | None = None
    volume_mode: str | None = None
    volume_name: str | None = None
    selector: LabelSelector | None = None
    data_source: TypedLocalObjectReference | None = None
    data_source_ref: TypedObjectReference | None = None


class PersistentVolumeClaimTemplate(Model):
    kubernetes_input = "core.v1.PersistentVolumeClaimTemplateArgs"

    metadata: ObjectMeta | None = None
    spec: PersistentVolumeClaimSpec


class EphemeralVolumeSource(Model):
    kubernetes_input = "core.v1.EphemeralVolumeSourceArgs"

    volume_claim_template: PersistentVolumeClaimTemplate | None = None


class Volume(Model):
    kubernetes_input = "core.v1.VolumeArgs"

    name: str
    host_path: HostPathVolumeSource | None = None
    empty_dir: EmptyDirVolumeSource | None = None
    config_map: ConfigMapVolumeSource | None = None
    secret: SecretVolumeSource | None = None
    downward_api: DownwardAPIVolumeSource | None = Field(None, alias="downwardAPI")
    projected: ProjectedVolumeSource | None = None
    image: ImageVolumeSource | None = None
    persistent_volume_claim: PersistentVolumeClaimVolumeSource | None = None
    ephemeral: EphemeralVolumeSource | None = None
    csi: drivers.CSIVolumeSource | None = None
    nfs: drivers.NFSVolumeSource | None = None
    aws_elastic_block_store: drivers.AWSElasticBlockStoreVolumeSource | None = None
    azure_disk: drivers.AzureDiskVolumeSource | None = None
    azure_file: drivers.AzureFileVolumeSource | None = None
    cephfs: drivers.CephFSVolumeSource | None = None
    cinder: drivers.CinderVolumeSource | None = None
    fc: drivers.FCVolumeSource | None = None
    flex_volume: drivers.FlexVolumeSource | None = None
    flocker: drivers.FlockerVolumeSource | None = None
    gce_persistent_disk: drivers.GCEPersistentDiskVolumeSource | None = None
    git_repo: drivers.GitRepoVolumeSource | None = None
    glusterfs: drivers.GlusterfsVolumeSource | None = None
    iscsi: drivers.ISCSIVolumeSource | None = None
    photon_persistent_disk: drivers.PhotonPersistentDiskVolumeSource | None = None
    portworx_volume: drivers.PortworxVolumeSource | None = None
    quobyte: drivers.QuobyteVolumeSource | None = None
    rbd: drivers.RBDVolumeSource | None = None
    scale_io: drivers.ScaleIOVolumeSource | None = Field(None, alias="scaleIO")
    storageos: drivers.StorageOSVolumeSource | None = None
    vsphere_volume: drivers.VsphereVirtualDiskVolumeSource | None = None
