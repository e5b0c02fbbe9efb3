import pytest

from tests.aws.eks import REGION, FakeEks


@pytest.fixture(scope="package")
def aws_env():
    """The variables that aim boto3 at moto, which runs on loopback in this process."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "AKIDCALLER",
        "AWS_SECRET_ACCESS_KEY": "the-secret-of-the-caller",
        "AWS_REGION": REGION,
    }
    server.stop()


@pytest.fixture(autouse=True)
def aws(aws_env, monkeypatch):
    for name, value in aws_env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def eks(sandbox, aws_env):
    with FakeEks(sandbox, aws_env) as running:
        yield running
