"""Our models of Kubernetes's types agree with pulumi-kubernetes, whose classes stand in for them."""

from importlib import import_module

import pulumi
import pytest
from pydantic import ValidationError

from kubeplatform.codegen.inputs import embedded_models
from kubeplatform.model.kubernetes.resources import ResourceRequirements
from kubeplatform.model.shapes import fields_of


@pytest.mark.parametrize("model", embedded_models(), ids=lambda model: model.__name__)
def test_both_spellings_of_each_field_are_those_of_pulumi_kubernetes(model):
    module, _, name = model.kubernetes_input.rpartition(".")
    theirs = pulumi._types.input_type_py_to_pulumi_names(
        getattr(import_module(f"pulumi_kubernetes.{module}"), name)
    )
    assert {field.name: field.json_name for field in fields_of(model)}.items() <= theirs.items()


@pytest.mark.parametrize("amount", [2, "2", "0.5", "500m", "16Gi", "1e3"])
def test_a_quantity_is_kept_as_written(amount):
    assert ResourceRequirements.model_validate({"limits": {"cpu": amount}}).limits == {"cpu": amount}


@pytest.mark.parametrize("amount", [0.5, True, "16GB", "", "lots", ["1"]])
def test_what_a_server_would_refuse_is_no_quantity(amount):
    with pytest.raises(ValidationError, match="expected a quantity"):
        ResourceRequirements.model_validate({"limits": {"cpu": amount}})
