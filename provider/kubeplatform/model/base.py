"""The base of every kind's model, and the markers that a field can carry.

A model only describes and validates. What is sent is always the user's own data, so no default
or coercion can creep in. Optional fields are written `name: T | None = None`, and a field whose
JSON name is not its camelCase takes `Field(alias=...)`. `Any` is free-form: never renamed.
A docstring under a field is its description in the reference.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias

from pydantic import BaseModel, ConfigDict, PlainValidator


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), name.rstrip("_"))


class Model(BaseModel):
    # Validators are built on first use: a program pays only for the kinds that it declares.
    model_config = ConfigDict(alias_generator=_camel_case, defer_build=True, protected_namespaces=())

    kubernetes_input: ClassVar[str] = ""
    """The pulumi-kubernetes input class for the same type, as in `core.v1.TolerationArgs`."""

    open_ended: ClassVar[bool] = False
    """Whether fields beyond the model's own are passed through, as `preserve-unknown-fields` does."""


@dataclass(frozen=True)
class Secret:
    """Marks a field that is secret by nature: `Annotated[str | None, Secret()]`."""


@dataclass(frozen=True)
class YamlText:
    """Marks a string that holds YAML. A typed resource takes a mapping or a list of documents too."""


@dataclass(frozen=True)
class Since:
    """Marks a field that older servers lack, with the first version known to have it."""

    version: str


@dataclass(frozen=True)
class Removed:
    """Marks a field that upstream has dropped. Using it is a `removed-field` finding."""

    version: str
    instead: str


def _int_or_string(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError("expected a whole number or a string")
    return value


IntOrString: TypeAlias = Annotated[int | str, PlainValidator(_int_or_string)]
