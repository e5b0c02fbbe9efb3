"""What the platform adds to an object, which is therefore no drift."""

from collections.abc import Iterator

from kubeplatform.families.vcluster.names import MANAGEMENT, STORAGE
from kubeplatform.families.vcluster.parameters import parse_values
from kubeplatform.families.vcluster.walk import contains
from kubeplatform.model.values import Manifest, Path, dig

_PLATFORM_RULES = ("loft-access", "loft-admin-access")


def platform_additions(desired: Manifest, live: Manifest) -> Iterator[Path]:
    """Fields that hold what was declared, and besides it only the platform's own additions."""
    if declared := dig(desired, "spec", "access"):
        own = {rule.get("name") for rule in declared}
        rules = dig(live, "spec", "access") or ()
        rest = [rule for rule in rules if rule.get("name") in own or rule.get("name") not in _PLATFORM_RULES]
        if contains(rest, declared) and contains(declared, rest):
            yield ("spec", "access")
    given, stored = (dig(manifest, "spec", "parameters") for manifest in (desired, live))
    if isinstance(given, str) and isinstance(stored, str) and given != stored:
        values = parse_values(given)
        if values is not None and _includes(parse_values(stored), values):
            yield ("spec", "parameters")


def _includes(whole: object, part: object) -> bool:
    # Exact, unlike `contains`: a false that went missing would give way to the template's default.
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and _includes(whole[key], value) for key, value in part.items())
    return whole == part


def instance_rules(kind: str) -> Manifest:
    matchers = [
        {"apiVersionKindMatcher": {"apiVersion": each, "kind": kind}} for each in (MANAGEMENT, STORAGE)
    ]
    return {
        "apiVersion": "kapp.k14s.io/v1alpha1",
        "kind": "Config",
        "metadata": {"name": "vcluster"},
        # The platform completes these and then refuses any change, their removal included.
        "rebaseRules": [
            {
                "paths": [
                    ["spec", "clusterRef", field] for field in ("cluster", "namespace", "virtualCluster")
                ],
                "type": "copy",
                "sources": ["new", "existing"],
                "resourceMatchers": matchers,
            }
        ],
        # It resets this once it has acted on it.
        "diffAgainstLastAppliedFieldExclusionRules": [
            {"path": ["spec", "templateRef", "syncOnce"], "resourceMatchers": matchers}
        ],
    }
