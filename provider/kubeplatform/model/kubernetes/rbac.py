"""The rules of a role."""

from pydantic import Field

from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes.meta import LabelSelector


class PolicyRule(Model):
    kubernetes_input = "rbac.v1.PolicyRuleArgs"

    verbs: list[str]
    api_groups: list[str] | None = None
    resources: list[str] | None = None
    resource_names: list[str] | None = None
    non_resource_urls: list[str] | None = Field(None, alias="nonResourceURLs")


class AggregationRule(Model):
    kubernetes_input = "rbac.v1.AggregationRuleArgs"

    cluster_role_selectors: list[LabelSelector] | None = None
