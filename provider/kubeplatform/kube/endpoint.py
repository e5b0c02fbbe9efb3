"""Where a cluster is and how to prove who we are, whichever kind of connection said so."""

import base64
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from kubeplatform.model.errors import Unreachable

PLATFORM_PATH = "/kubernetes/management"
PLATFORM_GROUP = "management.loft.sh"


@dataclass(frozen=True, repr=False)
class Credential:
    authorization: str = ""
    certificate: bytes = b""
    """A client certificate and its key, as PEM."""
    expires: float = math.inf
    """Seconds since the epoch."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Endpoint:
    server: str
    """As `server_url` returns it."""
    source: str
    """Where these settings came from, for errors: `context "prod"`."""
    credential: Callable[[], Credential]
    """Called again when the last one expires or is refused."""
    namespace: str = "default"
    ca: bytes = b""
    insecure: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    headers: Sequence[tuple[str, str]] = ()

    @property
    def is_platform(self) -> bool:
        return self.server.endswith(PLATFORM_PATH)


def server_url(text: str, source: str) -> str:
    """The URL with its path, and without credentials, a query or a final slash."""
    try:
        url = urlsplit(text.strip() if "://" in text else f"https://{text.strip()}")
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise Unreachable(f"{source}: the server is not a valid URL; write it as https://HOST[:PORT][/PATH]")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}{url.path.rstrip('/')}"


def is_loopback(server: str) -> bool:
    host = urlsplit(server).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def bearer(token: str, source: str) -> str:
    # Checked here because the HTTP library's own complaint would quote the token.
    if not re.fullmatch(r"[ -~]+", token := token.strip()):
        raise Unreachable(
            f"{source}: the token is empty or holds a line break or other stray character; renew it"
        )
    return f"Bearer {token}"


def decode_pem(text: str, source: str) -> bytes:
    """PEM, given as it is or in base64."""
    try:
        return text.encode() if "-----BEGIN" in text else base64.b64decode(text)
    except ValueError:
        raise Unreachable(f"{source} is not valid base64; copy it again") from None


def read_setting(path: Path, source: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreachable(f"{source}: cannot read {path}: {error.strerror}; check the path") from error
