import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness import Stack, create_namespace  # noqa: E402
from tests.harness.environment import isolate, pulumi_variables, warm_interpreter  # noqa: E402

isolate()


def _forbid_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _forbid_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip_in_ci((yield))


def pytest_itemcollected(item):
    if "pulumi_env" in item.fixturenames:
        item.add_marker("pulumi")


@pytest.fixture(scope="session")
def sandbox(request, tmp_path_factory):
    """The worker's shared sandbox, or the running one whose `--dir` is `$KUBEPLATFORM_TEST_SANDBOX`."""
    from kubeplatform.sandbox import crds, processes, runtime, service
    from kubeplatform.sandbox.controllers.core import NODES

    if not (home := os.environ.get("KUBEPLATFORM_TEST_SANDBOX")):
        yield request.getfixturevalue("kubeplatform_sandbox")
        return
    access = service.access(Path(home).absolute())
    crds.install_crds(access.client, crds.load_crds())
    with closing(processes.ProcessGroup(tmp_path_factory.mktemp("logs"))) as group:
        if not access.controllers:
            for node in NODES:
                access.client.apply(node)
            group.start("stand-ins", runtime.stand_ins_command(access), dict(os.environ))
        yield access


@pytest.fixture(scope="session")
def cluster(sandbox):
    """An administrator's client."""
    return sandbox.client


@pytest.fixture
def namespace(cluster):
    return create_namespace(cluster)


@pytest.fixture(scope="module")
def module_namespace(cluster):
    return create_namespace(cluster)


@pytest.fixture(scope="module")
def module_cleanup():
    with ExitStack() as cleanup:
        yield cleanup


@pytest.fixture(scope="module")
def new_sandbox(module_cleanup):
    """`new_sandbox(crds=[...], controllers=False)` starts a `Sandbox` that lasts for the module."""
    from kubeplatform.sandbox.runtime import Sandbox

    return lambda **options: module_cleanup.enter_context(Sandbox(**options))


@pytest.fixture(scope="session")
def pulumi_env(tmp_path_factory):
    with warm_interpreter() as warm:
        yield pulumi_variables(tmp_path_factory.mktemp("pulumi")) | warm


@pytest.fixture(scope="session")
def make_stack(request, pulumi_env, tmp_path_factory):
    def make(program=None, *, sandbox=None, env=None, **options):
        sandbox = sandbox or request.getfixturevalue("sandbox")
        access = getattr(sandbox, "access", sandbox)
        variables = {**os.environ, **access.env, **pulumi_env, **(env or {})}
        return closing(Stack(tmp_path_factory.mktemp("stack"), variables, program, **options))

    return make


@pytest.fixture(scope="module")
def new_stack(make_stack, module_cleanup):
    """`new_stack(program, sandbox=, config=, env=, name=, project=)`, destroyed at the module's end."""
    return lambda *args, **options: module_cleanup.enter_context(make_stack(*args, **options))


@pytest.fixture
def stack(sandbox, make_stack):
    """An empty `Stack` on the shared sandbox, destroyed at the test's end."""
    with make_stack(sandbox=sandbox) as made:
        yield made
