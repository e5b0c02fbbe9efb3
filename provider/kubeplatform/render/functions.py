"""Calls composition functions over gRPC."""

import time
from collections.abc import Mapping
from typing import Any, Self

import grpc
from google.protobuf.message import DecodeError

from kubeplatform.render.messages import RunFunctionResponse
from kubeplatform.render.objects import FunctionUnavailable, Inconclusive, RenderError, quoted

_METHOD = "/apiextensions.fn.proto.{}.FunctionRunnerService/RunFunction"
_CHANNEL_OPTIONS = (
    # Requests carry credentials in plaintext, so they go to the given address and nowhere else.
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 250),
    ("grpc.max_receive_message_length", 64 * 2**20),
)


class Functions:
    """Plaintext connections to functions, by name. Each is opened when it is first called."""

    def __init__(self, addresses: Mapping[str, str], timeout: float, patience: float = 5.0) -> None:
        """`timeout` bounds all calls together, and `patience` each connection, in seconds."""
        self._patience = min(patience, timeout)
        self._addresses = addresses
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._channels: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def call(self, name: str, request: Any) -> Any:
        if name not in self._addresses:
            raise RenderError(f"unknown function {quoted(name)} - is it listed in the render input?")
        function = f"function {quoted(name)} at {self._addresses[name]}"
        try:
            return RunFunctionResponse.FromString(self._send(self._connect(name, function), request))
        except DecodeError:
            raise Inconclusive(
                f"{function} sent a response that is malformed, or nested more than 30 levels deep"
            ) from None
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise FunctionUnavailable(f"{function} timed out after {self._timeout:g}s") from None
            failure = FunctionUnavailable if error.code() == grpc.StatusCode.UNAVAILABLE else RenderError
            raise failure(f"{function} failed with {error.code().name}: {error.details()}") from None

    def _connect(self, name: str, function: str) -> Any:
        """A function that is just starting gets a moment. Crossplane waits out its whole timeout."""
        if name not in self._channels:
            self._channels[name] = grpc.insecure_channel(self._addresses[name], _CHANNEL_OPTIONS)
            # Any answer will do. Watching the channel's state instead would add 0.2 s to closing it.
            probe = self._channels[name].unary_unary("/grpc.health.v1.Health/Check")
            code = probe.future(b"", timeout=self._patience, wait_for_ready=True).code()
            if code == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise FunctionUnavailable(
                    f"{function} does not answer; start it with --insecure, or correct the address"
                )
        return self._channels[name]

    def _send(self, channel: Any, request: Any) -> Any:
        def send(version: str) -> Any:
            method = channel.unary_unary(_METHOD.format(version))
            return method(request.SerializeToString(), timeout=self._deadline - time.monotonic())

        try:
            return send("v1")
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                raise
        return send("v1beta1")
