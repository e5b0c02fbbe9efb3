"""`make demo`, from the same script."""

import os
import re
import subprocess
import sys

import pytest

from tests.harness import ROOT


@pytest.fixture(scope="module")
def steps(pulumi_env):
    """What each numbered step printed."""
    demo = subprocess.run(
        [sys.executable, ROOT / "scripts" / "demo.py"],
        env=os.environ | pulumi_env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert demo.returncode == 0, demo.stdout
    assert "Traceback" not in demo.stdout
    return dict(enumerate(re.split(r"==> \d\. ", demo.stdout)))


def test_the_preview_shows_every_family(steps):
    for kind in ("NodeType", "Cluster", "Project", "CcRuntime", "AppProject", "Application"):
        assert re.search(rf":{kind} \S+ create", steps[1])


def test_up_ends_with_healthy_applications_and_no_warning(steps):
    assert re.search(r"cart +v1\.0\.0 +Healthy\ncatalog +v1\.0\.0 +Healthy", steps[2])
    assert "warning:" not in steps[2].replace("warning: using pulumi-", "")  # Pulumi's, of plugins on PATH.


def test_the_change_touches_one_field(steps):
    assert '"v1.0.0" => "v1.1.0"' in steps[3]
    assert "~ 1 updated" in steps[3]
    assert re.search(r"cart +v1\.1\.0 +Healthy", steps[3])


def test_the_mistake_is_refused_with_its_place(steps):
    assert "Application argocd/cart: spec.source.repoURL" in steps[4]


def test_destroy_removes_all_that_was_created(steps):
    (created,) = re.findall(r"\+ (\d+) created", steps[2])
    assert f"- {created} deleted" in steps[5]
    assert not (ROOT / "Pulumi.sandbox-demo.yaml").exists()
