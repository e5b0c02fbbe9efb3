"""Whether a project's sync windows let an Application sync."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Self

from kubeplatform.families.argocd.syntax import globs
from kubeplatform.families.argocd.syntax.cron import Schedule, parse_schedule, time_zone
from kubeplatform.model.duration import parse_duration
from kubeplatform.model.values import Manifest, NotKnownYet, dig, has_unknown

# A firing at the very instant of evaluation does not count yet, so look just after each one.
_INSTANT = timedelta(seconds=1)
_MOST_BOUNDARIES = 1500


@dataclass(frozen=True)
class Window:
    kind: str
    schedule: Schedule
    duration: timedelta
    zone: str
    manual_sync: bool

    @classmethod
    def parse(cls, window: Manifest) -> Self:
        """Raises `ValueError` if the schedule or the duration does not parse."""
        seconds = parse_duration(window.get("duration") or "")
        if seconds is None:
            raise ValueError("bad duration")
        return cls(
            window.get("kind") or "",
            parse_schedule(window.get("schedule") or ""),
            timedelta(seconds=seconds),
            window.get("timeZone") or "",
            bool(window.get("manualSync")),
        )

    def is_active(self, now: datetime) -> bool:
        # Argo CD compares Go's zero time, so a schedule that never fires is always active.
        opened = self._firing_after(now - self.duration, now)
        return opened is None or opened < now

    def next_change(self, now: datetime) -> datetime | None:
        """The next moment at which `is_active` may give another answer."""
        opened = self._firing_after(now - self.duration, now)
        if opened is None:
            return None
        return opened + self.duration if opened < now else opened + _INSTANT

    def _firing_after(self, moment: datetime, now: datetime) -> datetime | None:
        # The zone's offset is the one at the moment of evaluation, not at the firing.
        zone = time_zone(self.zone)
        offset = (now.astimezone(zone).utcoffset() if zone else None) or timedelta()
        firing = self.schedule.next_after(moment + offset)
        return firing and firing - offset


def applicable(windows: Sequence[Manifest], application: Manifest) -> list[Manifest]:
    name, destination = dig(application, "metadata", "name"), dig(application, "spec", "destination") or {}

    def selects(window: Manifest) -> bool:
        candidates: dict[str, Iterable[str]] = {
            "applications": [name or ""],
            "namespaces": [destination.get("namespace") or ""],
            "clusters": (destination[key] for key in ("name", "server") if destination.get(key)),
        }
        answers = [
            any(globs.matches(pattern, text) for text in texts for pattern in window[selector])
            for selector, texts in candidates.items()
            if window.get(selector)
        ]
        return bool(answers) and (all(answers) if window.get("andOperator") else any(answers))

    selected = [window for window in windows if selects(window)]
    if has_unknown(selected):
        raise NotKnownYet
    return selected


def why_closed(windows: Sequence[Manifest], now: datetime, *, manual: bool) -> str | None:
    """None if the windows that apply permit a sync. Otherwise a clause that says until when not."""
    try:
        parsed = tuple(map(Window.parse, windows))
    except ValueError:
        return "until the window whose schedule or duration does not parse is fixed"
    return _closed_until(parsed, now, manual)


@lru_cache(maxsize=256)  # A project's Applications mostly share its windows.
def _closed_until(windows: tuple[Window, ...], now: datetime, manual: bool) -> str | None:
    if can_sync(windows, now, manual=manual):
        return None
    opening = next_opening(windows, now, manual=manual)
    return f"until {opening:%Y-%m-%d %H:%M} UTC" if opening else "with no opening in sight"


def can_sync(windows: Sequence[Window], now: datetime, *, manual: bool) -> bool:
    denies = [window for window in windows if window.kind == "deny" and window.is_active(now)]
    allows = [window for window in windows if window.kind == "allow"]
    if not denies and (not allows or any(window.is_active(now) for window in allows)):
        return True
    return manual and all(window.manual_sync for window in denies or allows)


def next_opening(windows: Sequence[Window], now: datetime, *, manual: bool) -> datetime | None:
    moment = now
    for _ in range(_MOST_BOUNDARIES):
        denying = [window for window in windows if window.kind == "deny" and window.is_active(moment)]
        changes = [change for window in denying or windows if (change := window.next_change(moment))]
        if not changes or any(window.next_change(moment) is None and not manual for window in denying):
            return None
        moment = max(min(changes), moment + _INSTANT)
        if can_sync(windows, moment, manual=manual):
            return moment
    return None
