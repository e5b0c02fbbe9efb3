"""Finds the programs that the sandbox runs: on PATH where they serve, else pinned ones from conda-forge."""

import asyncio
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from kubeplatform.model.errors import PlatformError


@dataclass(frozen=True)
class Program:
    name: str
    version_arguments: Sequence[str]
    oldest: tuple[int, int, int]
    packages: Sequence[str]
    companions: Sequence[str] = ()
    """Programs that it finds by itself, on PATH or beside its real file."""


_KUBERNETES_SERVER = ["kubernetes-server==1.34.3"]

PROGRAMS = (
    Program("etcd", ["--version"], (3, 4, 13), ["etcd==3.4.16"]),
    Program("kube-apiserver", ["--version"], (1, 30, 0), _KUBERNETES_SERVER),
    Program("kube-controller-manager", ["--version"], (1, 30, 0), _KUBERNETES_SERVER),
    Program(
        "kubectl",
        ["version", "--client", "--kubeconfig=/nonexistent"],
        (1, 30, 0),
        ["kubernetes-client==1.34.3"],
    ),
    Program(
        "pulumi",
        ["version"],
        (3, 125, 0),
        ["pulumi-core==3.125.0", "pulumi-sdk-python==3.125.0"],
        ["pulumi-language-python", "pulumi-language-python-exec", "pulumi-resource-pulumi-python"],
    ),
)


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kubeplatform"


def find_programs(programs: Sequence[Program] = PROGRAMS) -> Mapping[str, Path]:
    """The path of each program, by name."""
    with ThreadPoolExecutor() as pool:
        served = list(pool.map(_on_path, programs))
    found = {program.name: path for program, path in zip(programs, served, strict=True) if path}
    if missing := [program for program in programs if program.name not in found]:
        installed = _install(sorted({package for program in missing for package in program.packages}))
        found |= {program.name: installed / program.name for program in missing}
    return found


def _on_path(program: Program) -> Path | None:
    """None unless the program is there, runs, is new enough and has its companions."""
    executable = shutil.which(program.name)
    if executable is None or _version(executable, program.version_arguments) < program.oldest:
        return None
    home = Path(executable).resolve().parent
    complete = all(shutil.which(name, path=home) or shutil.which(name) for name in program.companions)
    return Path(executable).absolute() if complete else None


def link_programs(programs: Mapping[str, Path], directory: Path) -> None:
    """Make a folder that is safe to put on PATH: conda's own also holds a Python."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, path in programs.items():
        target = path.resolve()  # First, since `path` may be the very link that is replaced.
        link = directory.resolve() / name
        if link != target:
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def _version(executable: str, arguments: Sequence[str]) -> tuple[int, ...]:
    try:
        answer = subprocess.run(
            [executable, *arguments],
            env={**os.environ, "PULUMI_SKIP_UPDATE_CHECK": "true"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ()
    match = re.search(r"(\d+)\.(\d+)\.(\d+)", answer.stdout)
    return tuple(map(int, match.groups())) if match else ()


def _install(packages: Sequence[str]) -> Path:
    prefix = cache_directory() / "programs" / hashlib.sha256(" ".join(packages).encode()).hexdigest()[:12]
    complete = prefix / "complete"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    # Parallel test workers all get here at once on a fresh machine.
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing {', '.join(packages)} from conda-forge into {prefix}", file=sys.stderr)
            try:
                asyncio.run(_install_from_conda_forge(packages, prefix))
            except Exception as error:  # rattler's errors share no base class.
                raise PlatformError(
                    f"could not install {', '.join(packages)} from conda-forge: {error}\n"
                    "Check the network and try again, or put these programs on PATH yourself."
                ) from error
            complete.touch()
    return prefix / "bin"


async def _install_from_conda_forge(packages: Sequence[str], prefix: Path) -> None:
    import rattler

    downloads = cache_directory() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) // 1_000_000
    print(f"Fetching {len(records)} packages ({megabytes} MB). This happens once.", file=sys.stderr)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", execute_link_scripts=False)
