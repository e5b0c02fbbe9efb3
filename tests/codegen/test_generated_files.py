import pytest

from kubeplatform.codegen import __main__ as codegen


def test_no_generated_file_is_stale(capsys):
    assert codegen.main(["--check"]) == 0, capsys.readouterr().out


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
