"""Crossplane's kinds."""

from dataclasses import replace

from kubeplatform.families.crossplane import checks, composites, links, readiness
from kubeplatform.families.crossplane.definitions import changed_scope
from kubeplatform.families.crossplane.models import definitions, operations, packages, pipeline
from kubeplatform.families.crossplane.preview.of_composite import preview_composite
from kubeplatform.families.crossplane.preview.of_composition import preview_composition
from kubeplatform.families.crossplane.preview.of_operation import preview_operation
from kubeplatform.model.kind import Kind

_PIPELINE_CHECKS = (checks.pipeline_names, checks.pipeline_steps, checks.pipeline_functions)

DEFINITION = Kind(
    name="crossplane:CompositeResourceDefinition",
    api_version="apiextensions.crossplane.io/v2",
    kind="CompositeResourceDefinition",
    plural="compositeresourcedefinitions",
    namespaced=False,
    model=definitions.CompositeResourceDefinition,
    checks=(
        checks.xrd_names,
        checks.xrd_scope,
        checks.xrd_versions,
        checks.xrd_schemas,
        checks.xrd_fixed_fields,
        checks.xrd_replacement,
    ),
    needs=links.providers,
    supplies=links.defined_kinds,
    immutable=(("spec", "group"), ("spec", "names")),
    replacements=changed_scope,
    replacement_warning="Crossplane deletes every composite of this kind, and all that they have composed.",
    readiness=readiness.definition,
    status=readiness.definition_status,
)

DEFINITION_V1 = replace(
    DEFINITION,
    name="crossplane:CompositeResourceDefinitionV1",
    api_version="apiextensions.crossplane.io/v1",
    model=definitions.CompositeResourceDefinitionV1,
)

COMPOSITION = Kind(
    name="crossplane:Composition",
    api_version="apiextensions.crossplane.io/v1",
    kind="Composition",
    plural="compositions",
    namespaced=False,
    status_subresource=False,
    model=pipeline.Composition,
    checks=(*_PIPELINE_CHECKS, checks.composition_type, preview_composition),
    needs=links.pipeline_needs,
    supplies=links.machinery,
    immutable=(("spec", "compositeTypeRef"),),
)

FUNCTION = Kind(
    name="crossplane:Function",
    api_version="pkg.crossplane.io/v1",
    kind="Function",
    plural="functions",
    namespaced=False,
    model=packages.Function,
    checks=(checks.package_reference,),
    supplies=links.machinery,
    readiness=readiness.package,
    status=readiness.package_status,
)

FUNCTION_V1BETA1 = replace(
    FUNCTION, name="crossplane:FunctionV1beta1", api_version="pkg.crossplane.io/v1beta1"
)

PROVIDER = replace(
    FUNCTION,
    name="crossplane:Provider",
    kind="Provider",
    plural="providers",
    model=packages.Provider,
    supplies=links.provider_supplies,
)

CONFIGURATION = replace(
    FUNCTION,
    name="crossplane:Configuration",
    kind="Configuration",
    plural="configurations",
    model=packages.Configuration,
)

OPERATION = Kind(
    name="crossplane:Operation",
    api_version="ops.crossplane.io/v1alpha1",
    kind="Operation",
    plural="operations",
    namespaced=False,
    model=operations.Operation,
    checks=(*_PIPELINE_CHECKS, preview_operation),
    needs=links.pipeline_needs,
    # The server would take an edit, but Crossplane never looks at a finished Operation again.
    immutable=(("spec", "pipeline"), ("spec", "retryLimit")),
    replacement_warning="The Operation runs again.",
    readiness=readiness.operation,
    status=readiness.operation_status,
)

CRON_OPERATION = Kind(
    name="crossplane:CronOperation",
    api_version="ops.crossplane.io/v1alpha1",
    kind="CronOperation",
    plural="cronoperations",
    namespaced=False,
    model=operations.CronOperation,
    checks=(*_PIPELINE_CHECKS, checks.cron_schedule, preview_operation),
    needs=links.pipeline_needs,
    readiness=readiness.cron_operation,
    status=readiness.starter_status,
)

WATCH_OPERATION = Kind(
    name="crossplane:WatchOperation",
    api_version="ops.crossplane.io/v1alpha1",
    kind="WatchOperation",
    plural="watchoperations",
    namespaced=False,
    model=operations.WatchOperation,
    checks=(*_PIPELINE_CHECKS, preview_operation),
    needs=links.watch_needs,
    immutable=(("spec", "watch", "apiVersion"), ("spec", "watch", "kind")),
    readiness=readiness.watch_operation,
    status=readiness.starter_status,
)

COMPOSITE = Kind(
    name=composites.KIND_NAME,
    api_version="",
    kind="",
    custom=False,
    checks=(composites.composite_fits, composites.composite_choice, preview_composite),
    needs=links.machinery,
    replacement_warning="Crossplane deletes all that it has composed.",
    readiness=readiness.composite,
    foreground_deletion=True,
    removal=readiness.composed_gone,
    status=readiness.composite_status,
    secret_outputs=readiness.composite_fields,
)

KINDS = (
    DEFINITION_V1,
    DEFINITION,
    COMPOSITION,
    FUNCTION,
    FUNCTION_V1BETA1,
    PROVIDER,
    CONFIGURATION,
    OPERATION,
    CRON_OPERATION,
    WATCH_OPERATION,
    COMPOSITE,
)
