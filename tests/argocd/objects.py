"""Small Argo CD objects for tests, and a way to check them."""

from base64 import b64decode, b64encode
from pathlib import Path

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import dig

API = "argoproj.io/v1alpha1"
HERE = "https://kubernetes.default.svc"
REPO = "https://git.example.com/shop/web"
GPG_KEY = Path(__file__).with_name("public-key.asc").read_text()
GPG_KEY_ID = "206495E29EFE3C8D"  # As gpg prints it.
SSH_KEY = b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(range(32))).decode()


def project(name="shop", namespace="argocd", labels=None, **spec):
    anything = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    metadata = {"name": name, "namespace": namespace, **({"labels": labels} if labels else {})}
    return {"apiVersion": API, "kind": "AppProject", "metadata": metadata, "spec": anything | spec}


def application(name="web", namespace="argocd", **spec):
    usual = {
        "project": "shop",
        "source": {"repoURL": REPO, "path": "deploy"},
        "destination": {"server": HERE, "namespace": "web"},
    }
    spec = {key: value for key, value in (usual | spec).items() if value is not None}
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": API, "kind": "Application", "metadata": metadata, "spec": spec}


def secret(secret_type, secret_name="entry", /, **data):
    labels = {"argocd.argoproj.io/secret-type": secret_type}
    metadata = {"name": secret_name, "namespace": "argocd", "labels": labels}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def config_map(data, name="argocd-cm"):
    metadata = {"name": name, "namespace": "argocd", "labels": {"app.kubernetes.io/part-of": "argocd"}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


class Listing:
    """A cluster that can only be listed, and counts how often."""

    default_namespace = "default"

    def __init__(self, *objects):
        self.objects = objects
        self.requests = 0

    def list(self, api_version, kind, namespace="", *, labels=None):
        self.requests += 1
        return [
            each
            for each in self.objects
            if each["kind"] == kind
            and namespace in ("", each["metadata"]["namespace"])
            and (labels or {}).items() <= (dig(each, "metadata", "labels") or {}).items()
        ]


def report(*manifests, live=None, now=None, options=None):
    subjects = [Subject(each, kind_of(each), options or {}) for each in manifests]
    connection = {} if live is None else {"connect": lambda: live}
    return run_checks(subjects, Inventory(subjects, now=now, **connection))


def broken(*manifests, **context):
    """The rules broken, without their common prefix."""
    return sorted(finding.rule.removeprefix("argocd-") for finding in report(*manifests, **context).findings)


def text_of(live_secret):
    return {key: b64decode(value).decode() for key, value in live_secret["data"].items()}
