"""Apps, their parameters, and the tasks that install them."""

from typing import Annotated

from pydantic import Field

from kubeplatform.families.vcluster.models.common import ClusterNamespace, Described, Owned
from kubeplatform.families.vcluster.models.identity import AccessKeyScope
from kubeplatform.model.base import Model, Secret, YamlText
from kubeplatform.model.kubernetes.meta import LabelSelector
from kubeplatform.model.kubernetes.security import PodSecurityContext, SecurityContext


class Parameter(Model):
    variable: str | None = None
    """A dotted path under `.Values`."""
    type: str | None = None
    """`string`, the default, `multiline`, `password`, `boolean` or `number`, which is whole."""
    required: bool | None = None
    default_value: str | None = None
    """A string, whatever the type."""
    options: list[str] | None = None
    """Offered in the UI. Other values are not refused."""
    min: int | None = None
    max: int | None = None
    validation: str | None = None
    """An RE2 pattern that must occur in the value."""
    invalidation: str | None = None
    """An RE2 pattern that must not."""
    label: str | None = None
    description: str | None = None
    placeholder: str | None = None
    section: str | None = None


class ProjectSecretKey(Model):
    project: str | None = None
    name: str | None = None
    key: str | None = None


class ChartCredential(Model):
    project_secret_ref: ProjectSecretKey | None = None


class ChartLogin(Model):
    version: str | None = None
    username: str | None = None
    password: Annotated[str | None, Secret()] = None


class Chart(ChartLogin):
    name: str | None = None
    repo_url: str | None = Field(None, alias="repoURL")
    username_ref: ChartCredential | None = None
    password_ref: ChartCredential | None = None
    insecure_skip_tls_verify: bool | None = None


class BashScript(Model):
    script: str | None = None
    image: str | None = None
    cluster_role: str | None = None
    pod_security_context: PodSecurityContext | None = None
    security_context: SecurityContext | None = None


class ReleaseConfig(Model):
    """Give one of `chart`, `manifests` and `bash`."""

    chart: Chart | None = None
    manifests: Annotated[str | None, YamlText()] = None
    bash: BashScript | None = None
    values: Annotated[str | None, YamlText()] = None
    parameters: Annotated[str | None, YamlText(), Secret()] = None
    annotations: dict[str, str] | None = None


class StreamContainer(Model):
    """Whose log the UI shows during an install."""

    selector: LabelSelector | None = None
    container: str | None = None


class AppDefinition(Model):
    config: ReleaseConfig | None = None
    parameters: list[Parameter] | None = None
    default_namespace: str | None = None
    wait: bool | None = None
    timeout: str | None = None
    stream_container: StreamContainer | None = None
    icon: str | None = None
    readme: str | None = None


class AppVersion(AppDefinition):
    version: str | None = None


class LegacyHelmApp(ChartLogin):
    name: str
    repo_url: str | None = None
    values: Annotated[str | None, YamlText()] = None
    insecure: bool | None = None


class AppSpec(AppDefinition, Described):
    versions: list[AppVersion] | None = None
    """Each is complete in itself, with its own parameters."""
    clusters: list[str] | None = None
    recommended_app: list[str] | None = None
    """Where the UI suggests it: `cluster`, `space` or `virtualcluster`."""
    helm: LegacyHelmApp | None = None
    """Superseded by `config.chart`."""
    manifests: Annotated[str | None, YamlText()] = None
    """Superseded by `config.manifests`."""


class App(Model):
    spec: AppSpec | None = None


class AppReference(Model):
    name: str | None = None
    version: str | None = None
    namespace: str | None = None
    release_name: str | None = None
    parameters: Annotated[str | None, YamlText(), Secret()] = None
    """Kept secret, since any of them may be a password."""
    hash: str | None = None


class InstanceTarget(Model):
    name: str | None = None
    project: str | None = None


class TaskTarget(Model):
    """Give one of the three."""

    cluster: ClusterNamespace | None = None
    space_instance: InstanceTarget | None = None
    virtual_cluster_instance: InstanceTarget | None = None


class ReleaseAction(Model):
    type: str | None = None
    """`Install`, `Upgrade`, which is the default, `Delete` or `Rollback`."""
    rollback_revision: str | None = None


class AppTask(ReleaseAction):
    app_reference: AppReference | None = None


class HelmTaskRelease(Model):
    name: str | None = None
    namespace: str | None = None
    config: ReleaseConfig | None = None
    labels: dict[str, str] | None = None


class HelmTask(ReleaseAction):
    release: HelmTaskRelease | None = None


class TaskDefinition(Model):
    """Give one of the two."""

    app_task: AppTask | None = None
    helm: HelmTask | None = None


class TaskSpec(Owned):
    target: TaskTarget | None = None
    task: TaskDefinition | None = None
    scope: AccessKeyScope | None = None


class Task(Model):
    spec: TaskSpec | None = None
