"""A forward proxy, as `proxy-url` names one. Whatever host is asked for, it leads to the sandbox."""

import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler
from urllib.parse import urlsplit

from tests.harness.proxy import LoopbackServer

_SOCKS5 = b"\x05"


class Tunnel(LoopbackServer):
    def __init__(self, sandbox):
        super().__init__(_Handler)
        self.target = urlsplit(sandbox.server)
        self.address = f"127.0.0.1:{self.server_port}"
        self.greetings = []
        """Each CONNECT request's head, or each SOCKS request's host."""


class _Handler(StreamRequestHandler):
    def handle(self):
        self.server.sockets.add(self.request)
        self.server.greetings.append(self._socks() if self.rfile.peek(1)[:1] == _SOCKS5 else self._connect())
        with socket.create_connection((self.server.target.hostname, self.server.target.port)) as upstream:
            threading.Thread(target=_pump, args=(upstream, self.request), daemon=True).start()
            _pump(self.request, upstream)

    def _connect(self):
        head = b"".join(iter(lambda: self.rfile.readline().strip(), b"")).decode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return head

    def _socks(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(_SOCKS5 + b"\x00")
        host = self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode()
        self.wfile.write(_SOCKS5 + b"\x00\x00\x01" + bytes(6))
        return host


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_RDWR)
