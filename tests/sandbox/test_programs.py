"""Which programs on PATH serve."""

import pytest

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox import programs
from kubeplatform.sandbox.programs import Program, find_programs, link_programs

TOOL = Program("tool", ["--version"], (3, 4, 10), ["tool==3.4.16"], ["tool-helper"])


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The packages asked of conda-forge, which is played by a function."""
    asked = []

    async def install(packages, prefix):
        asked.append(packages)
        for name in ("tool", "tool-helper", "python"):
            script(prefix / "bin" / name, "echo 3.4.16")

    monkeypatch.setattr(programs, "_install_from_conda_forge", install)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return asked


@pytest.mark.parametrize("version", ["3.4.10", "v3.10.0", "tool Version: 4.0.0+abc"])
def test_a_program_that_is_new_enough_is_used(tmp_path, installs, version):
    tool, _ = (script(tmp_path / "path" / name, f"echo {version}") for name in ("tool", "tool-helper"))
    assert find_programs([TOOL]) == {"tool": tool}
    assert installs == []


@pytest.mark.parametrize(
    "on_path",
    [
        pytest.param({}, id="absent"),
        pytest.param({"tool": "echo 3.4.9", "tool-helper": ""}, id="too-old"),
        pytest.param({"tool": "echo 3.5.0; exit 1", "tool-helper": ""}, id="broken"),
        pytest.param({"tool": "echo hello", "tool-helper": ""}, id="another-program"),
        pytest.param({"tool": "echo 3.5.0"}, id="no-companion"),
    ],
)
def test_otherwise_the_pinned_one_is_installed_once(tmp_path, installs, on_path, capsys):
    for name, body in on_path.items():
        script(tmp_path / "path" / name, body)
    found = find_programs([TOOL])
    assert find_programs([TOOL]) == found
    assert installs == [["tool==3.4.16"]]
    assert found["tool"].is_relative_to(tmp_path / "cache")
    assert "Installing tool==3.4.16 from conda-forge" in capsys.readouterr().err


def test_the_environments_python_stays_off_path(tmp_path, installs):
    link_programs(find_programs([TOOL]), tmp_path / "path")
    link_programs(find_programs([TOOL]), tmp_path / "path")
    assert [each.name for each in (tmp_path / "path").iterdir() if each.exists()] == ["tool"]


def test_a_failed_install_says_what_to_do_and_is_tried_again(installs, monkeypatch):
    async def fail(packages, prefix):
        raise RuntimeError("no route")

    with monkeypatch.context() as offline:
        offline.setattr(programs, "_install_from_conda_forge", fail)
        with pytest.raises(PlatformError, match=r"(?s)could not install tool==3.4.16.*no route.*on PATH"):
            find_programs([TOOL])
    assert find_programs([TOOL])["tool"].exists()
