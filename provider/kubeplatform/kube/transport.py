"""Sends requests. Every retry is decided here."""

import math
import os
import random
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import urllib3
from urllib3 import exceptions

from kubeplatform.kube.endpoint import Credential, Endpoint, is_loopback
from kubeplatform.kube.pool import open_pool
from kubeplatform.kube.replies import error_of, is_status, parse_json, report_warnings
from kubeplatform.kube.request import Request
from kubeplatform.kube.shared import Shared
from kubeplatform.model.errors import ApiError, Denied, Invalid, PlatformError, Unreachable

_CONNECT_SECONDS = 10
_FIRST_READ_SECONDS = 20
_READ_SECONDS = 70
"""The API server itself gives up on a request after 60."""
_FAULT_RETRIES = 8
_DOWN_SECONDS = 5
"""How long a failure to connect, or to get a credential, answers for later requests."""
_WARM_UP_SECONDS = 10
"""An API server that has just started refuses everyone until it has loaded its roles."""
_EXPIRY_MARGIN_SECONDS = 2
_SHORTEST_TOKEN = 8
"""Hiding a shorter one in an error would garble ordinary words."""


@dataclass(frozen=True)
class _Failure:
    error: PlatformError
    retries: float
    """How many may be made. Without limit for an outage, where only patience ends them."""
    maybe_done: bool = False
    wait: float = 0.0


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._patience = _patience()
        self._credential = Shared(self._fetch_credential, remember_failure=_DOWN_SECONDS)
        self._pool = lru_cache(maxsize=1)(partial(open_pool, endpoint))
        self._answered = False
        self._last_outage = -math.inf
        self._down = (-math.inf, "")

    def send(self, request: Request) -> Any:
        """The reply's JSON."""
        return self._retried(request, stream=False)

    @contextmanager
    def stream(self, request: Request) -> Iterator[tuple[Iterator[Any], Callable[[], None]]]:
        """A reply's lines of JSON, which end when the connection does, and a way to end it from outside."""
        response = self._retried(request, stream=True)

        def lines() -> Iterator[Any]:
            try:
                yield from map(parse_json, response)
            except (exceptions.HTTPError, OSError, ValueError, AttributeError):
                return  # The last two come from the ssl module, when `interrupt` races with a read.

        def interrupt() -> None:
            try:
                response.shutdown()
            except (OSError, RuntimeError, ValueError):
                return  # It has ended by itself.

        try:
            yield lines(), interrupt
        finally:
            response.close()

    def _retried(self, request: Request, *, stream: bool) -> Any:
        until, reason = self._down
        if time.monotonic() < until:
            raise Unreachable(reason)
        deadline = math.inf
        refused: Credential | None = None
        retries = 0
        while True:
            credential = self._credential.get(partial(_usable, refused=refused))
            outcome = self._attempt(request, credential, stream=stream)
            if not isinstance(outcome, _Failure):
                return outcome
            if isinstance(outcome.error, Denied) and outcome.error.status == 401 and refused is None:
                refused = credential
                continue
            request.maybe_done |= outcome.maybe_done
            deadline = min(deadline, time.monotonic() + self._patience)
            wait = outcome.wait or min(0.1 * 2**retries, 2.0) * random.uniform(0.8, 1.2)
            if outcome.maybe_done and not request.repeatable:
                raise Unreachable(f"{outcome.error} (not sent again, since it may have been carried out)")
            if retries >= outcome.retries or time.monotonic() + wait > deadline:
                if isinstance(outcome.error, Unreachable) and not outcome.maybe_done:
                    self._down = (time.monotonic() + _DOWN_SECONDS, str(outcome.error))
                raise outcome.error
            time.sleep(wait)
            retries += 1

    def _fetch_credential(self) -> Credential:
        credential = self.endpoint.credential()
        server = self.endpoint.server
        if credential.authorization and server.startswith("http:") and not is_loopback(server):
            raise Unreachable(
                f"{self.endpoint.source}: credentials are never sent to {server} in the clear; use https"
            )
        return credential

    def _attempt(self, request: Request, credential: Credential, *, stream: bool) -> Any:
        headers = urllib3.HTTPHeaderDict({"Accept": request.accept, "User-Agent": "pulumi-kubeplatform"})
        for name, value in self.endpoint.headers:
            headers.add(name, value.encode().decode("latin-1"))  # http.client sends Latin-1.
        if credential.authorization:
            headers["Authorization"] = credential.authorization
        if request.body is not None:
            headers["Content-Type"] = request.content_type
        if not stream:
            headers["Accept-Encoding"] = "gzip"
        try:
            response = self._pool(credential.certificate).urlopen(
                request.method,
                self.endpoint.server + request.target,
                body=request.content(),
                headers=headers,
                timeout=urllib3.Timeout(
                    connect=_CONNECT_SECONDS, read=_READ_SECONDS if self._answered else _FIRST_READ_SECONDS
                ),
                redirect=False,
                preload_content=not stream,
            )
            if stream and response.status == 200:
                return response
            data = response.data
        except exceptions.HTTPError as error:
            return self._network_failure(error)

        report_warnings(response.headers.getlist("Warning"))
        succeeded = 200 <= response.status < 300
        token = credential.authorization.partition(" ")[2]
        if not succeeded and len(token) >= _SHORTEST_TOKEN:
            data = data.replace(token.encode(), b"[secret]")
        body = parse_json(data)
        if succeeded and (body is not None or response.status == 204):
            self._answered = True
            return body
        self._answered |= is_status(body)
        place = f"{request.method} {self.endpoint.server}{request.path}"
        refusal = error_of(response.status, body, place, self.endpoint.source)
        return self._refusal(refusal, response.headers.get("Retry-After", ""), from_api=is_status(body))

    def _refusal(self, error: ApiError, retry_after: str, *, from_api: bool) -> _Failure:
        wait = float(retry_after) if retry_after.isdecimal() else 0.0
        if error.status == 429:
            return _Failure(error, math.inf, wait=wait)
        if error.status >= 500 and error.status != 501 and not isinstance(error, Invalid):
            # A load balancer answers in its own words for an API server that is restarting.
            outage = self._answered and not from_api and error.status != 500
            if outage:
                self._last_outage = time.monotonic()
            return _Failure(error, math.inf if outage or wait else _FAULT_RETRIES, maybe_done=True, wait=wait)
        warming_up = isinstance(error, Denied) and time.monotonic() < self._last_outage + _WARM_UP_SECONDS
        return _Failure(error, math.inf if warming_up else 0)

    def _network_failure(self, error: exceptions.HTTPError) -> _Failure:
        cause: BaseException = error
        while deeper := cause.__cause__ or next((a for a in cause.args if isinstance(a, Exception)), None):
            cause = deeper
        # urllib3 counts a refused connection and an unknown host among its connect timeouts.
        unsent = isinstance(error, exceptions.ConnectTimeoutError | exceptions.ProxyError)
        detail = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
        advice = "check that the cluster is running and that this machine can reach it"
        if isinstance(cause, ssl.SSLCertVerificationError):
            detail, advice = cause.verify_message, "check the certificate authority and tls-server-name"
            unsent, retries = True, 0.0
        elif self._answered:
            self._last_outage, retries = time.monotonic(), math.inf
        elif isinstance(cause, TimeoutError):
            unsent, retries = True, 0
        else:
            retries = 2 if unsent else _FAULT_RETRIES
        through = " through its proxy" if isinstance(error, exceptions.ProxyError) else ""
        message = f"cannot reach {self.endpoint.server}{through} ({self.endpoint.source}): {detail}; {advice}"
        return _Failure(Unreachable(message), retries, maybe_done=not unsent)


def _usable(credential: Credential, refused: Credential | None) -> bool:
    return credential is not refused and time.time() + _EXPIRY_MARGIN_SECONDS < credential.expires


def _patience() -> float:
    """How long one request keeps trying."""
    text = os.environ.get("KUBEPLATFORM_RETRY_SECONDS") or "60"
    if not text.isdecimal():
        raise PlatformError("KUBEPLATFORM_RETRY_SECONDS must be a whole number of seconds; correct it")
    return float(text)
