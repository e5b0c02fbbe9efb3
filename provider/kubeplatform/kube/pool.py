"""HTTP connections to an endpoint: TLS, client certificates and proxies."""

import os
import ssl
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3

from kubeplatform.kube.endpoint import Endpoint, is_loopback
from kubeplatform.model.errors import Unreachable

_KEPT_CONNECTIONS = 128
"""Enough for `--parallel 100` and its watches. Further callers open a connection for one request."""


def open_pool(endpoint: Endpoint, certificate: bytes) -> urllib3.PoolManager:
    options: dict[str, Any] = {"maxsize": _KEPT_CONNECTIONS, "retries": False}
    if endpoint.server.startswith("https:"):
        options["ssl_context"] = _tls(endpoint, certificate)
        options["cert_reqs"] = options["ssl_context"].verify_mode
        options["server_hostname"] = endpoint.tls_server_name or None
    proxy = endpoint.proxy_url or _proxy_from_environment(endpoint.server)
    if not proxy:
        return urllib3.PoolManager(**options)
    try:
        return _proxied(proxy if "://" in proxy else f"http://{proxy}", options)
    except ValueError:
        raise Unreachable(
            f"{endpoint.source}: the proxy is not a valid http, https or socks5 URL; "
            "correct proxy-url or HTTPS_PROXY"
        ) from None


def _proxied(proxy: str, options: dict[str, Any]) -> urllib3.PoolManager:
    url = urlsplit(proxy)
    address = url.netloc.rpartition("@")[2]
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if url.scheme in ("socks5", "socks5h"):
        from urllib3.contrib.socks import SOCKSProxyManager

        # kubectl has the proxy resolve the name, which is what socks5h means here.
        return SOCKSProxyManager(f"socks5h://{address}", user or None, password or None, **options)
    headers = urllib3.make_headers(proxy_basic_auth=f"{user}:{password}") if user else None
    return urllib3.ProxyManager(f"{url.scheme}://{address}", proxy_headers=headers, **options)


def _proxy_from_environment(server: str) -> str:
    variable = f"{urlsplit(server).scheme}_proxy"
    proxy = os.environ.get(variable.upper()) or os.environ.get(variable)
    if not proxy or is_loopback(server):
        return ""

    from requests.utils import should_bypass_proxies  # Unlike urllib, it knows CIDR ranges in NO_PROXY.

    return "" if should_bypass_proxies(server, no_proxy=None) else proxy


def _tls(endpoint: Endpoint, certificate: bytes) -> ssl.SSLContext:
    # Not create_default_context: since Python 3.13 it refuses many cluster CAs that kubectl accepts.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if endpoint.insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        # The user has asked for it, and every line on stderr becomes a diagnostic of the stack.
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif endpoint.ca:
        try:
            context.load_verify_locations(cadata=endpoint.ca.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError):
            raise Unreachable(
                f"{endpoint.source}: the certificate authority is not a PEM certificate; copy it again"
            ) from None
    else:
        context.load_default_certs()
    if certificate:
        # The ssl module takes a key from a file only. This one is private, and gone at once.
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "client.pem")).write_bytes(certificate)
            try:
                context.load_cert_chain(path, password="")
            except ssl.SSLError:
                raise Unreachable(
                    f"{endpoint.source}: the client certificate and key are not a matching, unencrypted "
                    "PEM pair; renew them"
                ) from None
    return context
