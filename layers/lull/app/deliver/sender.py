"""The one delivery step, for every channel. A message goes down this file, and on through:

`composer` renders it, `carrier` turns it into the provider's request, `attempt` claims its record and settles it, and
`calls` makes the request in between.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from functools import partial

from lull.app import finish
from lull.app.batch import Received, Unfinished
from lull.app.deliver import attempt, batch_reads, batches, composer, dead_letter, digests, final_check, frequency_cap
from lull.app.deliver.carrier import Carrier
from lull.app.run import FRESH, Run
from lull.app.schedule import scheduler
from lull.channels.base import Unsendable
from lull.channels.content import Attachment
from lull.config.vocabulary import Channel
from lull.domain import gate, wakeup
from lull.domain.message import Digest, Message, Ref
from lull.domain.pacing import Turn
from lull.domain.status import ENDED, InDigest, Reason, Sending, State
from lull.platform import clock
from lull.platform.telemetry import Metric
from lull.render.rendered import RenderError
from lull.store.errors import until_no_conflict


def deliver(carrier: Carrier, run: Run, records: Sequence[Received]) -> Unfinished:
    unfinished: dict[Received, datetime | Exception] = {}
    refs: dict[Received, Ref] = {}
    turns: dict[Ref, Turn | None] = {}
    for record in records:
        try:
            ref, turn = wakeup.for_the_sender(record.body)
            refs[record], turns[ref] = ref, turn
        except (ValueError, KeyError, TypeError, AttributeError):
            from lull.app.admin import probes

            if not probes.answer(run.lull, carrier.channel, record.body):
                run.lull.queues.keep("delivery_dead_letters", record.body, "not a wake-up")
    order = batch_reads.read(run, turns)

    def work(record: Received, ref: Ref) -> None:
        if (turn := turns[ref]) and (early := turn.wait(clock.now())):
            clock.sleep(early)
        again_at = until_no_conflict(partial(_advance, carrier, run, ref))
        message = run.store.messages.peek(ref)
        if again_at is None or message is None:
            return
        # A retry is a redelivery. A long hold is not: it must be able to move.
        soon = again_at <= clock.now() + wakeup.HORIZON or (message.state is State.QUEUED and message.is_retry)
        if soon and not record.worn:
            unfinished[record] = turn.room_from(again_at) if turn and message.was_throttled else again_at
        else:
            run.wake(message, again_at)

    oldest_first = sorted(refs.items(), key=lambda entry: order.get(entry[1], 0))
    failures = run.in_turn((ref.owner, record, partial(work, record, ref)) for record, ref in oldest_first)
    unplaced = scheduler.wind_up(run, [ref for record, ref in refs.items() if record not in failures])
    return unfinished | failures | {record: unplaced[ref] for record, ref in refs.items() if ref in unplaced}


def _advance(carrier: Carrier, run: Run, ref: Ref) -> datetime | None:
    """Takes the message as far as it can go now. Returns when to look again, or None if it has ended."""
    while message := run.store.messages.get(ref):
        now = clock.now()
        match message.status:
            case Sending(lease_until) if now < lease_until:
                return lease_until
            case Sending():
                attempt.give_up_on(run, message)
            case InDigest():
                if again_at := digests.follow_leader(run, message):
                    return again_at
            case _ if message.state in ENDED:
                if ref not in run.followed_up:
                    finish.follow_up(run, message)
                return dead_letter.post(run, run.store.messages.get(ref) or message)
            case _:
                if again_at := _go_through_the_gate(carrier, run, message, now):
                    return again_at
    return None


def _go_through_the_gate(carrier: Carrier, run: Run, message: Message, now: datetime) -> datetime | None:
    """Returns when to look again, or None once the record has changed."""
    case = run.case(message)
    decision = gate.decide(case, now)
    if isinstance(decision, gate.Send) and not run.policy.has_template(message):
        decision = gate.keep_looking(message.accepted_at, now, gate.DEPLOY_GRACE) or decision
    if not isinstance(decision, gate.Send):
        return scheduler.apply(run, case, decision)
    if not final_check.has_time(run):
        return now
    if message.attach and message.channel is Channel.EMAIL:
        from lull.app.deliver import attachments

        attachments.send_with(run, case, partial(_send, carrier, run, case, [case], decision, now))
        return None
    try:
        with nullcontext([case]) if decision.audit else digests.gathered(run, case) as group:
            _send(carrier, run, case, group, decision, now)
    except batches.Busy as busy:
        return busy.again_at
    return None


def _send(
    carrier: Carrier,
    run: Run,
    case: gate.Case,
    group: list[gate.Case],
    decision: gate.Send,
    decided_at: datetime,
    files: tuple[Attachment, ...] = (),
) -> None:
    try:
        parcels, (leader, *members) = composer.compose(carrier, run, case, group, files)
    except RenderError as error:
        finish.give_up(run, scheduler.stamped(case), Reason.RENDER_ERROR, str(error))
        return
    except Unsendable as error:
        finish.give_up(run, scheduler.stamped(case), error.reason, error.cause)
        return

    shown = [member for member in members if member.message.stem in leader.message.digest.members]
    if not frequency_cap.take_place(run, leader.message):
        for refused in (leader, *shown):
            finish.give_up(run, refused.message.but(digest=Digest()), Reason.FREQUENCY_CAP)
        return
    if not digests.join(run, leader.message, [member.message for member in members]):
        return
    if decision.audit and not leader.message.tries.woke_by:
        if run.lull.audit.add_once(leader.message, decision.audit, decision.why, clock.now()):
            run.metrics.add(Metric.OVERRIDES, class_=leader.message.class_)
        leader = leader.of(leader.message.trying(woke_by=decision.audit))
    # Otherwise the caller's loop reads and decides again. Files or a digest would be as slow the next time, so they
    # rely on the gate that runs before each call.
    if files or members or clock.now() - decided_at <= FRESH:
        attempt.make(carrier, run, leader, parcels, shown)
