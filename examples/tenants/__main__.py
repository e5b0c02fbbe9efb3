"""Tenants in a loop, each with a virtual cluster that Argo CD deploys to."""

import pulumi

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import vcluster

config = pulumi.Config()
argocd_namespace = config.get("argocd-namespace") or "argocd"

# On a real cluster this namespace comes with Argo CD. In the sandbox, creating it "installs" Argo CD.
if config.get_bool("create-namespace", True):
    kp.Object(argocd_namespace, manifest={"apiVersion": "v1", "kind": "Namespace"})

standard = vcluster.VirtualClusterTemplate(
    "tenant-standard",
    spec={"versions": [{"version": "1.0.0", "template": {"helm_release": {"chart": {"version": "0.32.1"}}}}]},
)

for name in config.get_object("tenants") or ["billing", "search"]:
    tenant = kp.Tenant(
        name,
        platform_url="https://platform.example.com",
        template=standard.name,
        version="1.x.x",
        groups=[f"{name}-developers"],
        quotas={"requests.cpu": 16},
        repositories=[f"https://git.example.com/{name}/deploy"],
        argocd_namespace=argocd_namespace,
        applications={"web": {"path": "web"}},
    )
    pulumi.export(name, tenant.server)
