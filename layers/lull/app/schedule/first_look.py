"""Judging an ordinary new message from reads that cost half and may lag, since its sender judges it again.

That is enough to pass it on to the sender, or to hold it where there is plenty of room. Any other answer, such as a
drop or an eviction, needs the scheduler's own reads.
"""

from collections.abc import Sequence
from contextlib import suppress

from lull.app import cases
from lull.app.run import Run
from lull.domain import gate
from lull.domain.hold_queue import HoldQueue
from lull.domain.message import Draft, Message, Ref
from lull.domain.policy import Policy
from lull.platform import clock
from lull.store.errors import Unreadable

Verdict = tuple[gate.Case, gate.Decision]


def suits(policy: Policy, draft: Draft) -> bool:
    depends_on_others = draft.supersede or draft.sequence or draft.asks_if_seen or draft.reminder or draft.redriven
    return not (draft.rev or depends_on_others or draft.send_at or policy.may_bundle(draft.class_, draft.channel))


class FirstLook:
    def __init__(self, run: Run, messages: Sequence[Message]) -> None:
        self._run, store, policy = run, run.store, run.policy
        plain = [message for message in messages if suits(policy, message)]
        store.glimpse(it for message in plain for it in cases.facts_of(store, policy, message))

        verdicts = {message.ref: self._judge(message) for message in plain}
        held = {ref for ref, verdict in verdicts.items() if verdict and isinstance(verdict[1], gate.Defer)}
        store.glimpse(store.holds.want(*(ref.owner for ref in held)))
        # A grant lifts a hold, and a stopped crowd must take no turns. Any other stop is the sender's to find.
        watched = [it for it in plain if it.ref in held or it.bulk or policy.is_marketing(it.class_)]
        store.controls.load_recent(n for it in watched for n in store.controls.over(it.class_, it.key, it.tenant))
        verdicts |= {it.ref: self._judge(it) for it in watched if self._is_controlled(it)}
        self._held = held
        self._verdicts = {ref: verdict for ref, verdict in verdicts.items() if verdict and self._is_enough(verdict)}

    def covers(self, ref: Ref) -> bool:
        return ref in self._verdicts

    def take(self, message: Message) -> Verdict | None:
        """Only once for each message: after a `Conflict`, all must be read properly."""
        verdict = self._verdicts.pop(message.ref, None)
        if verdict is None or not self._is_enough(verdict):  # An earlier message of the batch may have taken the room.
            return None
        if isinstance(verdict[1], gate.Defer):
            self._run.store.holds.trust(message.ref.owner)
        return verdict

    def _is_enough(self, verdict: Verdict) -> bool:
        store, message, decision = self._run.store, verdict[0].message, verdict[1]
        with suppress(Unreadable):
            if store.messages.peek(ref := message.ref):
                return False
            if isinstance(decision, gate.Defer) and ref in self._held:
                return (store.holds.peek(ref.owner) or HoldQueue()).plainly_has_room(self._run.policy, message)
            return isinstance(decision, gate.Send)
        return False

    def _is_controlled(self, message: Message) -> bool:
        controls = self._run.store.controls
        with suppress(Unreadable):
            return any(map(controls.peek, controls.over(message.class_, message.key, message.tenant)))
        return True

    def _judge(self, message: Message) -> Verdict | None:
        with suppress(Exception):  # It is raised again when this message's turn comes, and costs only that message.
            case = self._run.case_as_read(message)
            return case, gate.decide(case, clock.now())
        return None
