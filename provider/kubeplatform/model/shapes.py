"""A model's fields and their types, as a small tree that each generator can walk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from keyword import iskeyword
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from kubeplatform.model.base import Model, YamlText

_Marker = TypeVar("_Marker")


@dataclass(frozen=True)
class Scalar:
    type: type
    choices: tuple[Any, ...] = ()
    holds_yaml: bool = False


@dataclass(frozen=True)
class ListOf:
    item: "Shape"


@dataclass(frozen=True)
class MapOf:
    value: "Shape"


@dataclass(frozen=True)
class Nested:
    model: type[Model]


@dataclass(frozen=True)
class OneOf:
    options: tuple["Shape", ...]


@dataclass(frozen=True)
class FreeForm:
    pass


Shape: TypeAlias = Scalar | ListOf | MapOf | Nested | OneOf | FreeForm


@dataclass(frozen=True)
class Field:
    attribute: str
    json_name: str
    shape: Shape
    required: bool
    markers: tuple[object, ...]

    @property
    def name(self) -> str:
        """What a program writes. An underscore that only keeps pydantic happy (`schema_`) goes."""
        if self.attribute == f"{self.json_name}_" and not iskeyword(self.json_name):
            return self.json_name
        return self.attribute

    def marker(self, marker_type: type[_Marker]) -> _Marker | None:
        return next((marker for marker in self.markers if isinstance(marker, marker_type)), None)


@cache
def fields_of(model: type[Model]) -> tuple[Field, ...]:
    # Building the validators is slow, and only forward references need it.
    if not model.__pydantic_fields_complete__:
        model.model_rebuild()
    fields = []
    for name, info in model.model_fields.items():
        markers = list(info.metadata)
        shape = _shape_of(info.annotation, markers)
        fields.append(Field(name, info.alias or name, shape, info.is_required(), tuple(markers)))
    return tuple(fields)


def _shape_of(annotation: Any, markers: list[object]) -> Shape:
    """Adds to `markers` those that it meets on the way."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        markers.extend(arguments[1:])
        return _shape_of(arguments[0], markers)
    if origin in (Union, UnionType):
        options = tuple(_shape_of(option, markers) for option in arguments if option is not NoneType)
        return options[0] if len(options) == 1 else OneOf(options)
    if origin is Literal:
        return Scalar(type(arguments[0]), arguments)
    if origin is list:
        return ListOf(_shape_of(arguments[0], markers))
    if origin is dict:
        return MapOf(_shape_of(arguments[1], markers))
    if annotation is Any:
        return FreeForm()
    if annotation in (str, int, float, bool):
        return Scalar(annotation, holds_yaml=any(isinstance(marker, YamlText) for marker in markers))
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return Nested(annotation)
    raise TypeError(f"a model's field cannot be of type {annotation!r}")


def models_in(shape: Shape) -> Iterator[type[Model]]:
    """The models that a shape names itself, without those inside them."""
    match shape:
        case Nested(model):
            yield model
        case ListOf(inner) | MapOf(inner):
            yield from models_in(inner)
        case OneOf(options):
            for option in options:
                yield from models_in(option)


def reachable(roots: Iterable[type[Model]]) -> list[type[Model]]:
    """The roots and every model inside them, each once, parents first."""
    found: dict[type[Model], None] = {}

    def visit(model: type[Model]) -> None:
        if model not in found:
            found[model] = None
            for field in fields_of(model):
                for inner in models_in(field.shape):
                    visit(inner)

    for root in roots:
        visit(root)
    return list(found)
