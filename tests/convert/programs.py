"""Runs a converted program against recorders, to see what it declares without Pulumi."""

import ast
import json
from types import SimpleNamespace

from kubeplatform.convert import convert
from kubeplatform.families import FAMILIES
from kubeplatform.files import Document


def converted(*manifests, **options):
    return convert([Document(manifest, "test.yaml:1") for manifest in manifests], **options)


def declarations(program):
    """Each resource as `(function, name, keywords)`, with its secrets filled in."""
    declared = []

    class Module:
        def __init__(self, name):
            self._name = name

        def __getattr__(self, resource):
            return lambda name, /, **keywords: declared.append((f"{self._name}.{resource}", name, keywords))

    config = SimpleNamespace(require_secret=program.secrets.get, require_secret_object=program.secrets.get)
    scope = {name: Module(name) for name in ("kp", *FAMILIES)}
    scope |= {"pulumi": SimpleNamespace(Config=lambda: config), "__builtins__": {}}
    tree = ast.parse(program.text)
    tree.body = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(tree, "__main__.py", "exec"), scope)
    return declared


def secret_config(program):
    """The program's secrets as stack config."""
    values = {
        key: text if isinstance(text, str) else json.dumps(text) for key, text in program.secrets.items()
    }
    return {f"test:{key}": text for key, text in values.items()}
