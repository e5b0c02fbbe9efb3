"""The mistakes that Crossplane's checks look for."""

from kubeplatform.model.findings import Rule

XRD_NAME = Rule("xrd-name", "error", "An XRD is not named <plural>.<group>, or its kinds are misnamed.")
XRD_VERSIONS = Rule(
    "xrd-versions", "error", "An XRD lacks one served, referenceable version, or a version lacks a schema."
)
XRD_SCHEMA = Rule("xrd-schema", "error", "An XRD's schema cannot become a CRD, so it is never established.")
XRD_SHADOWED_FIELD = Rule(
    "xrd-shadowed-field", "warning", "Crossplane drops or overwrites a field of an XRD's schema."
)
XRD_LEGACY_ONLY = Rule(
    "xrd-legacy-only", "error", "An XRD uses claims or connection keys outside LegacyCluster."
)
XRD_CONVERSION = Rule("xrd-conversion", "error", "An XRD's conversion has no webhook.")
XRD_FIELD_FIXED = Rule(
    "xrd-field-fixed", "error", "An XRD changes its claim names or enforced Composition, which are set once."
)
XRD_REPLACED = Rule("xrd-replaced", "error", "An edit would replace an XRD, and so delete its composites.")

PIPELINE_DUPLICATE = Rule(
    "pipeline-duplicate-name", "error", "Two steps, credentials or requirements of a pipeline share a name."
)
PIPELINE_CREDENTIALS = Rule("pipeline-credentials", "error", "A step's credentials name no Secret.")
PIPELINE_INPUT = Rule("pipeline-input", "error", "A step's input has no apiVersion or no kind.")
PIPELINE_SELECTOR = Rule(
    "pipeline-selector", "error", "A required resource is chosen by both name and labels."
)
FUNCTION_NOT_FOUND = Rule(
    "function-not-found", "warning", "A step calls a Function that is neither declared nor installed."
)
COMPOSITION_VERSION = Rule(
    "composition-version", "error", "A Composition names a version that is not its XRD's referenceable one."
)
PACKAGE_REFERENCE = Rule("package-reference", "error", "A package lacks a registry host, or a tag or digest.")
OPERATION_SCHEDULE = Rule("operation-schedule", "error", "A CronOperation's schedule cannot be parsed.")

COMPOSITE_UNDEFINED = Rule("composite-undefined", "warning", "No XRD defines a composite's kind.")
COMPOSITE_SCHEMA = Rule("composite-schema", "error", "A composite does not fit its XRD.")
COMPOSITION_NOT_FOUND = Rule("composition-not-found", "warning", "No Composition fits a composite.")
COMPOSITION_MISMATCH = Rule(
    "composition-mismatch", "error", "A composite names a Composition of another kind."
)
COMPOSITION_AMBIGUOUS = Rule(
    "composition-ambiguous", "warning", "Several Compositions fit a composite, so Crossplane picks at random."
)
COMPOSITION_IGNORED = Rule(
    "composition-choice-ignored", "warning", "A composite's choice of Composition will have no effect."
)

RENDER_FAILED = Rule(
    "render-failed", "error", "A pipeline returns a fatal result, or output that is refused."
)
RENDER_UNAVAILABLE = Rule(
    "render-unavailable", "warning", "A pipeline cannot be run, so its effect is unknown."
)
COMPOSED_DELETION = Rule(
    "composed-deletion",
    "error",
    "Under protect_composed, an update would or might delete composed resources.",
)
