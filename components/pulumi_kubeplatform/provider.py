"""The connection to one cluster."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any

import pulumi
from pulumi.output import Unknown

from kubeplatform.dynamic.base import CONFIG_PREFIX
from kubeplatform.kube import Client, Connection, connect
from kubeplatform.lifecycle.records import Desired
from kubeplatform.lifecycle.session import RuleSets, namespace_of
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, has_unknown
from kubeplatform.rules import RuleSet, RulesInput, config_documents
from pulumi_kubeplatform._runtime.program import Program
from pulumi_kubeplatform._runtime.resolution import Resolution, output_of

if TYPE_CHECKING:
    import pulumi_kubernetes

_PACKAGE = "pulumi-python"
_KUBECONFIG_SETTINGS = ("kubeconfig", "context", "cluster", "namespace")
_PICKS_THE_CLUSTER = ("kubeconfig", "context", "cluster", "platform_url", "eks_cluster")


class Provider(pulumi.ProviderResource):
    """Pass it as `opts.provider`, or in a component's `opts.providers`.

    What is not given comes from the stack's `kubeplatform:` config, else from its `kubernetes:`
    config, else from where kubectl would look.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        kubeconfig: pulumi.Input[str] | os.PathLike[str] | None = None,
        context: pulumi.Input[str] | None = None,
        cluster: pulumi.Input[str] | None = None,
        namespace: pulumi.Input[str] | None = None,
        kubernetes: pulumi_kubernetes.Provider | None = None,
        platform_url: pulumi.Input[str] | None = None,
        access_key: pulumi.Input[str] | None = None,
        eks_cluster: pulumi.Input[str] | None = None,
        aws_region: pulumi.Input[str] | None = None,
        aws_profile: pulumi.Input[str] | None = None,
        aws_role_arn: pulumi.Input[str] | None = None,
        ca_data: pulumi.Input[str] | None = None,
        insecure: bool = False,
        rules: RulesInput | None = None,
    ) -> None:
        """`kubeconfig` is a path or the text of one. `kubernetes` is a Provider whose cluster to use."""
        given: dict[str, Any] = {
            "kubeconfig": os.fspath(kubeconfig) if isinstance(kubeconfig, os.PathLike) else kubeconfig,
            "context": context,
            "cluster": cluster,
            "namespace": namespace,
            "platform_url": platform_url,
            "access_key": access_key,
            "eks_cluster": eks_cluster,
            "aws_region": aws_region,
            "aws_profile": aws_profile,
            "aws_role_arn": aws_role_arn,
            "ca_data": ca_data,
            "insecure": insecure or None,
        }
        given = {
            name: _not_empty(resource_name, name, value) if name in _PICKS_THE_CLUSTER else value
            for name, value in given.items()
            if value is not None
        }
        if kubernetes is not None:
            given = {**{name: _followed(kubernetes, name) for name in _KUBECONFIG_SETTINGS}, **given}
        elif given.keys().isdisjoint({"kubeconfig", "platform_url", "eks_cluster"}):
            given = {**_from_stack_config(), **given}
        try:
            self.configs = [*config_documents(_stack_rules()), *config_documents(rules)]
        except PlatformError as error:
            raise pulumi.RunError(f'Provider "{resource_name}": {error}') from None
        self._rule_sets = RuleSets(self.configs)
        self._connection: Connection | None = None
        inputs = {name: _protected(name, pulumi.Output.from_input(value)) for name, value in given.items()}
        self.settings = Resolution(inputs)
        props = {**inputs, "rules": json.dumps(self.configs) if self.configs else None}
        super().__init__(
            _PACKAGE, resource_name, {CONFIG_PREFIX + name: value for name, value in props.items()}, opts
        )

    @property
    def connection(self) -> Connection | None:
        """None while any of its settings is unknown."""
        if self._connection is None and not has_unknown(settings := self.settings.snapshot()[0]):
            self._connection = Connection(**{name: value for name, value in settings.items() if value})
        return self._connection

    @property
    def cluster_key(self) -> Hashable:
        """Equal for Providers that are sure to put an object in the same place."""
        return self.connection or self

    @property
    def order_key(self) -> Hashable:
        """Equal for Providers that are sure to lead to one cluster."""
        return replace(self.connection, namespace=None) if self.connection else self

    def client(self) -> Client:
        """For the checks, which only read."""
        if self.connection is None:
            raise NotKnownYet("anything that needs the cluster, whose Provider is not known yet")
        if type(pulumi.runtime.settings.get_monitor()).__name__ == "MockMonitor":
            raise NotKnownYet("anything that needs the cluster, since Pulumi's mocks are set")
        return connect(self.connection)

    def namespace_for(self, subject: Subject) -> str:
        """Where an object would go. Empty if it is cluster-scoped, or there is no telling."""
        try:
            return namespace_of(Desired(manifest=subject.manifest, options=subject.options), self.client())
        except (NotKnownYet, PlatformError):
            return ""

    def rules_with(self, own: Sequence[Manifest], kind: Kind | None = None) -> RuleSet:
        return self._rule_sets.of(kind, own)


def provider_for(opts: pulumi.ResourceOptions) -> Provider:
    """The Provider that a resource was given or inherits. Else one is made, as Pulumi's default ones are."""
    for package in (_PACKAGE, "kubernetes"):
        if opts.provider is not None and opts.provider.package == package:
            return _ours(opts.provider)
    listed = opts.providers or {}
    offered = {each.package: each for each in (listed.values() if isinstance(listed, dict) else listed)}  # type: ignore[union-attr]
    for package in (_PACKAGE, "kubernetes"):
        found = offered.get(package) or (opts.parent and opts.parent.get_provider(f"{package}:index:Any"))
        if found:
            return _ours(found)
    return _ours(None)


def _ours(given: Any) -> Provider:
    """A pulumi-kubernetes Provider is followed: ignoring it would aim at some other cluster."""
    if isinstance(given, Provider):
        return given
    if given is not None and given.package == _PACKAGE:
        raise pulumi.RunError(
            f'the provider "{given.pulumi_resource_name}" is not a kp.Provider. Pass one that is.'
        )
    made: dict[object, Any] = Program.current().providers
    if given not in made:
        name = f"kubeplatform-{given.pulumi_resource_name}" if given else "kubeplatform"
        made[given] = Provider(name, kubernetes=given)
    provider: Provider = made[given]
    return provider


def _from_stack_config() -> dict[str, Any]:
    """One namespace of config wins whole, so that a context is never sought in the other's kubeconfig."""
    found: list[dict[str, Any]] = []
    for package in ("kubeplatform", "kubernetes"):
        settings = {name: pulumi.runtime.get_config(f"{package}:{name}") for name in _KUBECONFIG_SETTINGS}
        found.append(
            {
                name: pulumi.Output.secret(value) if _is_secret_config(f"{package}:{name}") else value
                for name, value in settings.items()
                if value
            }
        )
    ours, theirs = found
    return ours if "kubeconfig" in ours else {**theirs, **ours}


def _is_secret_config(key: str) -> bool:
    return pulumi.runtime.config.is_config_secret(key)


def _stack_rules() -> str | None:
    return pulumi.Config("kubeplatform").get("rules")


def _followed(kubernetes: Any, name: str) -> pulumi.Output[Any]:
    async def read() -> tuple[Any, bool]:
        # In a preview a setting that was not given reads as unknown too, but holds None.
        setting = vars(kubernetes)[name]
        value = await setting.future(with_unknowns=True)
        return UNKNOWN if isinstance(value, Unknown) else value, await setting.is_secret()

    return output_of(kubernetes, read())


def _not_empty(provider: str, name: str, value: Any) -> Any:
    """An unset variable, or a stack output that is missing, must not lead to this machine's own cluster."""
    if isinstance(value, pulumi.Output) or isawaitable(value):
        return pulumi.Output.from_input(value).apply(partial(_not_empty, provider, name))
    if not value:
        raise pulumi.RunError(
            f'Provider "{provider}": {name} is empty, which would lead to the default cluster. '
            "Give it a value, or leave it out if that is meant."
        )
    return value


def _protected(name: str, value: pulumi.Output[Any]) -> pulumi.Output[Any]:
    """Credentials are encrypted in state even when the program gives them in the clear."""

    def hidden_if_text(setting: Any) -> Any:
        holds_credentials = isinstance(setting, str) and Connection(kubeconfig=setting).kubeconfig_is_text
        return pulumi.Output.secret(setting) if holds_credentials else setting

    if name == "access_key":
        return pulumi.Output.secret(value)
    return value.apply(hidden_if_text) if name == "kubeconfig" else value
