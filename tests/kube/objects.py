"""Small objects for tests of connections."""

import socket
import time

from kubeplatform.model.errors import PlatformError


def config_map(name, namespace="default", **data):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def widget_crd(group, *served):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [
                {"name": name, "served": name in served, "storage": name == "v1", "schema": schema}
                for name in ("v1", "v2")
            ],
        },
    }


def grant(admin, user, namespace, resources, verbs=("*",)):
    """Make `namespace`, and give `user` rights to these core resources there and nowhere else."""
    rbac = "rbac.authorization.k8s.io"
    common = {"apiVersion": f"{rbac}/v1", "metadata": {"name": user, "namespace": namespace}}
    admin.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    admin.apply(
        {**common, "kind": "Role", "rules": [{"apiGroups": [""], "resources": resources, "verbs": verbs}]}
    )
    role = {"apiGroup": rbac, "kind": "Role", "name": user}
    admin.apply(
        {**common, "kind": "RoleBinding", "roleRef": role, "subjects": [{"kind": "User", "name": user}]}
    )
    attributes = {"namespace": namespace, "verb": "get", "resource": resources[0]}
    review = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SubjectAccessReview",
        "spec": {"user": user, "resourceAttributes": attributes},
    }
    until(lambda: admin.create(review)["status"]["allowed"])


def whoami(client):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
    return client.create(review)["status"]["userInfo"]


def until(condition):
    """The first true result. A PlatformError counts as false."""
    deadline, last = time.monotonic() + 60, None
    while time.monotonic() < deadline:
        try:
            if last := condition():
                return last
        except PlatformError as error:
            last = error
        time.sleep(0.05)
    raise AssertionError(f"still {last!r} after a minute")


def refusing_socket():
    """A port of our own on which nothing listens, for as long as the socket is open."""
    reserved = socket.socket()
    reserved.bind(("127.0.0.1", 0))
    return reserved
