"""The way to a cluster: a few verbs over plain dicts, with retries and typed errors."""

from kubeplatform.kube.client import Client, connect
from kubeplatform.kube.connection import Connection
from kubeplatform.kube.replies import on_warning
from kubeplatform.kube.watch import Changes

__all__ = ["Changes", "Client", "Connection", "connect", "on_warning"]
