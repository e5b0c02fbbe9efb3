"""What a user says about how to reach a cluster."""

import json
from dataclasses import dataclass, field, fields
from typing import Self

from kubeplatform.model.errors import PlatformError


def is_kubeconfig_text(given: str) -> bool:
    """Whether it is a kubeconfig itself, rather than the path of one."""
    return "\n" in given.strip() or given.lstrip().startswith("{")


@dataclass(frozen=True, kw_only=True)
class Connection:
    """With nothing set, the cluster is found as kubectl finds it."""

    kubeconfig: str | None = field(default=None, repr=False)
    """A path, several joined as in `KUBECONFIG`, or the text of a kubeconfig."""
    context: str | None = None
    cluster: str | None = None
    """A cluster of the kubeconfig, in place of the context's."""
    namespace: str | None = None

    platform_url: str | None = field(default=None, repr=False)
    """A vCluster Platform, in place of a kubeconfig. It serves `management.loft.sh` only."""
    access_key: str | None = field(default=None, repr=False)

    eks_cluster: str | None = None
    """The name of an EKS cluster, in place of a kubeconfig."""
    aws_region: str | None = None
    aws_profile: str | None = None
    aws_role_arn: str | None = None

    ca_data: str | None = field(default=None, repr=False)
    """The authority to trust, as PEM or base64 of PEM, in place of any other."""
    insecure: bool = False

    @property
    def kubeconfig_is_text(self) -> bool:
        return is_kubeconfig_text(self.kubeconfig or "")

    def to_json(self) -> str:
        """The fields that are set. It may hold credentials: treat it as a secret."""
        return json.dumps({name: value for name, value in vars(self).items() if value}, sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        settings = json.loads(text)
        if unknown := settings.keys() - {known.name for known in fields(cls)}:
            raise PlatformError(
                f"the connection setting {min(unknown)} is unknown here; upgrade pulumi-kubeplatform"
            )
        return cls(**settings)
