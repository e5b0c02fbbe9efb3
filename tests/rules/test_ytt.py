"""Overlays and wait functions, on the real ytt."""

import base64
import subprocess

import pytest

from kubeplatform.model.errors import PlatformError
from kubeplatform.rules import RuleSet, ytt
from pulumi_kubeplatform import rules as r
from tests.harness import require_program

LOADS = '#@ load("@ytt:overlay", "overlay")\n#@ load("@ytt:data", "data")\n#@ load("@ytt:base64", "base64")\n'
PATCH = f"{LOADS}#@overlay/match by=overlay.all\n---\n"
PASSWORD = 'correct "horse" battery'
SECRET = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "db", "namespace": "shop"},
    "data": {"password": base64.b64encode(PASSWORD.encode()).decode()},
}


@pytest.fixture(autouse=True)
def program():
    require_program("ytt")


def overlaid(script, manifest=SECRET):
    return RuleSet.load([r.config("mine", rebase=[r.overlay(script)])]).for_apply(manifest, manifest).body


def judged(*lines):
    script = "\n".join(["def is_done(resource):", *lines, "end"])
    return RuleSet.load([r.config("mine", wait=[r.wait_function(script)])]).readiness(SECRET)


def test_an_object_passes_through_as_data_whatever_it_holds():
    texts = [
        "#@ fail('x')",
        "(@= 1 @)",
        "yes",
        "1e3",
        "2024-01-01",
        "",
        "a\n\tb\r\n",
        "\x7f\x85\u2028\U0001f600\x00",
    ]
    spec = {
        "texts": texts,
        "big": 2**53 + 1,
        "half": 0.5,
        "none": None,
        "map": {},
        "list": [],
        "on": True,
        "1": 1,
    }
    manifest = {**SECRET, "spec": spec}
    assert overlaid(f"{PATCH}#@overlay/match missing_ok=True\nadded: 1\n", manifest) == {
        **manifest,
        "added": 1,
    }


@pytest.mark.parametrize(
    "expression",
    ["int(data.values.existing.data.password)", "int(base64.decode(data.values.new.data.password))"],
)
def test_an_error_names_the_rule_and_line_and_no_value(expression):
    with pytest.raises(
        PlatformError, match=r"Secret shop/db: mine: rebaseRules\[0\] failed.*overlay.yml:6"
    ) as raised:
        overlaid(f"{PATCH}kind: #@ {expression}\n")
    assert "[hidden]" in str(raised.value)
    assert "horse" not in str(raised.value)
    assert SECRET["data"]["password"] not in str(raised.value)


def test_objects_travel_on_standard_input_alone(monkeypatch):
    seen, run = [], subprocess.run

    def spy(command, **options):
        seen.extend([*command, *(file.read_text() for file in ytt.Path(options["cwd"]).iterdir())])
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", spy)
    assert overlaid(LOADS) == SECRET
    assert LOADS in seen
    assert SECRET["data"]["password"] not in "".join(seen)


@pytest.mark.parametrize(
    "script",
    [
        f"{PATCH}metadata:\n  name: other\n",
        f"{LOADS}#@overlay/match by=overlay.all\n#@overlay/remove\n---\n",
        "kind: Extra\n",
    ],
)
def test_an_overlay_must_yield_the_same_one_object(script):
    with pytest.raises(PlatformError, match="must yield the one object"):
        overlaid(script)


def test_a_script_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(ytt, "TIME_LIMIT", 0.3)
    readiness = judged("while True:", "x = 1", "end")
    assert readiness.state == "failed"
    assert "ran for over 0.3s" in readiness.message


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ("None", "waiting"),
        ('{"Done": True, "SUCCESSFUL": True}', "ready"),
        ('{"done": True}', "failed"),
        ("True", "failed"),
        ('{"done": "no"}', "failed"),
    ],
)
def test_what_a_wait_function_may_answer(answer, state):
    assert judged(f"return {answer}").state == state


@pytest.mark.parametrize(
    "config",
    [
        r.config(rebase=[r.overlay("#!", on=r.kind("", "Secret"))]),
        r.config(wait=[r.wait_function("x = 1", on=r.kind("", "Secret"))]),
    ],
)
def test_ytt_is_demanded_only_for_objects_that_need_it(config, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    rules = RuleSet.load([config])
    rules.require_tools({**SECRET, "kind": "ConfigMap"})
    with pytest.raises(PlatformError, match=r"Secret shop/db: Config: .* ytt, which is not on PATH; install"):
        rules.require_tools(SECRET)
