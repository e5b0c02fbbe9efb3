"""The words that go with a class and its fields. Python keeps no docstring of a field, so read the source."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from kubeplatform.model.base import Model, Removed, Secret, Since, YamlText
from kubeplatform.model.shapes import Field


@cache
def _classes_in(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def source_of(cls: type) -> ast.ClassDef:
    return _classes_in(cls.__module__)[cls.__name__]


def attributes_of(cls: type) -> dict[str, tuple[ast.expr, str]]:
    """The attributes that a class itself annotates, each with its annotation and its docstring."""
    attributes = {}
    for statement, following in pairwise([*source_of(cls).body, None]):
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
            match following:
                case ast.Expr(ast.Constant(str(text))):
                    attributes[statement.target.id] = (statement.annotation, one_line(text))
                case _:
                    attributes[statement.target.id] = (statement.annotation, "")
    return attributes


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def describe_field(model: type[Model], field: Field) -> str:
    """The field's docstring, from the nearest class that has one, and what its markers say."""
    parents = [cls for cls in model.__mro__ if issubclass(cls, Model) and cls is not Model]
    written = (attributes_of(cls).get(field.attribute, (None, ""))[1] for cls in parents)
    sentences = [next(filter(None, written), "")]
    if field.marker(YamlText):
        sentences.append("YAML text, or a mapping or a list to be written as such.")
    if field.marker(Secret):
        sentences.append("Always kept secret.")
    if since := field.marker(Since):
        sentences.append(f"Since {since.version}.")
    if removed := field.marker(Removed):
        sentences.append(f"Removed in {removed.version}: {removed.instead.rstrip('.')}.")
    return " ".join(filter(None, sentences))
