"""The program's half of every resource: its Provider, its checks, its order, and failing the run."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from difflib import get_close_matches
from functools import cache, partial
from inspect import signature
from typing import Any, TypedDict

import pulumi
from pulumi.dynamic import ResourceProvider
from pulumi.dynamic.dynamic import PROVIDER_KEY, serialize_provider

from kubeplatform.dynamic.base import ATTEMPT
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT
from kubeplatform.model.duration import parse_duration
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Subject, kind_link
from kubeplatform.model.links import supplies
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, Path
from kubeplatform.rules import RulesInput, config_documents
from pulumi_kubeplatform import provider as providers  # As a module, since it may be what imports this one.
from pulumi_kubeplatform._runtime.declaration import Declaration
from pulumi_kubeplatform._runtime.program import Program
from pulumi_kubeplatform._runtime.resolution import Later, Resolution


class Common(TypedDict, total=False):
    """The keywords that every resource takes."""

    wait: bool | None
    """Whether to wait until the object is ready. Defaults to the stack's `kubeplatform:wait`, else true."""
    adopt: bool
    """Take over an object that exists and belongs to no other stack."""
    take_from: str | None
    """Take over an object from this other stack, named as `project/stack` or `organization/project/stack`."""
    remove_added: bool
    """Treat fields that others add as drift, and remove them."""
    waive: Sequence[str]
    """The names of rules whose findings are to be dropped."""
    rules: RulesInput | None
    """kapp Config: a file, YAML text, typed Python, or a list of those."""


@dataclass(frozen=True)
class Settings:
    """`Common` and the timeouts, checked and with their defaults."""

    wait: bool
    adopt: bool
    take_from: str
    remove_added: bool
    waive: frozenset[str]
    rules: Sequence[Manifest]
    create_timeout: float
    update_timeout: float
    delete_timeout: float


class PlatformResource(pulumi.CustomResource):
    """A subclass says which objects its inputs declare, and which properties its provider gets."""

    def __init__(
        self,
        token: str,
        resource_name: str,
        implementation: Callable[[], ResourceProvider],
        opts: pulumi.ResourceOptions | None,
        *,
        inputs: Any,
        properties: Sequence[str],
        outputs: Sequence[str],
        common: Common,
    ) -> None:
        """`properties` are the keys that `_properties` may return. `outputs` come from the provider alone."""
        opts = opts or pulumi.ResourceOptions()
        self._label = f'{token.rpartition(":")[2]} "{resource_name}"'
        if opts.import_ or opts.id:
            raise pulumi.RunError(
                f"{self._label}: Pulumi cannot import a dynamic resource. Use adopt=True instead."
            )
        if common.keys() - Common.__optional_keys__:
            refuse_stray_keywords(self._label, common, _keywords_of(type(self)))
        try:
            self._settings = _settings(common, opts.custom_timeouts)
        except PlatformError as error:
            raise pulumi.RunError(f"{self._label}: {error}") from None
        self._program = Program.current()
        self._platform: providers.Provider = providers.provider_for(opts)
        self._inputs = Resolution(inputs)
        self._declaration = Declaration(self, self._label, self._platform, self._inputs, self._subjects, opts)
        self._prepared = asyncio.ensure_future(self._prepare(self._program.admit(self._declaration)))
        # Pulumi spends about as much on an empty property as on a full one, so each run has only its own.
        if not pulumi.runtime.is_dry_run():
            outputs = [*outputs, "pending", ATTEMPT]
        props = {
            **dict.fromkeys(outputs),
            **{key: Later(partial(self._property, key)) for key in properties},
            PROVIDER_KEY: _pickled(implementation),
        }
        ordered = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(provider=self._platform))
        if opts.ignore_changes:
            ordered.ignore_changes = self._input_paths(opts.ignore_changes, properties)
        if opts.replace_on_changes:
            ordered.replace_on_changes = self._input_paths(opts.replace_on_changes, properties)
        ordered.depends_on = pulumi.Output(set(), Later(self._dependencies), Later(_known))
        super().__init__(f"pulumi-python:{token}", resource_name, props, ordered)
        self._stored: dict[str, pulumi.Output[Any]] = {key: self.__dict__.pop(key) for key in outputs}
        # Whatever depends on a resource awaits its URN, so failing that holds back just its dependants.
        if "pending" in self._stored:
            self.__dict__["urn"] = self.urn.apply(self._unless_pending)

    def _subjects(self, inputs: Any, secret_paths: list[Path]) -> Sequence[Subject]:
        """The objects declared, from a snapshot of the inputs. May raise a `PlatformError`."""
        raise NotImplementedError

    def _properties(self, subjects: Sequence[Subject], how: Mapping[str, Any]) -> Mapping[str, Any]:
        """The provider's inputs, wire-encoded. `how` is this run's own, and belongs in the `RUN` input."""
        raise NotImplementedError

    def _input_path(self, path: str) -> str:
        """A path in one of Pulumi's options, spelt as the inputs are. Pulumi passes over any other."""
        return path

    def _input_paths(self, paths: Sequence[str], properties: Sequence[str]) -> list[str]:
        """`*` must spare the inputs that carry this run's own settings."""
        shown = [key for key in properties if not key.startswith("__")]
        return [each for path in paths for each in (shown if path == "*" else [self._input_path(path)])]

    async def _prepare(self, admitted: Any) -> Mapping[str, Any]:
        await admitted
        settings, reviewer, opts = self._settings, self._program.reviewer, self._declaration.opts
        reviewer.warn_of_misspelt_waivers(self._label, settings.waive)
        how = {
            "stack": f"{pulumi.get_organization()}/{pulumi.get_project()}/{pulumi.get_stack()}",
            "attempt": self._program.attempt,
            "instance": await self._platform.id.future(),
            **{name: getattr(settings, name) for name in ("adopt", "take_from", "wait")},
            **{
                name: seconds
                for name in ("create_timeout", "update_timeout")
                if (seconds := getattr(settings, name)) != DEFAULT_TIMEOUT
            },
        }
        if opts.ignore_changes:
            how["ignores"] = True
        if opts.delete_before_replace is not None:
            how["deletes_first" if opts.delete_before_replace else "creates_first"] = True
        if pulumi.runtime.is_dry_run():
            how["preview"] = {
                "strict": not await self._schema_is_changing(),
                "told": reviewer.missed_the_cluster,
            }
        try:
            return self._properties(self._declaration.subjects(), how)
        except PlatformError as error:
            raise pulumi.RunError(f"{self._label}: {error}") from None

    async def _schema_is_changing(self) -> bool:
        """Whether this run changes the CRD, so that the server would judge by a schema on its way out."""
        if not self._declaration.after:
            return False
        try:
            kinds = {
                kind_link(ref.group, ref.kind)
                for ref in (Ref.of(s.manifest) for s in self._declaration.subjects())
            }
        except NotKnownYet:
            return True
        for other in self._declaration.after:
            defines = any(kinds.intersection(supplies(subject)) for subject in other.subjects())
            if (
                defines
                and isinstance(other.resource, PlatformResource)
                and await other.resource._will_change()
            ):
                return True
        return False

    async def _will_change(self) -> bool:
        """In a preview, the engine gives the outputs of unchanged resources only."""
        return not any([await output.is_known() for output in self._stored.values()])

    async def _property(self, key: str) -> Any:
        return (await self._prepared).get(key)

    async def _dependencies(self) -> list[pulumi.Resource]:
        """Not tied to any property, so that replacing one resource never replaces those that name it."""
        await self._prepared
        given: Any = self._declaration.opts.depends_on
        if not isinstance(given, pulumi.Resource | Sequence | None):
            given = await pulumi.Output.from_input(given).future()
        listed = [given] if isinstance(given, pulumi.Resource) else given or ()
        return [*listed, *self._inputs.resources, *(other.resource for other in self._declaration.after)]

    async def _unless_pending(self, urn: str) -> str:
        """A create that raises is not recorded, so the provider reports a failed wait as an output."""
        reason = await self._stored["pending"].future()
        if reason and await self._stored[ATTEMPT].future() == self._program.attempt:
            pulumi.log.error(
                f"{reason.rstrip('.')}. It is in state: the next `up` tries again, and `destroy` removes it."
            )
            await self._program.hold_back(self._declaration)
        self._program.finish(self._declaration)
        return urn


async def _known() -> bool:
    return True


@cache
def _pickled(implementation: Callable[[], ResourceProvider]) -> str:
    return str(serialize_provider(implementation()))


def refuse_stray_keywords(label: str, given: Iterable[str], own: Iterable[str]) -> None:
    """`own` are the resource's keywords besides the common ones."""
    known = [*own, *Common.__annotations__]
    if stray := min(set(given).difference(known), default=None):
        close = get_close_matches(stray.lower(), known, n=1, cutoff=0.7)
        advice = f'did you mean "{close[0]}"?' if close else f"there are {', '.join(known)}."
        raise pulumi.RunError(f"{label}: there is no keyword {stray}; {advice}")


def _keywords_of(resource_type: type) -> list[str]:
    parameters = signature(resource_type).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


def _settings(common: Common, timeouts: pulumi.CustomTimeouts | None) -> Settings:
    for name in ("wait", "adopt", "remove_added"):
        if not isinstance(common.get(name), bool | None):
            raise PlatformError(f"{name} must be True or False, and cannot be an Output.")
    if not isinstance(common.get("take_from"), str | None):
        raise PlatformError('take_from must name the other stack, as in "project/stack".')
    wait, waive = common.get("wait"), common.get("waive") or ()
    return Settings(
        wait=pulumi.Config("kubeplatform").get_bool("wait") is not False if wait is None else wait,
        adopt=bool(common.get("adopt")),
        take_from=common.get("take_from") or "",
        remove_added=bool(common.get("remove_added")),
        waive=frozenset([waive] if isinstance(waive, str) else waive),
        rules=config_documents(common.get("rules")),
        create_timeout=_seconds(timeouts, "create"),
        update_timeout=_seconds(timeouts, "update"),
        delete_timeout=_seconds(timeouts, "delete"),
    )


def _seconds(timeouts: pulumi.CustomTimeouts | Mapping[str, Any] | None, step: str) -> float:
    given = timeouts.get(step) if isinstance(timeouts, Mapping) else getattr(timeouts, step, None)
    if not given:
        return DEFAULT_TIMEOUT
    seconds = given.total_seconds() if isinstance(given, timedelta) else parse_duration(str(given))
    if seconds is None:
        raise PlatformError(f'custom_timeouts.{step}: "{given}" is no duration. Write it as "90s" or "5m".')
    return seconds or DEFAULT_TIMEOUT
