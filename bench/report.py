"""The results, as rows of a Markdown table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median

from bench.scenarios import Pair

_COLUMNS = [
    "Work",
    "Ours",
    "Against",
    "Ratio",
    "Target",
    "Requests per object",
    "State per object",
    "Peak memory",
]


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells + [''] * (len(_COLUMNS) - len(cells)))} |"


HEADER = f"{_line(_COLUMNS)}\n{'|---' * len(_COLUMNS)}|"


def unmeasured(name: str, reason: str) -> str:
    return _line([name, f"unmeasured: {reason}"])


def rows(pairs: Iterable[Pair]) -> Iterator[str]:
    repeats: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        repeats[pair.work].append(pair)
    return map(_row, repeats.values())


def _verdict(pair: Pair, ratio: float, megabytes: float) -> str:
    if pair.at_most is None:
        return "none"
    target, met = f"{pair.at_most:g}x", ratio <= pair.at_most
    if pair.megabytes_at_most:
        target, met = f"{target}, {pair.megabytes_at_most} MB", met and megabytes < pair.megabytes_at_most
    return f"{target}: {'met' if met else 'MISSED'}"


def _row(repeats: list[Pair]) -> str:
    first = repeats[0]
    ours = median(pair.ours.seconds for pair in repeats)
    theirs = median(pair.theirs.seconds for pair in repeats)
    requests = median(pair.ours.requests for pair in repeats)
    megabytes = max(pair.ours.peak_bytes for pair in repeats) / 1e6
    state = f"{first.ours.state_bytes / first.ours.objects:,.0f} B"
    if first.baseline.endswith("floor"):
        state += f" (floor {first.theirs.state_bytes / first.theirs.objects:,.0f})"
    return _line(
        [
            first.work,
            f"{ours:.1f} s",
            f"{first.baseline}, {theirs:.1f} s",
            f"{ours / theirs:.2f}x",
            _verdict(first, ours / theirs, megabytes),
            f"{requests / first.ours.objects:.2f} ({requests:,.0f} in all)",
            state,
            f"{megabytes:.0f} MB",
        ]
    )
