"""The schedules that Crossplane accepts: those of robfig/cron's standard parser."""

import re

_SHORTHANDS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_EVERY = re.compile(r"@every [-+]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|μs|ms|s|m|h))+)")
_RANGE = re.compile(r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/(\d{1,9}))?", re.ASCII)
_FIELDS = (
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day of the month", 1, 31, ""),
    ("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    ("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
)


def schedule_fault(schedule: str) -> str:
    """Why a schedule is refused, or nothing. A time zone's name is not checked."""
    if schedule.startswith(("TZ=", "CRON_TZ=")):
        schedule = schedule.partition(" ")[2].strip()
    if schedule.startswith("@"):
        known = schedule in _SHORTHANDS or _EVERY.fullmatch(schedule)
        return "" if known else f"the shorthands are {', '.join(_SHORTHANDS)} and @every with a duration"
    fields = schedule.split()
    if len(fields) != len(_FIELDS):
        return (
            f"it has {len(fields)} fields; give five: minute, hour, day of the month, month, day of the week"
        )
    for text, (name, least, most, words) in zip(fields, _FIELDS, strict=True):
        if not all(_is_range(part, least, most, words.split()) for part in text.split(",") if part):
            return f"the {name} is {text}; give values or rising ranges from {least} to {most}"
    return ""


def _is_range(text: str, least: int, most: int, words: list[str]) -> bool:
    match = _RANGE.fullmatch(text.lower())
    if match is None or int(match[3] or 1) == 0:
        return False
    ends = [
        int(end) if end.isdigit() else least + words.index(end) if end in words else -1
        for end in (match[1], match[2])
        if end
    ]
    return ends == sorted(ends) and all(least <= end <= most for end in ends)
