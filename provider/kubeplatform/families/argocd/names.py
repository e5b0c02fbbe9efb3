"""The names by which Argo CD recognises its objects."""

API_VERSION = "argoproj.io/v1alpha1"
GROUP = "argoproj.io"
DEFAULT_NAMESPACE = "argocd"
DEFAULT_PROJECT = "default"

IN_CLUSTER_NAME = "in-cluster"
IN_CLUSTER_SERVER = "https://kubernetes.default.svc"

SECRET_TYPE_LABEL = "argocd.argoproj.io/secret-type"
PART_OF_LABEL = {"app.kubernetes.io/part-of": "argocd"}
REFRESH_ANNOTATION = "argocd.argoproj.io/refresh"
SKIP_RECONCILE_ANNOTATION = "argocd.argoproj.io/skip-reconcile"
RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io"

SETTINGS = "argocd-cm"
PARAMETERS = "argocd-cmd-params-cm"
TLS_CERTIFICATES = "argocd-tls-certs-cm"
KNOWN_HOSTS = "argocd-ssh-known-hosts-cm"
GPG_KEYS = "argocd-gpg-keys-cm"
SERVER_SECRET = "argocd-secret"
