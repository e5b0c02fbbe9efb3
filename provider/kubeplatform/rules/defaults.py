"""The rules that hold before any Config, chosen to behave as kapp's do.

kapp also copies the live metadata, which server-side apply keeps by itself, and masks Secrets,
which are secret by nature here.
"""

from collections.abc import Iterator

from kubeplatform.model.values import Manifest
from kubeplatform.rules.language import (
    PREFIX,
    Config,
    FieldRule,
    GroupBinding,
    OrderBinding,
    RebaseRule,
    Reference,
    TemplateRule,
)
from kubeplatform.rules.matchers import (
    Matcher,
    all_of,
    annotated,
    any_of,
    custom_resource,
    empty_at,
    everything,
    in_namespace,
    negation,
    of_group,
    of_version,
)
from kubeplatform.rules.paths import EACH, Pattern

DEFAULTS_NAME = _NAME = "defaults"
_GROUP = "change-groups.kapp.k14s.io/"
_RBAC = "rbac.authorization.k8s.io"


def _core(*kinds: str) -> Matcher:
    return of_version("v1", *kinds)


def _path(text: str) -> Pattern:
    return tuple(EACH if part == "*" else part for part in text.split("."))


def _annotations(*keys: str) -> list[Pattern]:
    return [("metadata", "annotations", key) for key in keys]


def _unless(matcher: Matcher, *opt_outs: str) -> Matcher:
    return all_of(matcher, *(negation(annotated(PREFIX + opt_out)) for opt_out in opt_outs))


_DEPLOYMENT = of_group("apps", "Deployment")
_WORKLOAD = any_of(
    of_group("apps", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"), of_group("batch", "Job")
)
_CRON_JOB = of_group("batch", "CronJob")
_CRD = of_group("apiextensions.k8s.io", "CustomResourceDefinition")
_OLD_BUDGET = of_version("policy/v1beta1", "PodDisruptionBudget")
_APP = of_version("kappctrl.k14s.io/v1alpha1", "App")
_INSTALL = of_version("packaging.carvel.dev/v1alpha1", "PackageInstall")
_REPOSITORY = of_version("packaging.carvel.dev/v1alpha1", "PackageRepository")
_REVISION = _annotations("deployment.kubernetes.io/revision")


def _keep_generated_secrets(result: Manifest, live: Manifest) -> Manifest:
    """Older clusters and OpenShift add a token and a pull secret to each ServiceAccount."""
    generated = tuple(f"{live['metadata']['name']}-{infix}-" for infix in ("token", "dockercfg"))
    for key in ("secrets", "imagePullSecrets"):
        declared = result.get(key) or []
        added = [
            entry
            for entry in live.get(key) or ()
            if entry.get("name", "").startswith(generated) and entry not in declared
        ]
        if added:
            result = {**result, key: [*declared, *added]}
    return result


def _rebase() -> Iterator[RebaseRule]:
    webhooks = of_group(
        "admissionregistration.k8s.io", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"
    )
    openshift = (f"openshift.io/sa.scc.{key}" for key in ("mcs", "supplemental-groups", "uid-range"))
    binding = (f"pv.kubernetes.io/{key}" for key in ("bind-completed", "bound-by-controller", "migrated-to"))
    filled_in_by_the_cluster: list[tuple[Matcher, list[Pattern]]] = [
        (_core("Service"), [("spec", "clusterIP"), ("spec", "healthCheckNodePort")]),
        (_core("Namespace"), [("spec", "finalizers"), *_annotations(*openshift)]),
        (
            _core("PersistentVolumeClaim"),
            _annotations(*binding, "volume.beta.kubernetes.io/storage-provisioner")
            + [("spec", key) for key in ("storageClassName", "volumeMode", "volumeName")],
        ),
        (_core("Pod"), [("spec", "nodeName")]),
        (_DEPLOYMENT, _REVISION),
        (webhooks, [_path("webhooks.*.clientConfig.caBundle")]),
        (of_group("apiregistration.k8s.io", "APIService"), [("spec", "caBundle")]),
        (_CRD, [_path("spec.conversion.webhook.clientConfig.caBundle")]),
    ]
    for matcher, patterns in filled_in_by_the_cluster:
        yield RebaseRule(_NAME, matcher, patterns, ("new", "existing"))
    yield RebaseRule(_NAME, _core("ServiceAccount"), function=_keep_generated_secrets)
    placeholder = all_of(_core("Secret"), annotated("secretgen.carvel.dev/image-pull-secret"))
    yield RebaseRule(
        _NAME,
        _unless(placeholder, "disable-default-secretgen-rebase-rules"),
        [("data", ".dockerconfigjson"), *_annotations("secretgen.carvel.dev/status")],
        ("existing", "new"),
    )
    aggregated = all_of(of_group(_RBAC, "ClusterRole"), negation(empty_at(("aggregationRule",))))
    yield RebaseRule(_NAME, aggregated, [("rules",)], ("existing",))


def _ownership() -> Iterator[FieldRule]:
    yield FieldRule(_NAME, everything, ("metadata", "labels"))
    for matcher, template in (
        (_WORKLOAD, "spec.template"),
        (_CRON_JOB, "spec.jobTemplate.spec.template"),
        (of_group("apps", "StatefulSet"), "spec.volumeClaimTemplates.*"),
    ):
        labelled = _unless(matcher, "disable-default-ownership-label-rules")
        yield FieldRule(_NAME, labelled, _path(f"{template}.metadata.labels"))


def _scoping() -> Iterator[FieldRule]:
    for matcher, selector in (
        (_core("Service"), "spec.selector"),
        (any_of(_WORKLOAD, _OLD_BUDGET), "spec.selector.matchLabels"),
    ):
        scoped = _unless(matcher, "disable-default-label-scoping-rules", "disable-label-scoping")
        yield FieldRule(_NAME, scoped, _path(selector), is_default=True)


def _references(word: str, volume_key: str) -> Iterator[Reference]:
    """Where both ConfigMaps and Secrets are named. `word` is `configMap` or `secret`."""
    in_pods = [f"volumes.*.projected.sources.*.{word}"]
    for containers in ("containers", "initContainers"):
        in_pods += [f"{containers}.*.env.*.valueFrom.{word}KeyRef", f"{containers}.*.envFrom.*.{word}Ref"]
    for matcher, pod in (
        (_WORKLOAD, "spec.template.spec"),
        (_CRON_JOB, "spec.jobTemplate.spec.template.spec"),
    ):
        yield from _at(matcher, *(f"{pod}.{place}" for place in in_pods))
        yield Reference(_NAME, matcher, _path(f"{pod}.volumes.*.{word}"), volume_key)
    yield Reference(_NAME, _core("Pod"), _path(f"spec.volumes.*.{word}"), volume_key)
    inline = f"inline.pathsFrom.*.{word}Ref"
    values = (f"spec.template.*.{tool}.valuesFrom.*.{word}Ref" for tool in ("ytt", "helmTemplate", "cue"))
    yield from _at(_APP, f"spec.fetch.*.{inline}", f"spec.template.*.ytt.{inline}", *values)
    yield from _at(_REPOSITORY, f"spec.fetch.{inline}")


def _secret_references() -> Iterator[Reference]:
    yield from _references("secret", "secretName")
    yield from _at(_WORKLOAD, "spec.template.spec.imagePullSecrets.*")
    yield from _at(_CRON_JOB, "spec.jobTemplate.spec.template.spec.imagePullSecrets.*")
    yield from _at(_core("Pod"), "spec.imagePullSecrets.*")
    yield from _at(_core("ServiceAccount"), "imagePullSecrets.*", "secrets.*")
    fetchers = ("imgpkgBundle", "http", "git", "helmChart.repository")
    yield from _at(_APP, *(f"spec.fetch.*.{fetcher}.secretRef" for fetcher in fetchers))
    yield from _at(_APP, "spec.template.*.sops.pgp.privateKeySecretRef", "spec.cluster.kubeconfigSecretRef")
    yield from _at(_INSTALL, "spec.values.*.secretRef", "spec.cluster.kubeconfigSecretRef")


def _at(matcher: Matcher, *paths: str) -> list[Reference]:
    return [Reference(_NAME, matcher, _path(path)) for path in paths]


# kapp's `storage-class` group matches no object, because of a mistyped API version. It stays empty here.
_GROUPS = {
    "crds": _CRD,
    "crds-{crd-group}-{crd-kind}": _CRD,
    "namespaces": _core("Namespace"),
    "namespaces-{name}": _core("Namespace"),
    "storage": _core("PersistentVolume", "PersistentVolumeClaim"),
    "rbac-roles": of_group(_RBAC, "Role", "ClusterRole"),
    "rbac-role-bindings": of_group(_RBAC, "RoleBinding", "ClusterRoleBinding"),
    "rbac": of_group(_RBAC, "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"),
    "pod-related": any_of(
        _core("ConfigMap", "Secret", "ServiceAccount", "ResourceQuota", "LimitRange"),
        of_group("networking.k8s.io", "NetworkPolicy"),
        of_group("scheduling.k8s.io", "PriorityClass"),
        _OLD_BUDGET,
    ),
    "serviceaccount": _core("ServiceAccount"),
    "kapp-controller-app": _APP,
    "kapp-controller-packageinstall": _INSTALL,
}


def _order() -> Iterator[OrderBinding]:
    def binding(matcher: Matcher, *rules: tuple[str, str], optional: bool = True) -> OrderBinding:
        return OrderBinding(_NAME, matcher, [f"{words} {_GROUP}{group}" for words, group in rules], optional)

    def liftable(matcher: Matcher) -> Matcher:
        return _unless(matcher, "disable-default-change-group-and-rules")

    after = "upsert after upserting"
    yield binding(liftable(custom_resource), (after, "crds-{api-group}-{kind}"), optional=False)
    yield binding(liftable(in_namespace()), (after, "namespaces-{namespace}"), optional=False)

    # Where optional rules disagree, the later one wins.
    # A custom resource's finalizer needs its controller, so controllers go last.
    yield binding(liftable(custom_resource), ("delete before deleting", "crds"))
    yield binding(liftable(negation(any_of(custom_resource, _CRD))), ("delete after deleting", "crds"))
    yield binding(liftable(_core("ServiceAccount")), ("delete before deleting", "namespaces-{namespace}"))
    # The API server refuses a binding to a missing role from anyone who may not escalate.
    yield binding(liftable(_GROUPS["rbac-role-bindings"]), (after, "rbac-roles"))
    # kapp-controller acts as a ServiceAccount, both to install and to clean up.
    yield binding(
        liftable(any_of(_core("ServiceAccount"), _GROUPS["rbac"])),
        *(
            (words, f"kapp-controller-{kind}")
            for words in ("upsert before upserting", "delete after deleting")
            for kind in ("packageinstall", "app")
        ),
    )
    yield binding(_GROUPS["storage"], (after, "storage-class"))
    foundation = any_of(_GROUPS["pod-related"], _GROUPS["rbac"], _GROUPS["storage"])
    yield binding(
        all_of(negation(foundation), in_namespace()),
        *((after, group) for group in ("pod-related", "rbac", "storage-class", "storage")),
    )


DEFAULTS = Config(
    rebase=list(_rebase()),
    last_applied_exclusions=[FieldRule(_NAME, _DEPLOYMENT, pattern) for pattern in _REVISION],
    existing_exclusions=[FieldRule(_NAME, everything, ("status",))],
    ownership=list(_ownership()),
    scoping=list(_scoping()),
    templates=[
        TemplateRule(_NAME, _core("ConfigMap"), list(_references("configMap", "name"))),
        TemplateRule(_NAME, _core("Secret"), list(_secret_references())),
    ],
    groups=[GroupBinding(_NAME, matcher, _GROUP + group) for group, matcher in _GROUPS.items()],
    order=list(_order()),
)
