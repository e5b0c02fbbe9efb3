"""Stand-ins for the operators: they write the status that the real ones would, and do nothing else.

Each module lists its `STAND_INS`. Annotations on an object ask its stand-in to misbehave.
"""

from kubeplatform.sandbox.controllers.stand_in import DELAY, FAIL, STALE, StandIn, Visit, timestamp

__all__ = ["DELAY", "FAIL", "STALE", "StandIn", "Visit", "timestamp"]
