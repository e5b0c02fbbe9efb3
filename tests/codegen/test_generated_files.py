import re
import subprocess
import sys

import pytest

from kubeplatform.codegen import __main__ as codegen
from tests.harness import ROOT


def test_no_generated_file_is_stale():
    # In a process of its own, or the reference would list the rules that other tests define.
    result = subprocess.run([sys.executable, "-m", "kubeplatform.codegen", "--check"], capture_output=True)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def test_every_link_in_the_reference_leads_to_a_heading():
    pages = {path.name: path.read_text() for path in (ROOT / "docs" / "reference").glob("*.md")}
    links = {
        (page or name, anchor)
        for name, text in pages.items()
        for page, anchor in re.findall(r"\]\(([\w.-]*)#([\w-]+)\)", text)
    }
    headings = {
        (name, heading.lower().replace(" ", "-"))
        for name, text in pages.items()
        for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE)
    }
    assert ("kubernetes.md", "toleration") in links
    assert links - headings == set()


def test_a_stale_file_fails_the_check_until_it_is_written(tmp_path, monkeypatch, capsys):
    page = tmp_path / "page.md"
    page.write_text("old")
    monkeypatch.setattr(codegen, "ROOT", tmp_path)
    monkeypatch.setattr(codegen, "generated_files", lambda families: [(page, "new")])

    assert codegen.main(["--check"]) == 1
    assert "page.md is stale" in capsys.readouterr().out
    assert page.read_text() == "old"
    assert codegen.main([]) == 0
    assert page.read_text() == "new"


def test_an_unknown_family_is_named(capsys):
    with pytest.raises(SystemExit):
        codegen.main(["argo"])
    assert "no family is named argo" in capsys.readouterr().err
