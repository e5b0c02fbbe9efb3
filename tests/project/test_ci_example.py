"""The example workflow's own commands, under its own RBAC, with state in S3 and secrets under KMS.

Each job has a checkout of its own, and shares with the others only what real runners would.
"""

import base64
import os
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from kubeplatform.files import read_documents
from kubeplatform.kube import Connection, connect
from kubeplatform.model.errors import Denied
from kubeplatform.model.ref import Ref
from tests.harness import EXAMPLES, Run, create_namespace, require_program, unique

EXAMPLE = EXAMPLES / "ci"
WORKFLOW = ".github/workflows/platform.yml"
JOBS = yaml.safe_load((EXAMPLE / WORKFLOW).read_text())["jobs"]
GROUP_OF_ROLE = {
    "${{ vars.PREVIEW_ROLE_ARN }}": "platform-preview",
    "${{ vars.DEPLOY_ROLE_ARN }}": "platform-deploy",
}
CART = Ref("argoproj.io/v1alpha1", "Application", "cart", "argocd")
PASSWORD = "correct-horse-battery"


def test_actionlint_accepts_the_workflow(tmp_path):
    actionlint = require_program("actionlint")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / ".git").mkdir()  # Only within a repository does it check the local action's inputs.
    result = subprocess.run([actionlint, WORKFLOW], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


@pytest.fixture(scope="module")
def aws(module_cleanup):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    module_cleanup.callback(server.stop)
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    session = boto3.Session("testing", "testing", region_name="us-east-1")
    s3, bucket = session.client("s3", endpoint_url=endpoint), unique("state")
    s3.create_bucket(Bucket=bucket)
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    key = session.client("kms", endpoint_url=endpoint).create_key()["KeyMetadata"]["KeyId"]

    def history():
        versions = s3.list_object_versions(Bucket=bucket).get("Versions", [])
        return {
            (each["Key"], each["VersionId"]): s3.get_object(
                Bucket=bucket, Key=each["Key"], VersionId=each["VersionId"]
            )["Body"].read()
            for each in versions
        }

    return SimpleNamespace(
        history=history,
        secrets_provider=f"awskms://{key}?region=us-east-1&endpoint={endpoint}",
        env={
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": "us-east-1",
            "PULUMI_BACKEND_URL": f"s3://{bucket}?region=us-east-1&endpoint={endpoint}&s3ForcePathStyle=true",
        },
    )


@pytest.fixture(scope="module")
def sandbox(new_sandbox):
    """One of its own, since the example's names are fixed."""
    access = new_sandbox().access
    create_namespace(access.client, "argocd")
    for document in read_documents([str(EXAMPLE / "rbac.yaml")]):
        access.client.apply(document.manifest, manager="test")
    return access


@pytest.fixture(scope="module")
def story(aws, sandbox, pulumi_env, tmp_path_factory):
    """The runs of a pull request, its merge, a quiet night, an edit by hand, and the next merge."""

    def checkout(source):
        directory = tmp_path_factory.mktemp("checkout")
        shutil.copytree(source, directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".venv"))
        (directory / ".venv").symlink_to(sys.prefix)
        return directory

    def run(directory, command, group, fails=False):
        runner = tmp_path_factory.mktemp("runner")
        (runner / "kubeconfig").write_text(sandbox.user_kubeconfig("runner", [group]))
        env = os.environ | pulumi_env | aws.env | {"PATH": sandbox.env["PATH"]}
        env |= {"KUBECONFIG": str(runner / "kubeconfig"), "PULUMI_HOME": str(runner / "pulumi")}
        started = Run(
            shlex.split(command), cwd=directory, env=env, log=runner / "log", events=runner / "none"
        )
        return started.finish(fails=fails)

    def job(name, fails=False):
        _, setup, step = JOBS[name]["steps"]
        before = aws.history()
        output = run(checkout(main), step["run"], GROUP_OF_ROLE[setup["with"]["role"]], fails).output
        cart = sandbox.client.get(CART)
        return SimpleNamespace(output=output, wrote_state=aws.history() != before, cart=cart)

    main = checkout(EXAMPLE)
    run(main, f"pulumi stack init prod --secrets-provider {aws.secrets_provider}", "nobody")
    run(main, f"pulumi config set --stack prod --secret gitPassword {PASSWORD}", "nobody")
    told = {"preview": job("preview"), "deploy": job("deploy"), "quiet": job("drift")}
    sandbox.client.patch(CART, {"spec": {"source": {"targetRevision": "by-hand"}}}, manager="kubectl-edit")
    told |= {"drifted": job("drift", fails=True), "repair": job("deploy")}
    told["config"] = (main / "Pulumi.prod.yaml").read_text()
    run(main, "pulumi destroy --stack prod --yes --skip-preview", "platform-deploy")
    return SimpleNamespace(**told)


def test_a_pull_request_is_previewed_without_a_write(story):
    assert "dynamic/argocd:Application: (create)" in story.preview.output
    assert (story.preview.cart, story.preview.wrote_state) == (None, False)


def test_a_merge_deploys(story):
    assert story.deploy.cart["status"]["health"]["status"] == "Healthy"
    assert story.deploy.wrote_state


def test_the_drift_check_passes_until_something_drifts(story):
    assert "by-hand" in story.drifted.output
    assert story.drifted.cart["spec"]["source"]["targetRevision"] == "by-hand"
    assert not story.quiet.wrote_state
    assert not story.drifted.wrote_state


def test_the_next_merge_repairs_the_drift(story):
    assert story.repair.cart["spec"]["source"]["targetRevision"] == "v1.0.0"


def test_the_deploying_identity_can_also_destroy(story, sandbox):
    assert sandbox.client.get(CART) is None
    assert sandbox.client.get(Ref("v1", "Secret", "cart-repository", "argocd")) is None


def test_the_password_is_never_stored_or_shown_in_the_clear(story, aws):
    outputs = [job.output for job in (story.preview, story.deploy, story.quiet, story.drifted, story.repair)]
    stored = b"".join(aws.history().values()).decode()
    assert "awskms://" in stored
    for text in (stored, story.config, *outputs):
        assert PASSWORD not in text
        assert base64.b64encode(PASSWORD.encode()).decode() not in text


def test_the_previewing_identity_can_neither_write_nor_read_other_secrets(story, sandbox):
    client = connect(Connection(kubeconfig=sandbox.user_kubeconfig("runner", ["platform-preview"])))
    with pytest.raises(Denied):
        client.patch(CART, {"spec": {"project": "default"}})
    with pytest.raises(Denied):
        client.list("v1", "Secret", "argocd")
