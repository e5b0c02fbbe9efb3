"""The TypedDicts that let an editor complete a resource's fields, and a type checker catch a wrong one."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from kubeplatform.codegen.descriptions import describe_field, one_line
from kubeplatform.families import kinds_of
from kubeplatform.model import kubernetes
from kubeplatform.model.base import Model
from kubeplatform.model.shapes import (
    Field,
    ListOf,
    MapOf,
    Nested,
    OneOf,
    Scalar,
    Shape,
    fields_of,
    models_in,
    reachable,
)

# ruff removes what a module leaves unused.
_PREAMBLE = '''\
# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""{summary}"""

from __future__ import annotations

from collections.abc import Awaitable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Required, TypeAlias, TypedDict, TypeVar

if TYPE_CHECKING:
    import pulumi_kubernetes as k8s
    from pulumi import Input, Output
    {shared}
'''
_LATER = '''
    _T = TypeVar("_T")
    Later: TypeAlias = Output[_T] | Awaitable[_T]
    """The rest of `Input`, for deep types. Naming such a type three times at each level of it would
    make mypy take minutes to word one error."""'''


def is_embedded(model: type[Model]) -> bool:
    return model.__module__.startswith(f"{kubernetes.__name__}.")


def embedded_models() -> list[type[Model]]:
    modules = [
        import_module(f"{kubernetes.__name__}.{found.name}") for found in iter_modules(kubernetes.__path__)
    ]
    members = [member for module in modules for member in vars(module).values() if isinstance(member, type)]
    return reachable(member for member in members if issubclass(member, Model) and is_embedded(member))


def family_models(family: str) -> list[type[Model]]:
    """The family's own models. Their names must differ, since they share one module of inputs."""
    roots = [kind.model for kind in kinds_of(family) if kind.model]
    roots += getattr(import_module(f"kubeplatform.families.{family}.kinds"), "EXTRA_INPUTS", ())
    models = [model for model in reachable(roots) if not is_embedded(model)]
    if repeated := [name for name, count in Counter(model.__name__ for model in models).items() if count > 1]:
        raise TypeError(f"{family} has several models named {', '.join(repeated)}; rename all but one")
    return models


def embedded_inputs() -> str:
    summary = (
        "Typed inputs for the Kubernetes types that other kinds embed.\n\n"
        "`FooArgs` is a dictionary. `FooInput` is that, or the same type from pulumi-kubernetes.\n"
    )
    return _module(_PREAMBLE.format(summary=summary, shared=_LATER), embedded_models(), prefix="")


def family_inputs(family: str) -> str:
    preamble = _PREAMBLE.format(
        summary=f"Typed inputs for the resources of `pulumi_kubeplatform.{family}`.",
        shared="from pulumi_kubeplatform import inputs as embedded\n"
        "    from pulumi_kubeplatform.inputs import Later",
    )
    return _module(preamble, family_models(family), prefix="embedded.")


def _module(preamble: str, models: Sequence[type[Model]], prefix: str) -> str:
    return "\n\n".join([preamble, *(_typed_dict(model, prefix) for model in models)])


def _typed_dict(model: type[Model], prefix: str) -> str:
    name = model.__name__
    body = [*_docstring(one_line(model.__doc__))]
    for field in fields_of(model):
        body += [f"    {field.name}: {_field_type(field, prefix)}", *_docstring(describe_field(model, field))]
    lines = [f"class {name}Args(TypedDict, total=False):", *(body or ["    pass"])]
    if model.kubernetes_input:
        lines.append(f'{name}Input: TypeAlias = "{name}Args | k8s.{model.kubernetes_input}"')
    return "\n".join(lines)


def _docstring(text: str) -> list[str]:
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"""')
    if escaped.endswith('"'):
        escaped += " "
    quoted = f'"""{escaped}"""' if text else ""
    indent = " " * 4
    return textwrap.wrap(quoted, 106, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def _field_type(field: Field, prefix: str) -> str:
    if field.required:
        return f"Required[{_input(field.shape, prefix)}]"
    return _input(field.shape, prefix, or_else=" | None")


def _input(shape: Shape, prefix: str, or_else: str = "") -> str:
    plain = _plain(shape, prefix)
    if plain == "Any":
        return plain
    if any(len(reachable([model])) > 1 for model in models_in(shape)):
        outline = f"Sequence[Any]{or_else}" if isinstance(shape, ListOf) else "Any"
        return f"{plain} | Later[{outline}]{or_else}"
    # What another resource produces is typed as any string, never as one of the choices.
    produced = f" | Output[{shape.type.__name__}]" if isinstance(shape, Scalar) and shape.choices else ""
    return f"Input[{plain}{or_else}]{produced}"


def _plain(shape: Shape, prefix: str) -> str:
    match shape:
        case Scalar(holds_yaml=True):
            return "str | Mapping[str, Any] | Sequence[Any]"
        case Scalar(scalar, choices):
            return f"Literal{list(choices)}" if choices else scalar.__name__
        case ListOf(item):
            return f"Sequence[{_input(item, prefix)}]"
        case MapOf(value):
            return f"Mapping[str, {_input(value, prefix)}]"
        case OneOf(options):
            return " | ".join(_plain(option, prefix) for option in options)
        case Nested(model):
            name = model.__name__ + ("Input" if model.kubernetes_input else "Args")
            # A TypedDict is closed, so fields beyond the model's own need a plain mapping.
            beyond = " | Mapping[str, Any]" if model.open_ended else ""
            return (prefix if is_embedded(model) else "") + name + beyond
        case _:
            return "Any"
