"""The gate once more, just before each provider call.

A claim, or the calls for other devices, may take any time. An opt-out, an erasure, a stop or a token's change of owner
must still hold within 5 s. Nothing is read unless what is known has grown old.
"""

from collections.abc import Sequence

from lull.app.run import FRESH, WIND_UP_SECONDS, Run
from lull.domain import gate
from lull.domain.message import Message
from lull.domain.outcome import Target
from lull.platform import clock, limits


def has_time(run: Run) -> bool:
    """To hear from the provider and to store what it said."""
    return run.seconds_left >= limits.LONGEST_CALL_SECONDS + WIND_UP_SECONDS


def allows(run: Run, messages: Sequence[Message], target: Target) -> bool:
    """Whether a call that carries these messages, a digest's leader first, may start now. Never raises."""
    while has_time(run):
        began = clock.now()
        try:
            run.read_cases(messages)
            cases = list(map(run.case_as_read, messages))
            wanted = all(map(_passes, cases)) and any(t.address == target.address for t in cases[0].targets)
        except Exception as error:  # The attempt must still be settled: other devices may have the message.
            run.report(error)
            return False
        # What was not read again was at most FRESH old when this began, so nothing is older than twice that.
        if not wanted or clock.now() - began <= FRESH:
            return wanted and has_time(run)
    return False


def _passes(case: gate.Case) -> bool:
    decision = gate.decide(case, clock.now())
    return isinstance(decision, gate.Send) and not (decision.audit and not case.message.tries.woke_by)
