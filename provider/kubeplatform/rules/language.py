"""The rules of kapp's Config language, once read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from kubeplatform.model.values import Manifest
from kubeplatform.rules.matchers import Matched
from kubeplatform.rules.paths import Pattern

API_VERSION = "kapp.k14s.io/v1alpha1"
PREFIX = "kapp.k14s.io/"
PERMISSION_VALIDATION = "PermissionValidation"
CRD_UPGRADE_SAFETY = "CRDUpgradeSafety"


@dataclass(frozen=True, slots=True)
class RebaseRule(Matched):
    """Copies from `sources`, or with none removes, or runs a ytt overlay or a function instead."""

    patterns: Sequence[Pattern] = ()
    sources: Sequence[str] | None = None
    overlay: str | None = None
    function: Callable[[Manifest, Manifest], Manifest] | None = None
    """From the result so far and the live object. It spares the defaults a need for ytt."""


@dataclass(frozen=True, slots=True)
class FieldRule(Matched):
    """An exclusion, a mask, or a place for labels."""

    pattern: Pattern
    is_default: bool = False


@dataclass(frozen=True, slots=True)
class ConditionMatcher:
    type: str
    status: str
    success: bool
    failure: bool
    unblocks: bool
    observes_generation: bool
    timeout: float | None = None
    """Seconds for which the condition may hold without a break before the wait fails."""


@dataclass(frozen=True, slots=True)
class WaitRule(Matched):
    observes_generation: bool
    conditions: Sequence[ConditionMatcher]
    script: str | None


@dataclass(frozen=True, slots=True)
class Reference(Matched):
    """Where the objects that it matches can name a versioned object."""

    pattern: Pattern
    name_key: str = "name"


@dataclass(frozen=True, slots=True)
class TemplateRule(Matched):
    references: Sequence[Reference]


@dataclass(frozen=True, slots=True)
class GroupBinding(Matched):
    group: str


@dataclass(frozen=True, slots=True)
class OrderBinding(Matched):
    rules: Sequence[str]
    optional: bool = False


@dataclass(frozen=True, kw_only=True)
class Config:
    rebase: Sequence[RebaseRule] = ()
    last_applied_exclusions: Sequence[FieldRule] = ()
    existing_exclusions: Sequence[FieldRule] = ()
    masks: Sequence[FieldRule] = ()
    waits: Sequence[WaitRule] = ()
    ownership: Sequence[FieldRule] = ()
    scoping: Sequence[FieldRule] = ()
    additional_labels: Mapping[str, str] = field(default_factory=dict)
    templates: Sequence[TemplateRule] = ()
    groups: Sequence[GroupBinding] = ()
    order: Sequence[OrderBinding] = ()
    preflight: Sequence[str] = ()
