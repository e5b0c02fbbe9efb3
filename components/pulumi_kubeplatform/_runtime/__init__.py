"""What runs in the program's process on behalf of every resource."""

from pulumi_kubeplatform._runtime.managed import ManagedObject
from pulumi_kubeplatform._runtime.resource import Common

__all__ = ["Common", "ManagedObject"]
