"""The defaults and any number of Configs, joined."""

from collections.abc import Sequence
from typing import Self

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, Path, dig, leaves
from kubeplatform.rules.config import read_config
from kubeplatform.rules.defaults import DEFAULTS, DEFAULTS_NAME
from kubeplatform.rules.language import Config
from kubeplatform.rules.matchers import Rules
from kubeplatform.rules.paths import covers, find
from kubeplatform.rules.rebase import Rebased, leaves_to_live, rebase
from kubeplatform.rules.waiters import KAPP_CONTROLLER_KINDS
from kubeplatform.rules.waiting import Stopwatch, judge


class RuleSet:
    """Safe to share between threads. No method changes the manifests that it is given."""

    def __init__(self, configs: Sequence[Config], warnings: list[str]) -> None:
        self.warnings = warnings
        self.rebase = Rules(rule for config in configs for rule in config.rebase)
        self.existing_exclusions = Rules(rule for config in configs for rule in config.existing_exclusions)
        self.drift_exclusions = Rules(
            rule
            for config in configs
            for rule in (*config.last_applied_exclusions, *config.existing_exclusions)
        )
        self.masks = Rules(rule for config in configs for rule in config.masks)
        self.waits = Rules(rule for config in configs for rule in config.waits)
        self.ownership = Rules(rule for config in configs for rule in config.ownership)
        self.scoping = Rules(rule for config in configs for rule in config.scoping)
        self.templates = Rules(rule for config in configs for rule in config.templates)
        self.groups = Rules(rule for config in configs for rule in config.groups)
        self.order = Rules(rule for config in configs for rule in config.order)
        self.additional_labels = {k: v for config in configs for k, v in config.additional_labels.items()}
        self.preflight = [name for config in configs for name in config.preflight]
        for name in self.preflight:
            if self.preflight.count(name) > 1:
                raise PlatformError(f"preflightRules names {name} twice, counting every Config; keep one")

    @classmethod
    def load(cls, documents: Sequence[Manifest] = ()) -> Self:
        """Rules are named after their Config's `metadata.name`, or else after its position."""
        warnings: list[str] = []
        configs = [DEFAULTS]
        for number, document in enumerate(documents, 1):
            name = dig(document, "metadata", "name")
            fallback = f"Config {number}" if len(documents) > 1 else "Config"
            configs.append(read_config(document, name if isinstance(name, str) else fallback, warnings))
        return cls(configs, warnings)

    def require_tools(self, manifest: Manifest) -> None:
        """Fail now, before any write, if a rule for this object needs ytt and there is none."""
        overlays = self.rebase.possibly_matching(manifest, unknown=False)
        scripted = [rule.name for rule in overlays if rule.overlay is not None]
        wait = next(self.waits.possibly_matching(manifest, unknown=False), None)
        if wait and wait.script is not None:
            scripted.append(wait.name)
        if scripted:
            from kubeplatform.rules import ytt

            ytt.require(scripted[0], manifest)

    def for_apply(self, desired: Manifest, live: Manifest | None) -> Rebased:
        """As in kapp, rebase rules run only on an object that exists, and exclusions always."""
        return rebase(self.rebase, self.existing_exclusions, desired, live)

    def reshapes(self, manifest: Manifest) -> bool:
        """Whether any rule but a default has a say in what is sent for this object."""
        rules = (*self.rebase.matching(manifest), *self.existing_exclusions.matching(manifest))
        return any(rule.name != DEFAULTS_NAME for rule in rules)

    def ignores_drift(self, manifest: Manifest, path: Path) -> bool:
        """Whether the rules leave the field at `path` to others. `manifest` is the object as declared."""
        excluded = any(covers(rule.pattern, path) for rule in self.drift_exclusions.matching(manifest))
        return excluded or leaves_to_live(self.rebase, manifest, path)

    def masked_paths(self, manifest: Manifest) -> list[Path]:
        """Every scalar that a mask rule hides. Where an unknown leaves it open, the value is hidden."""
        masked = {
            leaf: None
            for rule in self.masks.possibly_matching(manifest, unknown=True)
            for path, value in find(manifest, rule.pattern)
            for leaf, _ in leaves(value, path)
        }
        return list(masked)

    def readiness(self, live: Manifest, stopwatch: Stopwatch | None = None) -> Readiness | None:
        """The answer of the first wait rule that matches, if one does. A wait keeps one `stopwatch`."""
        rules = self.waits.matching(live)
        if not rules or (live["apiVersion"], live["kind"]) in KAPP_CONTROLLER_KINDS:
            return None
        return judge(rules[0], live, stopwatch or Stopwatch())
