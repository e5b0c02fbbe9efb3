import socket
import subprocess

import pytest

from kubeplatform.model.ref import Ref
from tests.crossplane.functions import FunctionServer, dead_address
from tests.crossplane.previewing import Platform, reader_for, respond
from tests.harness import ROOT, eventually


@pytest.fixture(scope="session")
def pythonic(tmp_path_factory):
    """The address of the real function-pythonic, which `make test` installs in its own environment."""
    program = ROOT / ".tools/pythonic/bin/function-pythonic"
    if not program.exists():
        pytest.skip(f"{program} is absent; make test installs it")
    with dead_address() as address:
        host, port = address.split(":")
    log = tmp_path_factory.mktemp("pythonic") / "log"

    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) == 0

    command = [program, "--insecure", "--address", address]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            eventually(is_listening)
            yield address
        finally:
            process.kill()


@pytest.fixture(scope="package")
def platform(sandbox):
    with FunctionServer(respond) as server:
        made = Platform(
            sandbox.client, reader_for(sandbox, [{"apiGroups": ["*"], "resources": ["*"]}]), server
        )
        yield made
        for each in (made.declared_function, *made.definitions):
            sandbox.client.delete(Ref.of(each), uid=sandbox.client.get(Ref.of(each))["metadata"]["uid"])
