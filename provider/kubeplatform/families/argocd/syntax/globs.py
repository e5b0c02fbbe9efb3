"""Globs as github.com/gobwas/glob 0.2.3 reads them."""

import re
from collections.abc import Callable
from functools import lru_cache

_SPECIAL = frozenset("*?[{\\")
_CLASS = re.compile(r"\[(!?+)(?:(.)-(.)|(?!.-)((?:\\.|[^\]\\])+))\]", re.DOTALL)
_TOKEN = re.compile(rf"{_CLASS.pattern}|\*\*|\\.?|.", re.DOTALL)


class MalformedGlob(ValueError):
    pass


def is_literal(pattern: str) -> bool:
    return _SPECIAL.isdisjoint(pattern)


def is_well_formed(pattern: str) -> bool:
    try:
        _translate(pattern, "")
    except MalformedGlob:
        return False
    return True


def matches(pattern: str, text: str, separator: str = "") -> bool:
    """`*` and `?` stop at the separator, and `**` does not. A malformed pattern matches nothing."""
    return pattern == text if is_literal(pattern) else bool(_matcher(pattern, separator)(text))


@lru_cache(maxsize=4096)
def _matcher(pattern: str, separator: str) -> Callable[[str], object]:
    # The library tests the two ends of `shop-*-eu` separately, so it matches `shop-eu` too.
    ends = re.split(r"\*\*" if separator else r"\*\*?", pattern)
    if len(ends) == 2 and all(map(is_literal, ends)):
        return lambda text: text.startswith(ends[0]) and text.endswith(ends[1])

    import re2  # No backtracking, however many stars a pattern has.

    try:
        matcher: Callable[[str], object] = re2.compile(_translate(pattern, separator)).fullmatch
    except (MalformedGlob, re2.error):
        return lambda text: False
    return matcher


def _translate(pattern: str, separator: str) -> str:
    one = f"[^{_quoted(separator)}]" if separator else "."
    wildcards = {"**": ".*", "*": f"{one}*", "?": one}
    parts, depth = ["(?s)"], 0
    for match in _TOKEN.finditer(pattern):
        token = match[0]
        if token in wildcards:
            parts.append(wildcards[token])
        elif token == "[":
            raise MalformedGlob
        elif token[0] == "[":
            parts.append(_character_class(*match.groups()))
        elif token == "{":
            parts.append("(?:")
            depth += 1
        elif token == "," and depth:
            parts.append("|")
        elif token == "}" and depth:
            parts.append(")")
            depth -= 1
        else:
            parts.append(_quoted(token.removeprefix("\\")))
    return "".join(parts) + ")" * depth  # The end of the pattern closes open braces.


def _character_class(negated: str, low: str | None, high: str | None, listed: str | None) -> str:
    if low and high:
        if high < low:
            raise MalformedGlob
        members = f"{_quoted(low)}-{_quoted(high)}"
    else:
        members = _quoted(re.sub(r"(?s)\\(.)", r"\1", listed or ""))
    return f"[{'^' if negated else ''}{members}]"


def _quoted(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)
