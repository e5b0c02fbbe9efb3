"""Manifests in YAML or JSON, read as kubectl reads them. Every failure is a `PlatformError`."""

from kubeplatform.files.documents import Document, dump_yaml, parse_documents, parse_yaml
from kubeplatform.files.sources import NoFiles, find_files, read_documents, read_file, read_text

__all__ = [
    "Document",
    "NoFiles",
    "dump_yaml",
    "find_files",
    "parse_documents",
    "parse_yaml",
    "read_documents",
    "read_file",
    "read_text",
]
