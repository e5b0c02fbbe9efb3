"""Durations as Go writes them, such as `90s` and `1h30m`."""

import re
from fractions import Fraction

_NANOSECONDS = {
    "ns": 1,
    **dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), 10**3),
    "ms": 10**6,
    "s": 10**9,
    "m": 60 * 10**9,
    "h": 3600 * 10**9,
}
_TERM = re.compile(rf"([0-9]{{1,30}}(?:\.[0-9]{{0,30}})?|\.[0-9]{{1,30}})({'|'.join(_NANOSECONDS)})")
_DURATION = re.compile(rf"[+-]?(?:0|(?:{_TERM.pattern})+)")


def parse_duration(text: str) -> float | None:
    """In seconds."""
    if not _DURATION.fullmatch(text):
        return None
    total = sum(int(Fraction(number) * _NANOSECONDS[unit]) for number, unit in _TERM.findall(text))
    if total >= 2**63:
        return None
    return (-total if text.startswith("-") else total) / 10**9
