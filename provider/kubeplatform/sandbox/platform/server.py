"""The stand-in's HTTPS server, which keeps its objects in the sandbox's CRDs."""

import json
import re
import secrets
import ssl
import threading
from http import HTTPStatus
from http.client import HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from kubeplatform.families.vcluster.names import DEFAULT_PREFIX, MANAGEMENT, MANAGEMENT_GROUP
from kubeplatform.kube.endpoint import PLATFORM_PATH
from kubeplatform.model.values import Manifest
from kubeplatform.sandbox.access import Access
from kubeplatform.sandbox.platform.quirks import as_read, as_written

NEWEST = "4.11"

_API = f"/apis/{MANAGEMENT}"
_RESOURCE = re.compile(rf"({re.escape(_API)}(?:/namespaces/[^/]+)?/([a-z]+)(/[^/]+)?)(?:/([a-z]+))?")
_SELVES = {"name": "selves", "singularName": "self", "kind": "Self", "namespaced": False, "verbs": ["create"]}

_Reply = tuple[int, Manifest]


class StandInPlatform:
    """`with StandInPlatform(access) as platform:` serves `platform.url` on loopback.

    `requests` holds the method and path of each request so far.
    """

    def __init__(self, access: Access, *, version: str = NEWEST, prefix: str = DEFAULT_PREFIX) -> None:
        self.access_key = secrets.token_urlsafe(32)
        self.ca_data = access.authority.certificate
        self.version = version
        self.prefix = prefix
        self.requests: list[tuple[str, str]] = []
        self._access = access
        self._trust = ssl.create_default_context(cadata=self.ca_data)

    def __enter__(self) -> Self:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pair = self._access.directory / "pki" / "server"
        tls.load_cert_chain(pair.with_suffix(".crt"), pair.with_suffix(".key"))
        self._server = _Server(self)
        self._server.socket = tls.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self.url = f"https://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method: str, target: str, authorization: str, content_type: str, body: Any) -> _Reply:
        url = urlsplit(target)
        path = url.path.removeprefix(PLATFORM_PATH)
        self.requests.append((method, path))
        if not secrets.compare_digest(authorization.encode(), f"Bearer {self.access_key}".encode()):
            return _refusal(HTTPStatus.UNAUTHORIZED)
        if path == url.path:
            return _refusal(HTTPStatus.NOT_FOUND)
        if path in ("/api", "/apis", _API):
            return self._discovery(path)
        if not (match := _RESOURCE.fullmatch(path)):
            return _refusal(HTTPStatus.NOT_FOUND)
        address, plural, name, subresource = match.groups()
        if (method, plural) == ("POST", "selves"):
            status = {"subject": "admin", "projectNamespacePrefix": self.prefix}
            return 201, {"apiVersion": MANAGEMENT, "kind": "Self", "metadata": {}, "status": status}
        if subresource in ("accesskey", "kubeconfig"):
            return self._credential(method, address, plural, subresource)
        if not name and method != "POST":
            return _refusal(HTTPStatus.METHOD_NOT_ALLOWED)

        if isinstance(body, dict) and method != "DELETE":
            body = as_written(body, version=self.version, prefix=self.prefix)
        query = [pair for pair in parse_qsl(url.query) if pair[0] in ("fieldManager", "force")]
        code, reply = self._forward(method, f"{path}?{urlencode(query)}", body, content_type)
        if (method, code, plural) == ("POST", 201, "ownedaccesskeys"):
            return self._with_new_key(reply)
        return code, as_read(reply)

    def _discovery(self, path: str) -> _Reply:
        if path == "/api":
            return 200, {"kind": "APIVersions", "versions": []}
        code, reply = self._forward("GET", path)
        if path == "/apis":
            return code, reply | {
                "groups": [each for each in reply["groups"] if each["name"] == MANAGEMENT_GROUP]
            }
        verbs = ["create", "delete", "get", "patch", "update"]
        return code, reply | {
            "resources": [*(each | {"verbs": verbs} for each in reply["resources"]), _SELVES]
        }

    def _credential(self, method: str, address: str, plural: str, subresource: str) -> _Reply:
        """A new one each time. The "virtual cluster" is the sandbox itself."""
        code, owner = self._forward("GET", address)
        if code != 200:
            return code, owner
        match method, plural, subresource:
            case "GET", "clusters", "accesskey":
                agent = {"accessKey": secrets.token_urlsafe(32), "loftHost": self.url, "caCert": self.ca_data}
                return 200, {"apiVersion": MANAGEMENT, "kind": "ClusterAccessKey", **agent}
            case "POST", "virtualclusterinstances", "kubeconfig":
                text = self._access.user_kubeconfig(owner["metadata"]["name"], ["system:masters"])
                kind = "VirtualClusterInstanceKubeConfig"
                return 201, {"apiVersion": MANAGEMENT, "kind": kind, "status": {"kubeConfig": text}}
        return _refusal(HTTPStatus.METHOD_NOT_ALLOWED)

    def _with_new_key(self, created: Manifest) -> _Reply:
        key = secrets.token_urlsafe(32)
        target = f"{_API}/ownedaccesskeys/{created['metadata']['name']}?fieldManager=loft"
        _, live = self._forward("PATCH", target, {"spec": {"key": key}}, "application/merge-patch+json")
        reply = as_read(live)
        reply["spec"]["key"] = key
        return 201, reply

    def _forward(self, method: str, target: str, body: Any = None, content_type: str = "") -> _Reply:
        connection = HTTPSConnection(
            self._access.server.removeprefix("https://"), context=self._trust, timeout=60
        )
        headers = {"Authorization": f"Bearer {self._access.token}", "Content-Type": content_type}
        try:
            connection.request(method, target, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        if "json" not in response.headers.get("Content-Type", ""):
            return _refusal(HTTPStatus(response.status))
        return response.status, json.loads(content)


def _refusal(status: HTTPStatus) -> _Reply:
    reason = status.phrase.replace(" ", "")
    return status, {
        "kind": "Status",
        "status": "Failure",
        "code": status,
        "reason": reason,
        "message": status.phrase,
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, platform: StandInPlatform) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.platform = platform


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def _serve(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = (self.headers.get(name, "") for name in ("Authorization", "Content-Type"))
        try:
            body = json.loads(content) if content else None
        except ValueError:
            code, reply = _refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        else:
            authorization, content_type = headers
            code, reply = self.server.platform.answer(
                self.command, self.path, authorization, content_type, body
            )
        encoded = json.dumps(reply).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_: Any) -> None:
        pass
