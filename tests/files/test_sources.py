import io
from pathlib import Path

import pytest

from kubeplatform.files import NoFiles, find_files, read_documents
from kubeplatform.files.limits import MAX_BYTES
from kubeplatform.model.errors import PlatformError


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["b.yaml", "a.json", "sub/c.YML", "notes.txt", ".github/ci.yaml", "odd[1].yaml"]:
        path = Path("k8s", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('{"kind": "A"}')
    Path("k8s/sub/loop").symlink_to("..")
    Path("empty").mkdir()


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("k8s", ["a.json", "b.yaml", "odd[1].yaml", "sub/c.YML"]),
        (["k8s/b.yaml", Path("k8s/notes.txt"), "./k8s/b.yaml"], ["b.yaml", "notes.txt"]),
        (["k8s/*.yaml"], ["b.yaml", "odd[1].yaml"]),
        (["k8s/odd[1].yaml"], ["odd[1].yaml"]),
        (["**/a.json"], ["a.json"]),
    ],
)
def test_files_are_found_once_and_in_order(paths, expected):
    assert find_files(paths) == [f"k8s/{name}" for name in expected]


@pytest.mark.parametrize("path", ["empty", "k8s/*.yamll"])
def test_no_files_needs_a_word(path):
    with pytest.raises(NoFiles):
        read_documents([path])
    assert read_documents([path], allow_empty=True) == []


def test_a_missing_file_is_never_an_empty_set():
    with pytest.raises(PlatformError, match=r"gone\.yaml: cannot be read: No such file"):
        read_documents(["gone.yaml"], allow_empty=True)
    Path("empty/link.yaml").symlink_to("gone.yaml")
    with pytest.raises(PlatformError, match=r"link\.yaml: cannot be read"):
        read_documents(["empty"], allow_empty=True)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfkind: A\r\n")))
    (document,) = read_documents(["-"])
    assert (document.manifest, document.origin) == ({"kind": "A"}, "<stdin>:1")


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_is_named(encoding, line):
    Path("f.yaml").write_text("kind: A\nname: é\n", encoding)
    with pytest.raises(PlatformError, match=f"f.yaml:{line}: the encoding is not UTF-8"):
        read_documents(["f.yaml"])


def test_size_limit():
    with Path("big.yaml").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(PlatformError, match=r"big\.yaml: larger than the limit"):
        read_documents(["big.yaml"])
