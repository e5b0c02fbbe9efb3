"""A team's corner of Argo CD: a cluster, credentials, a project, Applications and a token for CI."""

import pulumi

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd

config = pulumi.Config()

# On a real cluster this namespace comes with Argo CD. In the sandbox, creating it "installs" Argo CD.
if config.get_bool("create-namespace", True):
    kp.Object("argocd", manifest={"apiVersion": "v1", "kind": "Namespace"})

prod = argocd.Cluster(
    "prod",
    server="https://prod.example.com",
    aws_auth_config={"cluster_name": "prod", "role_arn": "arn:aws:iam::111122223333:role/argocd"},
    metadata={"labels": {"tier": "production"}},
)

argocd.RepoCreds(
    "shop-git",
    url="https://git.example.com/shop/",
    username="argocd",
    password=config.get_secret("git-password") or "not-a-real-password",
)

shop = argocd.GitOpsProject(
    "shop",
    repositories=["https://git.example.com/shop/deploy"],
    destinations=[{"name": prod.cluster_name, "namespace": "shop-*"}],
    admins=["shop-leads"],
    viewers=["shop-developers"],
    applications={"web": {"path": "web", "namespace": "shop-web"}},
)

# Synced by `pulumi up` alone, and its workloads are deleted with it.
migrations = argocd.Application(
    "shop-migrations",
    metadata={"namespace": "argocd"},
    spec={
        "project": shop.name,
        "source": {"repo_url": "https://git.example.com/shop/deploy", "path": "migrations"},
        "destination": {"name": "prod", "namespace": "shop-db"},
    },
    sync=True,
    cascade=True,
)

argocd.ResourceOverride(
    "queue-health",
    group="shop.example.com",
    kind="Queue",
    health_lua="""
if obj.status ~= nil and obj.status.ready then
  return {status = "Healthy"}
end
return {status = "Progressing", message = "the queue is starting"}
""",
)

ci = argocd.ProjectToken("shop-ci", project=shop.name, role="deployer", expires_in="720h")

pulumi.export("web_health", shop.applications["web"].status.apply(lambda status: status.health))
pulumi.export("migrated_to", migrations.status.apply(lambda status: status.revision))
pulumi.export("ci_token", ci.token)
