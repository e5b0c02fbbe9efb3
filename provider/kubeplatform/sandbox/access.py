"""How to reach a running sandbox, from any process."""

import base64
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from kubeplatform.kube import Client, Connection, connect
from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.certificates import KeyPair

CONTEXT = "kubeplatform-sandbox"


@dataclass(frozen=True)
class Access:
    """Everything lies in `directory`, which only its owner can enter."""

    directory: Path
    server: str
    token: str
    """The administrator's bearer token."""
    controllers: bool

    @classmethod
    def load(cls, directory: Path) -> Self:
        try:
            saved = json.loads((directory / "access.json").read_text())
        except FileNotFoundError:
            raise PlatformError(
                f"the sandbox in {directory} is not ready; wait until it has started"
            ) from None
        return cls(directory, saved["server"], saved["token"], saved["controllers"])

    def save(self) -> None:
        draft = self.directory / "access.draft"
        draft.write_text(json.dumps({key: value for key, value in vars(self).items() if key != "directory"}))
        draft.replace(self.directory / "access.json")

    def __repr__(self) -> str:
        return f"<sandbox at {self.server} in {self.directory}>"

    @property
    def kubeconfig(self) -> Path:
        """The administrator's."""
        return self.directory / "kubeconfig"

    @property
    def authority(self) -> KeyPair:
        """Signs the API server's certificate, and any client certificate that it accepts."""
        return KeyPair.read(self.directory / "pki" / "ca")

    @property
    def client(self) -> Client:
        # By content, since clients are cached and a later sandbox may have the same path.
        return connect(Connection(kubeconfig=self.kubeconfig.read_text()))

    @property
    def env(self) -> dict[str, str]:
        """The variables that aim `kubectl` and `pulumi` at the sandbox."""
        return {
            "KUBECONFIG": str(self.kubeconfig),
            "PULUMI_BACKEND_URL": (self.directory / "state").as_uri(),
            # Always the same: a stack's config file outlives the sandbox, and is tied to its passphrase.
            "PULUMI_CONFIG_PASSPHRASE": "sandbox",
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PATH": f"{self.directory / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        }

    def kubeconfig_for(self, user: dict[str, Any], *, server: str = "") -> str:
        """Kubeconfig text with this `user` entry. `server` may name a proxy in front of the sandbox."""
        cluster = {
            "server": server or self.server,
            "certificate-authority-data": _base64(self.authority.certificate),
        }
        return json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": CONTEXT,
                "clusters": [{"name": CONTEXT, "cluster": cluster}],
                "users": [{"name": CONTEXT, "user": user}],
                "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
            },
            indent=2,
        )

    def user_kubeconfig(self, name: str, groups: Sequence[str] = ()) -> str:
        """Kubeconfig text for a user with a client certificate, who may do only what RBAC grants."""
        pair = self.authority.issue(name, groups)
        return self.kubeconfig_for(
            {"client-certificate-data": _base64(pair.certificate), "client-key-data": _base64(pair.key)}
        )


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
