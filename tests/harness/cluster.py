"""Small things that tests do to a cluster themselves."""

import secrets
import time

RBAC = "rbac.authorization.k8s.io"


def unique(prefix="test"):
    """Tests share a cluster, and keep apart by names like these."""
    return f"{prefix}-{secrets.token_hex(4)}"


def eventually(probe, timeout=90):
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {timeout} seconds"
        time.sleep(0.1)
    return result


def create_namespace(cluster, name=None):
    """Returns the name. It may exist already."""
    name = name or unique()
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}, manager="test")
    return name


def grant(cluster, user, rules, namespace=None):
    """Give a user these RBAC rules in a namespace, or everywhere. Returns once they are in force."""
    kind = "Role" if namespace else "ClusterRole"
    metadata = {"name": unique("grant"), **({"namespace": namespace} if namespace else {})}
    common = {"apiVersion": f"{RBAC}/v1", "metadata": metadata}
    cluster.create({**common, "kind": kind, "rules": rules}, manager="test")
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": kind, "name": metadata["name"]},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user}],
    }
    cluster.create({**common, "kind": f"{kind}Binding", **binding}, manager="test")
    rule = rules[0]
    resource, _, subresource = rule["resources"][0].partition("/")
    action = {
        "namespace": namespace or "",
        "verb": rule["verbs"][0],
        "group": rule["apiGroups"][0],
        "resource": resource,
        "subresource": subresource,
        "name": rule.get("resourceNames", [""])[0],
    }
    review = {"spec": {"user": user, "resourceAttributes": action}}
    path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    eventually(lambda: cluster.request("POST", path, review)["status"]["allowed"])


def service_account_kubeconfig(sandbox, namespace, name):
    """Kubeconfig text with a token for `system:serviceaccount:NAMESPACE:NAME`, created if need be."""
    account = {
        "apiVersion": "v1",
        "kind": "ServiceAccount",
        "metadata": {"name": name, "namespace": namespace},
    }
    sandbox.client.apply(account, manager="test")
    path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
    reply = sandbox.client.request("POST", path, {"spec": {"expirationSeconds": 7200}})
    return sandbox.kubeconfig_for({"token": reply["status"]["token"]})
