"""Files, folders, globs and standard input."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from kubeplatform.files.documents import Document, parse_documents
from kubeplatform.files.limits import MAX_BYTES, too_large
from kubeplatform.model.errors import PlatformError

Source: TypeAlias = str | os.PathLike[str]

_STDIN = "-"
_SUFFIXES = (".json", ".yaml", ".yml")


class NoFiles(PlatformError):
    """A folder or a glob yields no file."""


def read_documents(paths: Source | Iterable[Source], *, allow_empty: bool = False) -> list[Document]:
    return [document for path in find_files(paths, allow_empty=allow_empty) for document in read_file(path)]


def read_file(path: Source) -> list[Document]:
    return parse_documents(read_text(path), _origin(path))


def read_text(path: Source) -> str:
    """The text of one file, or of standard input for `-`."""
    origin = _origin(path)
    try:
        if path == _STDIN:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _unreadable(origin, error) from error
    if len(data) > MAX_BYTES:
        raise too_large(origin)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PlatformError(f"{origin}:{line}: the encoding is not UTF-8; save the file as UTF-8") from None


def find_files(paths: Source | Iterable[Source], *, allow_empty: bool = False) -> list[str]:
    """Each file once: in the order given, and sorted within a folder or a glob.

    A folder or glob without files raises `NoFiles` unless `allow_empty`. A missing file always raises.
    """
    files: dict[str, str] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        source = os.fspath(path)
        try:
            found = list(_expand(source))
        except OSError as error:
            raise _unreadable(error.filename or source, error) from error
        if not found and not allow_empty:
            raise NoFiles(f"{source}: matches no .yaml, .yml or .json file; check the path")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _expand(source: str) -> Iterator[str]:
    if not source:
        raise PlatformError("a path is empty; name a file, a folder or a glob")
    if source == _STDIN:
        yield source
        return
    is_glob = glob.escape(source) != source and not os.path.lexists(source)
    for match in sorted(glob.glob(source, recursive=True)) if is_glob else [source]:  # noqa: PTH207
        if Path(match).is_dir():
            yield from _walk(Path(match), set())
        else:
            Path(match).stat()
            yield match


def _walk(folder: Path, seen: set[Path]) -> Iterator[str]:
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    for entry in sorted(folder.iterdir()):
        # Hidden entries belong to tools: .git, .github, editors' lock files.
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, seen)
        elif entry.suffix.lower() in _SUFFIXES:
            yield str(entry)


def _origin(path: Source) -> str:
    return "<stdin>" if path == _STDIN else os.fspath(path)


def _unreadable(origin: str, error: OSError) -> PlatformError:
    return PlatformError(f"{origin}: cannot be read: {error.strerror}; check the path and its permissions")
