"""Python's garbage collector, in the two processes that Pulumi starts for one run."""

import atexit
import gc
import sys

_STARTED_BY_PULUMI = ("pulumi-language-python-exec", "pulumi.dynamic")
_ALLOCATIONS = 100_000


def collect_less_often() -> None:
    """Nearly all that a run allocates lives to its end, yet searching it took a third of a large preview.

    Any other process, such as one that runs inline programs through the Automation API, is left alone.
    """
    if any(word.endswith(_STARTED_BY_PULUMI) for word in sys.orig_argv):
        youngest, *older = gc.get_threshold()
        # Zero means that the program has turned collection off.
        gc.set_threshold(youngest and max(youngest, _ALLOCATIONS), *older)
        # This spares one search of everything. The interpreter's last ones still run every finalizer.
        atexit.register(gc.disable)
