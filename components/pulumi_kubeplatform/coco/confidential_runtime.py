"""A runtime for one kind of trusted execution environment, with the details filled in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

import pulumi

from kubeplatform.families.coco import recipes
from kubeplatform.families.coco.operator import DEFAULT_SELECTOR
from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform.coco.cc_runtime import CcRuntime

if TYPE_CHECKING:
    from pulumi_kubernetes.helm.v3 import Release

    from pulumi_kubeplatform._runtime import Common
    from pulumi_kubeplatform.inputs import TolerationInput


class ConfidentialRuntime(Component):
    """Installs the runtime class for one TEE on the selected nodes.

    `installer="operator"` declares a `CcRuntime`, and takes `payload_image` and `environment`.
    `installer="helm"` installs the operator's successor through pulumi-kubernetes, and takes
    `chart_version`, `namespace` and `values`.
    """

    runtime_class: pulumi.Output[str]
    """For a pod's `runtimeClassName`. Whatever uses it waits for the install."""
    cc_runtime: CcRuntime | None = None
    """The child, with the operator."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        tee: Literal["snp", "tdx", "se", "sgx", "peer-pods", "dev"],
        installer: Literal["operator", "helm"] = "operator",
        node_selector: pulumi.Input[Mapping[str, pulumi.Input[str]]] | None = None,
        tolerations: pulumi.Input[Sequence[pulumi.Input[TolerationInput]]] | None = None,
        debug: bool = False,
        payload_image: pulumi.Input[str] | None = None,
        environment: Mapping[str, pulumi.Input[str]] | None = None,
        chart_version: pulumi.Input[str] | None = None,
        namespace: pulumi.Input[str] | None = None,
        values: Mapping[str, Any] | None = None,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:coco:ConfidentialRuntime", resource_name, opts)
        helm_only = {"chart_version": chart_version, "namespace": namespace, "values": values}
        operator_only = {"payload_image": payload_image, "environment": environment, **common, "wait": None}
        self._check(tee, installer, foreign=operator_only if installer == "helm" else helm_only)
        self._require_plain(dict, {"environment": environment or {}})
        self._require_plain(bool, {"debug": debug})

        self._release: Release | None = None
        selector = DEFAULT_SELECTOR if node_selector is None else node_selector
        child = self._child()
        if installer == "helm":
            self._require_one_cluster()
            generated = recipes.chart_values(
                tee, node_selector=selector, tolerations=_in_kubernetes_spelling(tolerations), debug=debug
            )
            merged = _merged(generated, values or {})
            self._release = _release(
                resource_name, child, chart_version, namespace, merged, common.get("wait")
            )
            installed: pulumi.Output[Any] = self._release.status
        else:
            spec: Any = recipes.operator_spec(
                tee,
                node_selector=selector,
                tolerations=tolerations,
                payload_image=payload_image,
                environment=environment,
                debug=debug,
            )
            self.cc_runtime = CcRuntime(resource_name, child, spec=spec, **common)
            installed = self.cc_runtime.name
        self.runtime_class = installed.apply(lambda _: recipes.RECIPES[tee].runtime_class)
        self.register_outputs({"runtime_class": self.runtime_class})

    # Not an attribute: Pulumi evaluates those annotations, which would import pulumi-kubernetes.
    @property
    def release(self) -> Release | None:
        """The child, with Helm."""
        return self._release

    def _check(self, tee: object, installer: object, foreign: Mapping[str, Any]) -> None:
        self._require_plain(str, {"tee": tee, "installer": installer})
        if tee not in recipes.RECIPES:
            self._refuse(f"there is no tee {tee!r}; give one of {', '.join(recipes.RECIPES)}")
        if installer not in ("operator", "helm"):
            self._refuse('installer must be "operator" or "helm"')
        if (tee, installer) == ("sgx", "helm"):
            self._refuse('the Helm chart has no runtime for SGX; use installer="operator"')
        if given := [name for name, value in foreign.items() if value is not None]:
            self._refuse(f'installer="{installer}" does not take {", ".join(given)}; remove that, or switch')

    def _require_one_cluster(self) -> None:
        """The release would ignore our connection, and put privileged pods on some other cluster."""
        if self.get_provider("kubernetes:helm.sh/v3:Release"):
            return
        ours, theirs = pulumi.Config("kubeplatform"), pulumi.Config("kubernetes")
        redirected = any(ours.get(key) not in (None, theirs.get(key)) for key in ("kubeconfig", "context"))
        if redirected or self.get_provider("pulumi-python:dynamic:Resource"):
            self._refuse(
                "the chart is installed by pulumi-kubernetes, which knows nothing of a kp.Provider or of "
                "kubeplatform: config. Add a pulumi_kubernetes.Provider for that cluster to opts.providers"
            )


def _release(
    name: str, opts: pulumi.ResourceOptions, version: Any, namespace: Any, values: Any, wait: bool | None
) -> Release:
    from pulumi_kubernetes.helm.v3 import Release

    if wait is None:
        wait = pulumi.Config("kubeplatform").get_bool("wait", True)
    # A Release and not a Chart, since the uninstall needs Helm's hooks.
    return Release(
        name,
        name=name,
        chart=recipes.CHART,
        version=recipes.CHART_VERSION if version is None else version,
        namespace="coco-system" if namespace is None else namespace,
        create_namespace=True,
        values=values,
        skip_await=not wait,
        opts=opts,
    )


def _in_kubernetes_spelling(tolerations: Any) -> Any:
    """Helm's values are free-form, so nothing else would turn `toleration_seconds` into camelCase."""
    from kubeplatform.checks.schema import respell
    from kubeplatform.model.kubernetes.scheduling import Toleration

    def as_mapping(toleration: Any) -> Any:
        return toleration if isinstance(toleration, dict) else vars(toleration)

    if tolerations is None:
        return None
    resolved: pulumi.Output[Any] = pulumi.Output.from_input(tolerations)
    return resolved.apply(lambda each: [respell(Toleration, as_mapping(item)) for item in each])


def _merged(base: Any, over: Any) -> Any:
    """As Helm merges one values file over another."""
    if isinstance(over, pulumi.Output):
        return over.apply(lambda known: _merged(base, known))
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}
