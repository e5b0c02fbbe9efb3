"""Runs a program under Pulumi's mocks, in a process of its own, and reports what it registered."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

_HOST = """
import asyncio, json, sys, pulumi
from pulumi.runtime import mocks, rpc
from pulumi.runtime.stack import wait_for_rpcs

resources, exports, refusal = [], {}, ""

class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        computed = {"status": {"status": "deployed"}} if args.typ.endswith(":Release") else {"uid": "1"}
        return args.name, {**args.inputs, **computed}
    def call(self, args):
        return {}

class Monitor(mocks.MockMonitor):
    def RegisterResource(self, request):
        plain = {key: getattr(request, key) for key in ("type", "name", "parent", "provider", "protect")}
        inputs = rpc.deserialize_properties(request.object)
        resources.append({**plain, "inputs": inputs, "dependencies": list(request.dependencies)})
        return super().RegisterResource(request)

asyncio.set_event_loop(loop := asyncio.new_event_loop())
pulumi.runtime.set_mocks(Mocks(), preview=False, monitor=Monitor(Mocks()))
pulumi.export = lambda name, value: value.apply(lambda known: exports.update({name: known}))
try:
    exec(sys.stdin.read(), {})
    loop.run_until_complete(asyncio.wait_for(wait_for_rpcs(), 120))
except pulumi.RunError as error:
    refusal = str(error)
print(json.dumps({"resources": resources, "exports": exports, "refusal": refusal}))
"""


@dataclass(frozen=True)
class MockedRun:
    resources: list
    """Each with `type`, `name`, `parent`, `provider`, `protect`, `inputs` and `dependencies`."""
    exports: dict
    refusal: str
    """The text of the `RunError` that ended the program, if one did."""

    def resource(self, type_, name=None):
        assert not self.refusal
        [found] = (each for each in self.resources if each["type"] == type_ and name in (None, each["name"]))
        return found


def run_mocked(program, *, config=None):
    """The project is named `project`, for the keys of `config`."""
    env = {**os.environ, "PULUMI_CONFIG": json.dumps(config or {})}
    done = subprocess.run(
        [sys.executable, "-c", _HOST], input=program, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return MockedRun(**json.loads(done.stdout.splitlines()[-1]))
