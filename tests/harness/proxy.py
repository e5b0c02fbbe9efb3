"""A loopback proxy in front of the sandbox that records every request, and breaks the ones you choose.

with FaultProxy(sandbox) as proxy:
    throttled = proxy.inject(status(429, retry_after=1), method="PATCH", path="/configmaps/a$", times=2)
    ...  # use proxy.kubeconfig() or proxy.client()
    assert throttled.hits == 2
"""

import json
import re
import socket
import ssl
import sys
import tempfile
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from kubeplatform.kube import Client, Connection

ALWAYS = float("inf")
_HOP_HEADERS = {"accept-encoding", "connection", "content-length", "host", "transfer-encoding"}


@dataclass(frozen=True)
class Seen:
    method: str
    path: str
    """Without the proxy's prefix or the query."""
    query: dict
    headers: dict = field(repr=False)
    body: bytes = field(repr=False)
    at: float = field(repr=False)

    @property
    def is_watch(self):
        return self.query.get("watch") in ("true", "1")

    @property
    def is_write(self):
        """Whether it can change the cluster, which a dry run or an access review cannot."""
        return self.method != "GET" and "dryRun" not in self.query and not self.path.endswith("reviews")


@dataclass
class Fault:
    action: Callable
    matches: Callable
    times: float
    hits: int = 0


def status(code, *, reason="", message="injected by the test", retry_after=None, details=None):
    """Answer as the API server would, without asking it."""
    body = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "reason": reason}
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return page(code, json.dumps({**body, "message": message, "details": details or {}}), headers)


def page(code, text="<html>Something in between answered.</html>", headers=None):
    """Answer as an ingress or a load balancer would."""
    return lambda exchange: exchange.answer(code, text.encode(), (headers or {}).items())


def drop(exchange):
    """Hang up before the API server has seen the request."""
    exchange.close_connection = True


def lose_reply(exchange):
    """Let the API server carry the request out, then hang up."""
    exchange.ask_upstream().read()
    exchange.close_connection = True


def expire_watch(exchange):
    """End a watch as the API server does when its resourceVersion is too old."""
    event = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}
    exchange.answer(200, json.dumps(event).encode() + b"\n")


def rewrite(change):
    """Pass on the API server's JSON reply as `change` returns it."""

    def action(exchange):
        reply = exchange.ask_upstream()
        exchange.answer(reply.status, json.dumps(change(json.loads(reply.read()))).encode())

    return action


class LoopbackServer(ThreadingHTTPServer):
    """Serves on a free port while it is entered, and hangs up on everyone afterwards."""

    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.sockets = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.hang_up()

    def hang_up(self):
        """Cut every open connection, watches included."""
        for connection in list(self.sockets):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError | HTTPException):
            super().handle_error(request, client_address)


class FaultProxy(LoopbackServer):
    """Presents a certificate of the sandbox's authority, or of `authority`, and serves under `prefix`.

    It passes tokens on. A client certificate cannot cross it: use `as_user` for limited rights.
    """

    def __init__(self, sandbox, *, prefix="", authority=None):
        super().__init__(_Exchange)
        self.sandbox = sandbox
        self.prefix = prefix
        self.url = f"https://127.0.0.1:{self.server_port}{prefix}"
        self.requests: list[Seen] = []
        self.faults: list[Fault] = []
        self._lock = threading.Lock()
        self.authority = authority or sandbox.authority
        self.upstream_tls = ssl.create_default_context(cadata=sandbox.authority.certificate)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.TemporaryDirectory() as folder:
            self.authority.issue("proxy").write(Path(folder, "proxy"))
            self._tls.load_cert_chain(Path(folder, "proxy.crt"), Path(folder, "proxy.key"))

    @property
    def writes(self):
        return [seen for seen in self.requests if seen.is_write]

    def kubeconfig(self, *, as_user=""):
        """Kubeconfig text for the administrator, who may act as a user with only what RBAC grants."""
        user = {"token": self.sandbox.token} | ({"as": as_user} if as_user else {})
        config = json.loads(self.sandbox.kubeconfig_for(user, server=self.url))
        authority = b64encode(self.authority.certificate.encode()).decode()
        config["clusters"][0]["cluster"]["certificate-authority-data"] = authority
        return json.dumps(config, indent=2)

    def client(self, *, as_user="", **settings):
        """A new client, with nothing cached."""
        return Client(Connection(kubeconfig=self.kubeconfig(as_user=as_user), **settings))

    def inject(self, action, *, method="", path="", watch=None, when=lambda seen: True, times=1):
        """Apply `action` to the next `times` requests that fit. `path` is searched as a regex."""

        def matches(seen):
            fits = method in ("", seen.method) and watch in (None, seen.is_watch)
            return fits and re.search(path, seen.path) and when(seen)

        self.faults.append(fault := Fault(action, matches, times))
        return fault

    def reset(self):
        self.requests.clear()
        self.faults.clear()

    def action_for(self, seen):
        with self._lock:
            self.requests.append(seen)
            for fault in self.faults:
                if fault.hits < fault.times and fault.matches(seen):
                    fault.hits += 1
                    return fault.action
        return _Exchange.forward

    def finish_request(self, request, client_address):
        with self._tls.wrap_socket(request, server_side=True) as secured:
            self.sockets.add(secured)
            try:
                super().finish_request(secured, client_address)
            finally:
                self.sockets.discard(secured)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        address = urlsplit(self.server.sandbox.server).netloc
        self.upstream = HTTPSConnection(address, context=self.server.upstream_tls)

    def finish(self):
        self.server.sockets.discard(self.upstream.sock)
        self.upstream.close()
        super().finish()

    def log_message(self, *_):
        """The proxy keeps its own record."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.startswith(f"{self.server.prefix}/"):
            return self.answer(404, b"default backend - 404")
        self.target = self.path.removeprefix(self.server.prefix)
        path, _, query = self.target.partition("?")
        self.seen = Seen(
            self.command, path, dict(parse_qsl(query)), dict(self.headers), body, time.monotonic()
        )
        return self.server.action_for(self.seen)(self)

    do_DELETE = do_PATCH = do_POST = do_PUT = do_GET

    def ask_upstream(self):
        self.upstream.putrequest(self.command, self.target)
        for name, value in _end_to_end(self.headers.items()):
            self.upstream.putheader(name, value)
        self.upstream.putheader("Content-Length", len(self.seen.body))
        self.upstream.endheaders(self.seen.body)
        self.server.sockets.add(self.upstream.sock)
        return self.upstream.getresponse()

    def answer(self, code, body, headers=()):
        self._begin(code, [*headers, ("Content-Length", len(body))])
        self.wfile.write(body)

    def forward(self):
        reply = self.ask_upstream()
        headers = _end_to_end(reply.getheaders())
        if not self.seen.is_watch:
            self.answer(reply.status, reply.read(), headers)
            return
        self._begin(reply.status, [*headers, ("Transfer-Encoding", "chunked")])
        while chunk := reply.read1():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
        reply.close()

    def _begin(self, code, headers):
        self.send_response_only(code)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()


def _end_to_end(headers):
    return [(name, value) for name, value in headers if name.lower() not in _HOP_HEADERS]
