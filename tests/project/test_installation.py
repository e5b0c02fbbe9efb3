"""The package works when installed outside the checkout. Its dependencies are borrowed, not fetched."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from kubeplatform.model.ref import Ref
from tests.harness import ROOT

PROGRAM = """
import kubeplatform
import pulumi
import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd

namespace = pulumi.Config().require("namespace")
argocd.AppProject("shop", metadata={"namespace": namespace}, spec={"description": "installed"})
pulumi.export("files", [kubeplatform.__file__, kp.__file__])
"""

MISSPELT = """
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop, namespace: argocd}
spec: {sourceRepo: []}
"""


def call(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree's sources, committed to a repository of their own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    for name in ("provider", "components"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for args in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Copy"]):
        call(*git, *args, cwd=copy, env=env)
    return copy


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, repository, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        # By way of the source distribution, as a release is built.
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, repository)
        (source,) = directory.glob("*.whl")
    environment = directory / "venv"
    venv.create(environment, symlinks=True)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of sight.
    (packages,) = environment.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    call(environment / "bin" / "python", "-m", "pip", "install", "--ignore-installed", *offline, source)
    return environment


def test_it_runs_pulumi_up(environment, stack, cluster, namespace):
    runtime = f"{{name: python, options: {{virtualenv: {environment}}}}}"
    stack.write(PROGRAM, files={"Pulumi.yaml": f"name: {stack.project}\nruntime: {runtime}\n"})
    stack.configure({"namespace": namespace})
    # With the real pip, which other tests spare themselves.
    stack.up(env={"PYTHONPATH": None}, quiet=False)
    live = cluster.get(Ref("argoproj.io/v1alpha1", "AppProject", "shop", namespace))
    assert live["spec"] == {"description": "installed"}
    for file in map(Path, stack.outputs()["files"]):
        assert file.is_relative_to(environment)
        assert file.with_name("py.typed").exists()


def test_it_has_the_command(environment):
    command = [environment / "bin" / "kubeplatform", "check", "-"]
    result = subprocess.run(command, input=MISSPELT, capture_output=True, text=True, cwd=environment)
    assert result.returncode == 1
    assert "[unknown-field]" in result.stdout + result.stderr
