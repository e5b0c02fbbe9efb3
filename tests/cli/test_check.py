import io
import json
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

from kubeplatform.cli import main

PROJECT = """\
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop, namespace: argocd}
spec:
  sourceRepos: ["https://git.example.com/shop/*"]
  destinations: [{server: "https://kubernetes.default.svc", namespace: shop-*}]
"""
APPLICATION = """\
# The cart.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cart, namespace: argocd}
spec:
  project: shop
  source: {repoURL: "https://git.example.com/shop/cart", path: deploy}
  destination: {server: "https://kubernetes.default.svc", namespace: shop-cart}
"""
MISSPELT = APPLICATION.replace("path:", "targetRevison: main, path:")
CONFIG = "apiVersion: kapp.k14s.io/v1alpha1\nkind: Config\n"


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Runs the command beside `project.yaml` and these files, and gives its exit code and output."""
    monkeypatch.chdir(tmp_path)

    def run(*args, **files):
        for name, text in {"project": PROJECT, **files}.items():
            Path(f"{name}.yaml").write_text(text)
        code = main(["check", *args])
        output, run.stderr = capsys.readouterr()
        return code, json.loads(output) if "--json" in args else output

    return run


def rules(findings):
    return [finding["rule"] for finding in findings]


def test_sound_files_pass_even_when_named_twice(check):
    assert check(".", "app.yaml", app=APPLICATION) == (0, "2 objects: 0 errors, 0 warnings.\n")
    assert check("--json", ".") == (0, [])


def test_a_finding_in_json(check):
    code, (finding,) = check("--json", ".", app=MISSPELT)
    assert code == 1
    assert "targetRevision" in finding.pop("message")
    assert finding == {
        "rule": "unknown-field",
        "severity": "error",
        "object": "Application argocd/cart",
        "path": "spec.source.targetRevison",
    }


def test_a_finding_in_text_names_its_file_and_line(check):
    code, output = check(".", app=MISSPELT)
    assert code == 1
    assert output.startswith("error: app.yaml:2: Application argocd/cart: spec.source.targetRevison: ")


def test_objects_are_checked_against_those_of_other_files(check):
    code, findings = check("--json", ".", app=APPLICATION.replace("shop-cart", "billing"))
    assert code == 1
    assert [finding["path"].startswith("spec.destination") for finding in findings] == [True]


def test_waive(check):
    assert check("--json", "--waive", "unknown-field", ".", app=MISSPELT) == (0, [])
    assert "--waive" not in check.stderr
    assert check("--waive", "unknown-fields", ".")[0] == 1
    assert 'named "unknown-fields"; did you mean unknown-field?' in check.stderr


def test_unreadable_files_hide_nothing_and_cannot_be_waived(check):
    args = ["--json", "--waive=unreadable-file", "missing.yaml", "none-*.yaml", "."]
    code, findings = check(*args, app=MISSPELT, bad="a: 1\na: 2\n")
    assert code == 1
    assert rules(findings) == ["unreadable-file"] * 3 + ["unknown-field"]
    assert [finding["object"] for finding in findings[:3]] == ["missing.yaml", "none-*.yaml", "bad.yaml"]
    assert findings[2]["message"].startswith("bad.yaml:2: duplicate key")


@pytest.mark.parametrize(
    ("rest", "code", "expected"),
    [("", 0, []), ("rebaseRulez: []", 0, ["ignored-config"]), ("rebaseRules: 3", 1, ["invalid-config"])],
)
def test_a_kapp_config_is_loaded_and_is_no_object(check, rest, code, expected):
    found_code, findings = check("--json", ".", config=CONFIG + rest)
    assert (found_code, rules(findings)) == (code, expected)
    assert "1 object:" in check(".")[1]


@pytest.mark.parametrize(
    "text",
    [
        "a: 1",
        "kind: 3\napiVersion: []",
        "apiVersion: v1\nkind: Secret\nmetadata: x",
        f"{PROJECT}---\n{PROJECT}",
    ],
)
def test_what_is_no_proper_object_is_an_error(check, monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    code, output = check("-")
    assert code == 1
    assert output.startswith("error: <stdin>:1")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (APPLICATION.replace("Application", "Aplication"), "Aplication (argoproj.io/v1alpha1)"),
        (APPLICATION.replace("v1alpha1", "v1"), "Application (argoproj.io/v1)"),
        ("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {a: 1}", "Deployment (apps/v1)"),
    ],
)
def test_a_kind_whose_fields_we_do_not_know_is_named(check, text, name):
    assert check(".", other=text)[0] == 0
    assert f"Not checked: fields outside the metadata of {name}\n" in check.stderr


def test_an_object_that_a_bundle_only_awaits_needs_only_a_name(check):
    awaited = (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a, annotations: {%s: ''}}"
    )
    assert check(".", "--json", other=awaited % "kapp.k14s.io/exists") == (0, [])
    assert check(".", other=awaited % "note")[0] == 1


def test_each_file_that_is_no_manifest_gets_one_finding_of_its_own(check):
    kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []"
    code, output = check(".", Chart="apiVersion: v2\nname: a", kustomization=kustomization, values="a: 1")
    chart, kustomize, values, summary = output.splitlines()
    assert (code, summary) == (1, "1 object: 3 errors, 0 warnings.")
    assert chart.startswith("error: Chart.yaml:1: this has no kind")
    assert values.startswith("error: values.yaml:1: this has no kind")
    assert "kubectl kustomize" in kustomize


def test_a_pipe_that_gives_nothing_fails_and_an_empty_file_does_not(check, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"")))
    code, findings = check("--json", "-", ".", empty="# Nothing yet.\n")
    assert (code, [(each["rule"], each["object"]) for each in findings]) == (1, [("unreadable-file", "-")])


def test_a_name_that_cannot_be_encoded_is_escaped(check):
    code, output = check(
        "odd.yaml", odd=r'{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "\ud800"}}'
    )
    assert (code, r"ConfigMap \ud800" in output) == (1, True)


def test_a_reader_that_leaves_early_causes_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        ["kubeplatform", "check", "-"], input=MISSPELT, stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, "")


@pytest.mark.parametrize(
    ("words", "said"), [([], "commands:"), (["--version"], version("pulumi-kubeplatform"))]
)
def test_the_command_says_what_it_is(words, said, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(words)
    assert said in capsys.readouterr().out


def test_the_installed_command_keeps_its_standard_output_for_json():
    run = subprocess.run(
        ["kubeplatform", "check", "--json", "-"], input=MISSPELT, capture_output=True, text=True
    )
    assert (run.returncode, rules(json.loads(run.stdout))) == (1, ["unknown-field"])
    assert "Not checked:" in run.stderr
