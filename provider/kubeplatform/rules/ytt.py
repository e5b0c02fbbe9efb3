"""Runs overlays and wait functions on the real `ytt` program.

Objects reach it on standard input alone, so no secret lands in a file or on a command line.
"""

import base64
import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest, dig, leaves

TIME_LIMIT = 30.0

_LOAD_DATA = '#@ load("@ytt:data", "data")\n'
# JSON allows these characters bare, where YAML refuses them or reads them as line ends.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def require(rule: str, manifest: Manifest) -> str:
    """The path of the program."""
    program = shutil.which("ytt")
    if program is None:
        raise PlatformError(
            f"{describe(manifest)}: {rule} is written for ytt, which is not on PATH; "
            "install it (https://carvel.dev/ytt), or write the rule without it"
        )
    return str(Path(program).absolute())


def overlay(rule: str, script: str, sources: Mapping[str, Manifest]) -> Manifest:
    current = sources["_current"]
    files = {"resource.yml": f"{_LOAD_DATA}--- #@ data.values._current\n", "overlay.yml": script}
    result = _run(rule, current, files, sources)
    if not isinstance(result, dict) or _identity(result) != _identity(current):
        raise PlatformError(
            f"{describe(current)}: {rule} must yield the one object that it was given, "
            "with its type, name and namespace unchanged; correct the overlay"
        )
    return result


def is_done(rule: str, script: str, live: Manifest) -> Any:
    call = f'{_LOAD_DATA}#@ load("resource.star", "is_done")\n---\nresult: #@ is_done(data.values)\n'
    return dig(_run(rule, live, {"call.yml": call, "resource.star": script}, live), "result")


def _run(rule: str, subject: Manifest, files: Mapping[str, str], values: Mapping[str, Any]) -> Any:
    """The one document that the files come to, or None if they come to none or several."""
    program = require(rule, subject)
    text = _NOT_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(values, ensure_ascii=False))
    try:
        run = _execute(program, tuple(files.items()), text)
    except subprocess.TimeoutExpired:
        raise PlatformError(
            f"{describe(subject)}: {rule} ran for over {TIME_LIMIT:g}s and was stopped; "
            "look for a loop that never ends"
        ) from None
    except OSError as error:
        raise PlatformError(f"cannot run {program}: {error.strerror}; install ytt again") from error
    if run.returncode:
        public = " ".join([*files.values(), *map(str, _identity(subject))])
        raise PlatformError(f"{describe(subject)}: {rule} failed: {_redacted(run.stderr, values, public)}")
    with suppress(json.JSONDecodeError):
        return json.loads(run.stdout)
    return None


@lru_cache(maxsize=256)
def _execute(
    program: str, files: tuple[tuple[str, str], ...], values: str
) -> subprocess.CompletedProcess[str]:
    """ytt has no side effects, and a wait asks about the same object every second."""
    command = [program, *(f"--file={name}" for name, _ in files), "--data-values-file=-", "--output=json"]
    with TemporaryDirectory(prefix="kubeplatform-ytt-") as folder:
        for name, content in files:
            Path(folder, name).write_text(content, encoding="utf-8")
        return subprocess.run(
            command, input=values, cwd=folder, capture_output=True, encoding="utf-8", timeout=TIME_LIMIT
        )


def _identity(manifest: Manifest) -> tuple[Any, ...]:
    name, namespace = dig(manifest, "metadata", "name"), dig(manifest, "metadata", "namespace")
    return manifest.get("apiVersion"), manifest.get("kind"), name, namespace


def _redacted(stderr: str, values: Mapping[str, Any], public: str) -> str:
    """ytt's complaint, less every value of the objects: which of them are secret is not known here."""
    complaint = stderr.partition("ytt: Error:")[2] or "ytt gave no reason"
    hidden: set[str] = set()
    for _, value in leaves(dict(values)):
        forms = [str(value)]
        with suppress(ValueError):
            forms.append(base64.b64decode(forms[0], validate=True).decode())
        for form in forms:
            for line in (form, *form.splitlines()):
                hidden |= {line.strip(), json.dumps(line, ensure_ascii=False)[1:-1], json.dumps(line)[1:-1]}
    for secret in sorted(hidden, key=len, reverse=True):
        if len(secret) > 3 and secret not in public:
            complaint = complaint.replace(secret, "[hidden]")
    return " ".join(complaint.split()).removeprefix("- ")
