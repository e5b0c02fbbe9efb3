"""Each case goes through the command's binary contract, and calls its functions over real gRPC."""

import io
import sys
from contextlib import ExitStack
from copy import deepcopy

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from kubeplatform.cli import main
from kubeplatform.render.messages import RenderRequest, RenderResponse
from tests.crossplane.functions import FunctionServer, scripted
from tests.harness import case_rows

UNORDERED = ("conditions", "capabilities")
UNORDERED_IN_OUTPUT = (
    "composedResources",
    "deletedResources",
    "appliedResources",
    "events",
    "requiredResources",
    "requiredSchemas",
)


def mismatch(expected, actual, path=()):
    """Where `actual` first departs from `expected`, or None."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        found = (mismatch(value, actual.get(key), (*path, key)) for key, value in expected.items())
        return next(filter(None, found), None)
    if isinstance(expected, list) and isinstance(actual := [] if actual is None else actual, list):
        if len(expected) != len(actual):
            return f"{path}: expected {expected}, got {actual}"
        if path[-1] in UNORDERED or (len(path) == 2 and path[-1] in UNORDERED_IN_OUTPUT):
            return None if pairs_up(expected, actual, path) else f"{path}: expected {expected}, got {actual}"
        pairs = enumerate(zip(expected, actual, strict=True))
        return next(filter(None, (mismatch(*pair, (*path, index)) for index, pair in pairs)), None)
    same = expected == actual and isinstance(expected, bool) == isinstance(actual, bool)
    return None if same else f"{path}: expected {expected!r}, got {actual!r}"


def pairs_up(expected, actual, path):
    return not expected or any(
        not mismatch(expected[0], item, (*path, index))
        and pairs_up(expected[1:], actual[:index] + actual[index + 1 :], path)
        for index, item in enumerate(actual)
    )


@pytest.mark.parametrize("case", case_rows("crossplane/render.json"))
def test_render(case, monkeypatch, capsysbinary):
    request, expect = deepcopy(case["request"]), case["expect"]
    scripts = case.get("function_responses") or {}
    functions = [each for given in request.values() for each in given.get("functions", ())]
    with ExitStack() as running:
        names = {*scripts, *(function["name"] for function in functions)}
        servers = {n: running.enter_context(FunctionServer(scripted(*scripts.get(n, ())))) for n in names}
        for function in functions:
            function["address"] = servers[function["name"]].address
        stdin = io.BytesIO(ParseDict(request, RenderRequest()).SerializeToString())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stdin))
        exit_code = main(["render"])
    stdout, stderr = capsysbinary.readouterr()

    assert exit_code == expect["exit_code"], stderr
    assert expect.get("error", "") in stderr.decode()
    assert bool(stdout) == (exit_code != 1)
    assert not mismatch(expect.get("response") or {}, MessageToDict(RenderResponse.FromString(stdout)))
    for name, server in servers.items():
        assert len(server.requests) <= len(scripts.get(name, ())), f"{name} was called beyond its script"
    for name, calls in (expect.get("function_requests") or {}).items():
        assert not mismatch(calls, servers[name].requests, ("calls", "of", name))
