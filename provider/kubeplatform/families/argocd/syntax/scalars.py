"""Booleans and integers as Go's standard library parses them."""

import re

_BOOLEANS = {
    **dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True),
    **dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False),
}


def parse_bool(text: str) -> bool | None:
    return _BOOLEANS.get(text)


def parse_int(text: str) -> int | None:
    if not re.fullmatch(r"[+-]?[0-9]{1,30}", text):
        return None
    return int(text) if -(2**63) <= int(text) < 2**63 else None
