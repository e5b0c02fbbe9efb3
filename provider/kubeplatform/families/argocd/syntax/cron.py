"""Five-field schedules as github.com/robfig/cron v3 reads them.

Python's cron libraries accept more (weekday 7, `L`, `@daily`), which is just what must be caught.
"""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kubeplatform.families.argocd.syntax.scalars import parse_int


@dataclass(frozen=True)
class _Field:
    name: str
    low: int
    high: int
    words: tuple[str, ...] = ()


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day", 1, 31),
    _Field(
        "month", 1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
    ),
    _Field("weekday", 0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)
_HORIZON_YEARS = 5


@dataclass(frozen=True, eq=False)
class Schedule:
    times: tuple[time, ...]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    either_day: bool
    """Whether a day of the month or a weekday is enough, as it is when neither is a star."""
    zone: tzinfo

    def next_after(self, moment: datetime) -> datetime | None:
        """None if it does not fire within the five years that the library looks ahead."""
        local = moment.astimezone(self.zone)
        day = local.date()
        while self.times and day.year <= local.year + _HORIZON_YEARS:
            first = bisect_right(self.times, local.time()) if day == local.date() else 0
            if first < len(self.times) and self._fires_on(day):
                return datetime.combine(day, self.times[first], self.zone).astimezone(UTC)
            day += timedelta(days=1)
        return None

    def _fires_on(self, day: date) -> bool:
        answers = (day.day in self.days, day.isoweekday() % 7 in self.weekdays)
        return day.month in self.months and (any(answers) if self.either_day else all(answers))


def time_zone(name: str) -> tzinfo | None:
    if name in ("", "UTC", "Local"):  # Argo CD's image runs in UTC.
        return UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


@lru_cache(maxsize=1024)
def parse_schedule(text: str) -> Schedule:
    """Raises `ValueError`, with the reason."""
    zone: tzinfo | None = UTC
    if text.startswith(("TZ=", "CRON_TZ=")):
        prefix, _, text = text.partition(" ")
        zone = time_zone(prefix.partition("=")[2])
    if zone is None:
        raise ValueError("its time zone is not an IANA name")
    fields = text.split()
    if len(fields) != len(_FIELDS):
        raise ValueError("it needs exactly five fields: minute, hour, day, month and weekday")
    (minutes, _), (hours, _), (days, any_day), (months, _), (weekdays, any_weekday) = map(
        _parse_field, fields, _FIELDS
    )
    times = tuple(time(hour, minute) for hour in sorted(hours) for minute in sorted(minutes))
    return Schedule(times, days, months, weekdays, not (any_day or any_weekday), zone)


def _parse_field(text: str, field: _Field) -> tuple[frozenset[int], bool]:
    """The values, and whether a star stands for all of them."""
    values: set[int] = set()
    starred = False
    for term in filter(None, text.split(",")):
        span, slash, step_text = term.partition("/")
        first, dash, last = span.partition("-")
        step = parse_int(step_text) if slash else 1
        if step is None or step < 1:
            raise ValueError(f"the step in {term!r} is not a positive number")
        if first in ("*", "?"):
            low, high = field.low, field.high
            starred |= step == 1
        else:
            low = _parse_value(first, field)
            high = _parse_value(last, field) if dash else field.high if slash else low
        if low > high:
            raise ValueError(f"the range {term!r} runs backwards")
        values.update(range(low, high + 1, step))
    return frozenset(values), starred


def _parse_value(text: str, field: _Field) -> int:
    value = field.words.index(text.lower()) + field.low if text.lower() in field.words else parse_int(text)
    if value is None or "-" in text or not field.low <= value <= field.high:
        raise ValueError(f"the {field.name} {text!r} is not in {field.low}-{field.high}")
    return value
