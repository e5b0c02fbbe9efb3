"""Crossplane's kinds."""

from kubeplatform.families.crossplane.models import operations, packages, pipeline
from kubeplatform.model.kind import Kind

KINDS = tuple(
    Kind(
        name=f"crossplane:{model.__name__}",
        api_version=api_version,
        kind=model.__name__,
        plural=f"{model.__name__.lower()}s",
        namespaced=False,
        model=model,
    )
    for api_version, model in (
        ("apiextensions.crossplane.io/v1", pipeline.Composition),
        ("pkg.crossplane.io/v1", packages.Function),
        ("pkg.crossplane.io/v1", packages.Provider),
        ("pkg.crossplane.io/v1", packages.Configuration),
        ("ops.crossplane.io/v1alpha1", operations.Operation),
        ("ops.crossplane.io/v1alpha1", operations.CronOperation),
        ("ops.crossplane.io/v1alpha1", operations.WatchOperation),
    )
)
