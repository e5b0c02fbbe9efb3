"""`kubeplatform sandbox`, as typed in a shell."""

import json
import os
import shlex
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.harness import eventually

# Stands in place of the generated CRD of the same name.
APP_PROJECTS = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appprojects.argoproj.io, labels: {from: file}}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: AppProject, plural: appprojects}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
"""


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "it's a sandbox"
    yield home
    sandbox("stop", home)


def sandbox(action, home, *args, env=None):
    command = ["kubeplatform", "sandbox", action, "--dir", home, *args]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, env=env)
    assert "Traceback" not in result.stderr
    return result


def in_shell(home, commands):
    script = f'set -e; eval "$(kubeplatform sandbox env --dir {shlex.quote(str(home))})"; {commands}'
    return subprocess.check_output(["sh", "-c", script], text=True, cwd=home)


def processes(home):
    owner = psutil.Process(int((home / "sandbox.pid").read_text()))
    return [owner, *owner.children(recursive=True)]


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_start_use_and_stop(home, tmp_path):
    (tmp_path / "crds").mkdir()
    (tmp_path / "crds" / "projects.yaml").write_text(APP_PROJECTS)
    started = sandbox("start", home, "--crds", tmp_path / "crds", "--no-controllers")
    assert started.returncode == 0, started.stderr
    assert "running at https://127.0.0.1:" in started.stdout

    assert in_shell(home, "kubectl --cache-dir=cache get crd -l from=file -o name").split() == [
        "customresourcedefinition.apiextensions.k8s.io/appprojects.argoproj.io"
    ]
    backend = json.loads(in_shell(home, 'PULUMI_HOME="$PWD/pulumi" pulumi whoami --json'))["url"]
    assert backend == (home / "sandbox.data" / "state").as_uri()
    assert "already running" in sandbox("start", home).stderr

    family = processes(home)
    assert not any("kubeplatform.sandbox.controllers" in each.cmdline() for each in family)
    assert sandbox("stop", home).stdout == "The sandbox has stopped.\n"
    assert not any(map(running, family[1:]))
    eventually(lambda: not running(family[0]))
    assert not (home / "sandbox.data").exists()


def test_nothing_survives_its_owner_being_killed(home):
    assert sandbox("start", home).returncode == 0
    family = processes(home)
    assert {"etcd", "kube-apiserver"} < {each.name() for each in family}
    assert any("kubeplatform.sandbox.controllers" in each.cmdline() for each in family)
    family[0].kill()
    eventually(lambda: not any(map(running, family)))
    assert "no sandbox is running" in sandbox("env", home).stderr


def test_a_program_that_dies_is_quoted_and_the_rest_are_stopped(home, tmp_path):
    broken = tmp_path / "kube-apiserver"
    broken.write_text('#!/bin/sh\n[ "$1" = --version ] && echo v1.34.0 && exit\necho out of luck; exit 3\n')
    broken.chmod(0o755)
    result = sandbox("start", home, env={**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert result.returncode == 1
    assert "kube-apiserver exited with status 3. Its log ends:\n  out of luck" in result.stderr
    commands = [" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])]
    assert [command for command in commands if str(home) in command] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "crds.yaml"),
        ("{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "holds no CustomResourceDefinition"),
        ("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}", "metadata.name"),
    ],
)
def test_bad_crds_are_refused_before_anything_starts(home, tmp_path, content, message):
    if content:
        (tmp_path / "crds.yaml").write_text(content)
    result = sandbox("start", home, "--crds", tmp_path / "crds.yaml")
    assert result.returncode == 1
    assert message in result.stderr
    assert not (home / "sandbox.data").exists()


def test_with_none_running(home):
    assert (result := sandbox("stop", home)).returncode == 0
    assert "No sandbox is running" in result.stdout
    assert (result := sandbox("env", home)).returncode == 1
    assert "start one with `kubeplatform sandbox start`" in result.stderr
    script = 'eval "$(kubeplatform sandbox env --dir "$0")" && echo "on to the real cluster"'
    assert subprocess.run(["sh", "-c", script, home], capture_output=True).stdout == b""
