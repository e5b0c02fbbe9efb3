"""The platform's API groups, and the names that it gives things."""

MANAGEMENT_GROUP = "management.loft.sh"
STORAGE_GROUP = "storage.loft.sh"
MANAGEMENT = f"{MANAGEMENT_GROUP}/v1"
"""The aggregated API, which validates and fills in. It is the one to write to."""
STORAGE = f"{STORAGE_GROUP}/v1"
"""The CRDs behind it."""

LOCAL_CLUSTER = "loft-cluster"
"""The Cluster that the platform itself runs on."""

DEFAULT_PREFIX = "p-"
LEGACY_PREFIX = "loft-p-"

MANAGED_BY_PROVIDER = "autoscaling.loft.sh/managed-by"
"""The label on a NodeType that a NodeProvider made."""

PROVIDER_TYPES = ("bcm", "kubeVirt", "terraform", "clusterAPI", "metal3")
SELF_SIZING_PROVIDERS = ("bcm", "metal3")
"""Their machines exist already, so they find out a node's size for themselves."""
TEMPLATE_KINDS = {"VirtualClusterInstance": "VirtualClusterTemplate", "SpaceInstance": "SpaceTemplate"}
RENDERED_FIELDS = {"VirtualClusterInstance": "virtualCluster", "SpaceInstance": "space"}
"""Where an instance's status repeats its template, as rendered."""
