"""Where an Application's manifests come from, and the tool that renders them."""

from typing import Annotated, Any

from pydantic import Field

from kubeplatform.model.base import IntOrString, Model, Removed, Since, YamlText


class JsonnetVar(Model):
    name: str
    value: str
    code: bool | None = None
    """Evaluate the value as Jsonnet instead of passing it as a string."""


class ApplicationSourceJsonnet(Model):
    ext_vars: list[JsonnetVar] | None = None
    tlas: list[JsonnetVar] | None = None
    """Top-level arguments."""
    libs: list[str] | None = None


class ApplicationSourceDirectory(Model):
    recurse: bool | None = None
    include: str | None = None
    """A glob: only files that match it are read."""
    exclude: str | None = None
    """A glob: files that match it are skipped."""
    jsonnet: ApplicationSourceJsonnet | None = None


class HelmParameter(Model):
    name: str | None = None
    value: str | None = None
    force_string: bool | None = None
    """Pass it as `--set-string`."""


class HelmFileParameter(Model):
    name: str | None = None
    path: str | None = None


class ApplicationSourceHelm(Model):
    release_name: str | None = None
    """Defaults to the Application's name."""
    namespace: str | None = None
    """The namespace to render for. Defaults to the destination's."""
    value_files: list[str] | None = None
    """Paths in the repository. `$name/path` reads from the source whose `ref` is `name`."""
    ignore_missing_value_files: bool | None = None
    values: Annotated[str | None, YamlText()] = None
    """Values as YAML text. Unread when `valuesObject` is set."""
    values_object: dict[str, Any] | None = None
    parameters: list[HelmParameter] | None = None
    file_parameters: list[HelmFileParameter] | None = None
    pass_credentials: bool | None = None
    """Send the repository's credentials to other hosts too."""
    skip_crds: bool | None = None
    skip_schema_validation: bool | None = None
    skip_tests: bool | None = None
    api_versions: list[str] | None = None
    """The APIs that the chart is told of, instead of the destination's."""
    kube_version: str | None = None
    version: str | None = None
    """The version of Helm itself. The chart's version is `targetRevision`."""


class KustomizeSelector(Model):
    group: str | None = None
    version: str | None = None
    kind: str | None = None
    name: str | None = None
    namespace: str | None = None
    label_selector: str | None = None
    annotation_selector: str | None = None


class KustomizePatch(Model):
    patch: str | None = None
    path: str | None = None
    target: KustomizeSelector | None = None
    options: dict[str, bool] | None = None


class KustomizeReplica(Model):
    name: str
    count: IntOrString


class ApplicationSourceKustomize(Model):
    name_prefix: str | None = None
    name_suffix: str | None = None
    namespace: str | None = None
    images: list[str] | None = None
    """Overrides, each `image:tag` or `old=new:tag`."""
    replicas: list[KustomizeReplica] | None = None
    patches: list[KustomizePatch] | None = None
    components: list[str] | None = None
    ignore_missing_components: bool | None = None
    common_labels: dict[str, str] | None = None
    force_common_labels: bool | None = None
    label_without_selector: bool | None = None
    label_include_templates: bool | None = None
    common_annotations: dict[str, str] | None = None
    common_annotations_envsubst: bool | None = None
    force_common_annotations: bool | None = None
    api_versions: list[str] | None = None
    kube_version: str | None = None
    version: str | None = None
    """One of the versions that `argocd.KustomizeOptions` registers."""


class EnvEntry(Model):
    name: str
    value: str


class ApplicationSourcePluginParameter(Model):
    name: str | None = None
    string: str | None = None
    array: list[str] | None = None
    map: dict[str, str] | None = None


class ApplicationSourcePlugin(Model):
    name: str | None = None
    """Leave it out to have Argo CD discover the plugin."""
    env: list[EnvEntry] | None = None
    parameters: list[ApplicationSourcePluginParameter] | None = None


class ApplicationSource(Model):
    repo_url: str = Field(alias="repoURL")
    path: str | None = None
    chart: str | None = None
    target_revision: str | None = None
    """A branch, tag or commit, or a chart's version. For Git it defaults to HEAD."""
    tag_prefix: str | None = None
    ref: str | None = None
    """In `sources`, the name by which other sources read this one's files."""
    name: str | None = None
    """Shown in Argo CD's UI."""
    helm: ApplicationSourceHelm | None = None
    kustomize: ApplicationSourceKustomize | None = None
    directory: ApplicationSourceDirectory | None = None
    plugin: ApplicationSourcePlugin | None = None
    ksonnet: Annotated[Any, Removed("Argo CD 2.4", "`directory.jsonnet` or a `plugin`")] = None


class DrySource(Model):
    repo_url: str = Field(alias="repoURL")
    path: str
    target_revision: str
    helm: ApplicationSourceHelm | None = None
    kustomize: ApplicationSourceKustomize | None = None
    directory: ApplicationSourceDirectory | None = None
    plugin: ApplicationSourcePlugin | None = None


class SyncSource(Model):
    target_branch: str
    path: str
    repo_url: Annotated[str | None, Since("Argo CD 3.5")] = Field(None, alias="repoURL")
    """Defaults to the dry source's."""


class HydrateTo(Model):
    target_branch: str


class SourceHydrator(Model):
    dry_source: DrySource
    """What is rendered."""
    sync_source: SyncSource
    """Where the rendered manifests are committed, and synced from."""
    hydrate_to: HydrateTo | None = None
    """A staging branch to commit to instead. Something else must promote it."""
