"""Function pipelines, and the Composition that runs one for each composite."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from kubeplatform.model.base import Model


class NameRef(Model):
    name: str


class TypeRef(Model):
    api_version: str
    kind: str


class SecretRef(Model):
    name: str
    namespace: str


class StepCredentials(Model):
    name: str
    """The key under which the function finds them."""
    source: Literal["None", "Secret"]
    secret_ref: SecretRef | None = None


class RequiredResource(Model):
    """Objects to hand to a function: one by name, some by label, or all of the kind."""

    requirement_name: str
    api_version: str
    kind: str
    name: str | None = None
    match_labels: dict[str, str] | None = None
    namespace: str | None = None
    """It does not default to the composite's."""


class RequiredSchema(Model):
    requirement_name: str
    api_version: str
    kind: str


class StepRequirements(Model):
    """What a function gets on its first call, without asking."""

    required_resources: list[RequiredResource] | None = None
    required_schemas: list[RequiredSchema] | None = None


class PipelineStep(Model):
    step: str
    """A name that is unique in the pipeline."""
    function_ref: NameRef
    input: dict[str, Any] | None = None
    """An object of the function's own kind, sent exactly as written."""
    credentials: list[StepCredentials] | None = None
    requirements: StepRequirements | None = None


Pipeline: TypeAlias = Annotated[list[PipelineStep], Field(min_length=1, max_length=99)]


class CompositionSpec(Model):
    composite_type_ref: TypeRef
    """The kind that this composes, at its definition's referenceable version. Immutable."""
    mode: Literal["Pipeline"] | None = None
    pipeline: Pipeline
    write_connection_secrets_to_namespace: str | None = None
    """For legacy composites that name no connection Secret of their own."""


class Composition(Model):
    spec: CompositionSpec
