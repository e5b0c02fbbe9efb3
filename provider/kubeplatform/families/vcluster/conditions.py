"""Reads a status in the platform's own words."""

from kubeplatform.model.values import Manifest, dig

_NO_BEARING = ("TemplateSynced", "NotDrifted")


def phase_of(live: Manifest) -> str | None:
    phase: str | None = dig(live, "status", "phase")
    return phase


def conditions_of(live: Manifest) -> Manifest:
    """By type."""
    return {each["type"]: each for each in dig(live, "status", "conditions") or ()}


def is_false(live: Manifest, condition: str) -> bool:
    return bool(dig(conditions_of(live), condition, "status") == "False")


def unmet(live: Manifest) -> list[Manifest]:
    return [
        each
        for name, each in conditions_of(live).items()
        if each["status"] != "True" and name not in _NO_BEARING
    ]


def awaits_sync(live: Manifest) -> bool:
    """Whether an instance's template now renders differently, and the platform will not act unasked."""
    reason = dig(conditions_of(live), "TemplateSynced", "reason")
    return is_false(live, "TemplateSynced") and reason == "TemplateChangesAvailable"


def account(live: Manifest) -> str:
    """The phase, and why."""
    phase = f"phase is {phase_of(live)}" if phase_of(live) else "no phase is reported yet"
    details = _explanation(live.get("status") or {}) or "; ".join(map(quote, unmet(live)))
    return f"{phase}: {details}" if details else phase


def quote(condition: Manifest) -> str:
    why = _explanation(condition)
    return f"{condition['type']}={condition['status']}" + (f" ({why})" if why else "")


def _explanation(holder: Manifest) -> str:
    return ": ".join(filter(None, [holder.get("reason"), holder.get("message")]))
