"""The checks that a Config can ask for before any write."""

import pytest

from kubeplatform.kube import Client, Connection
from kubeplatform.lifecycle.bundle.deploying import destroy
from kubeplatform.model.errors import PlatformError
from pulumi_kubeplatform import rules as r
from tests.bundle.deployer import Deployer
from tests.bundle.manifests import config_map, crd, make
from tests.harness import grant, unique

RBAC = "rbac.authorization.k8s.io"


def test_crd_upgrade_safety_stops_the_deploy(bundle, proxy):
    group, rules = f"{unique()}.example.com", r.config(preflight=["CRDUpgradeSafety"])
    bundle.up(crd(group), rules=rules)
    proxy.reset()
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(PlatformError, match=r"would lose v1.*\[CRDUpgradeSafety\]"):
            attempt(crd(group, versions=["v2"]), config_map("c"), rules=rules)
    assert proxy.writes == []
    destroy(bundle.session, bundle.state)


def test_permission_validation_lists_all_that_is_missing(sandbox, cluster, namespace, live):
    user = unique("tenant")
    verbs = ["get", "list", "create", "patch"]
    grant(
        cluster,
        user,
        [{"apiGroups": ["", RBAC], "resources": ["configmaps", "roles", "rolebindings"], "verbs": verbs}],
        namespace,
    )
    bundle = Deployer(
        Client(Connection(kubeconfig=sandbox.user_kubeconfig(user), namespace=namespace)), namespace
    )
    rules = r.config(preflight=["PermissionValidation"])

    def rbac(resource):
        policy = [{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}]
        role = {"apiGroup": RBAC, "kind": "Role", "name": "reader"}
        return make(f"{RBAC}/v1", "Role", "reader", rules=policy), make(
            f"{RBAC}/v1", "RoleBinding", "reader", roleRef=role
        )

    with pytest.raises(PlatformError) as raised:
        bundle.up(
            config_map("c"), make("v1", "ServiceAccount", "ci", {"exists": ""}), *rbac("secrets"), rules=rules
        )
    for missing in ("get serviceaccounts ci", "escalate roles", "bind roles", "grants: get secrets"):
        assert missing in str(raised.value)
    assert live(config_map("c")) is None

    bundle.up(config_map("c"), *rbac("configmaps"), rules=rules)
    with pytest.raises(PlatformError, match="you may not delete configmaps c"):
        bundle.up(*rbac("configmaps"), rules=rules)
