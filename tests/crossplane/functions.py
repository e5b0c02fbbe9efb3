"""Composition functions for tests, served over real gRPC on loopback."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from google.protobuf.json_format import MessageToDict, ParseDict

from kubeplatform.render.messages import RunFunctionRequest, RunFunctionResponse


class FunctionServer:
    """`respond` takes a request and returns a response, both as proto JSON."""

    def __init__(self, respond, version="v1"):
        self.requests = []
        self._respond = respond
        self._server = grpc.server(ThreadPoolExecutor(4))
        method = grpc.unary_unary_rpc_method_handler(
            self._run, RunFunctionRequest.FromString, RunFunctionResponse.SerializeToString
        )
        service = f"apiextensions.fn.proto.{version}.FunctionRunnerService"
        handler = grpc.method_handlers_generic_handler(service, {"RunFunction": method})
        self._server.add_generic_rpc_handlers([handler])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def _run(self, request, _context):
        self.requests.append(MessageToDict(request))
        return ParseDict(self._respond(self.requests[-1]), RunFunctionResponse())

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()


def scripted(*responses):
    remaining = list(responses)
    return lambda _request: remaining.pop(0)


def desiring(resources, **response):
    """A response that wants these manifests, by key, and calls them ready."""
    desired = {key: {"resource": resource, "ready": "READY_TRUE"} for key, resource in resources.items()}
    return {"desired": {"resources": desired}, **response}


def fatal(message):
    return {"results": [{"severity": "SEVERITY_FATAL", "message": message}]}


@contextmanager
def dead_address():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def relay(request):
    """Composes the `resources` of the composite's spec and of the step's input, or fails as they ask."""
    spec = request.get("observed", {}).get("composite", {}).get("resource", {}).get("spec", {})
    given = request.get("input", {})
    if message := spec.get("fatal") or given.get("fatal"):
        return fatal(message)
    return desiring({**given.get("resources", {}), **spec.get("resources", {})})
