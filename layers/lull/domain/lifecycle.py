"""Every way in which a message's status can change: pure functions, each with what it starts from and leads to."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

from lull.config.channels import TRAITS
from lull.config.vocabulary import Channel
from lull.domain import retries
from lull.domain.message import Bundle, Draft, Message, Resends, Tries
from lull.domain.outcome import RETRIED, Outcome, Result
from lull.domain.policy import Policy
from lull.domain.receipt import ARRIVED, WORTH_ANOTHER_TRY, Report, reason_for
from lull.domain.status import (
    FAILURES,
    Batched,
    Delivered,
    Dropped,
    Ended,
    Failed,
    Held,
    InDigest,
    Ready,
    Reason,
    Retrying,
    Scheduled,
    Sending,
    Sent,
    State,
    Unresolved,
)

P = ParamSpec("P")
Change = Callable[Concatenate[Message, P], Message]

# Unsent, and not carried by another's digest: the gate decides what becomes of these.
WAITING: tuple[type, ...] = (Ready, Unresolved, Scheduled, Batched, Retrying, Held)
FINISHED: tuple[type, ...] = (Sent, Delivered, Failed, Dropped)

MOST_PASSED = 6
CALLS_FOR_FALLBACK = frozenset({Reason.NO_ADDRESS, Reason.REJECTED, Reason.RETRIES_EXHAUSTED, Reason.ACCOUNT_FAULT})
_PINNED = tuple(Draft.model_fields)


class Transition(NamedTuple):
    sources: tuple[type, ...]
    targets: tuple[type, ...]


class IllegalTransition(Exception):
    pass


TRANSITIONS: dict[str, Transition] = {}


def _transition(sources: tuple[type, ...], to: tuple[type, ...]) -> Callable[[Change[P]], Change[P]]:
    def declare(change: Change[P]) -> Change[P]:
        TRANSITIONS[change.__name__] = Transition(sources, to)

        @wraps(change)
        def checked(message: Message, /, *args: P.args, **kwargs: P.kwargs) -> Message:
            if not isinstance(message.status, sources):
                raise IllegalTransition(f"{change.__name__} from {type(message.status).__name__}")
            after = change(message, *args, **kwargs)
            if after.status != message.status and not isinstance(after.status, to):
                raise IllegalTransition(f"{change.__name__} to {type(after.status).__name__}")
            return after

        return checked

    return declare


# Given outright, since pydantic would make a deep copy of each default.
_AT_FIRST = {name: field.default for name, field in Message.model_fields.items() if name not in _PINNED} | {"rev": ""}


def accept(draft: Draft, **changes: Any) -> Message:
    """A new message, `Ready` and not yet stored. Given a message, it takes only what was pinned."""
    pinned = vars(draft)
    fields: dict[str, Any] = {name: pinned[name] for name in _PINNED} | _AT_FIRST | changes
    return Message.of_all(fields)


# ---- The gate's answers


@_transition(WAITING, to=(Unresolved, Scheduled, Retrying))
def wait(message: Message, until: datetime | None) -> Message:
    """With no time, for something that may be on its way."""
    if until is None:
        return message.but(status=Unresolved())
    return message.but(status=Retrying(until) if message.is_retry else Scheduled(until))


@_transition(WAITING, to=(Batched,))
def batch(message: Message, bundle: Bundle, until: datetime) -> Message:
    """`until` is later than the bundle is due where that is in quiet hours."""
    return message.but(status=Batched(until), bundle=bundle)


@_transition(WAITING, to=(Held,))
def hold(message: Message, until: datetime, rule: str) -> Message:
    return message.but(status=Held(until, rule), last_hold=Held(until, rule))


@_transition((*WAITING, InDigest), to=(Dropped, Failed, Sent))
def give_up(message: Message, reason: Reason, now: datetime, cause: str | None = None) -> Message:
    if reason is Reason.NO_ADDRESS and message.tries.uncertain and message.tries.done and not message.resends.times:
        return _give_up(message, Reason.OUTCOME_UNKNOWN, now)  # It had a device, whose call went unanswered.
    return _give_up(message.but(cause=cause), reason, now)


# ---- Sending


@_transition(WAITING, to=(Sending,))
def claim(message: Message, now: datetime, lease_until: datetime, trace: str | None) -> Message:
    """It counts the attempt, in case its worker dies."""
    claimed = message.trying(attempts=message.tries.attempts + 1, attempted_at=now, trace=trace)
    return claimed.but(status=Sending(lease_until))


@_transition((Sending,), to=(Ready, Retrying, Sent, Delivered, Failed, Dropped))
def after_attempt(
    claimed: Message,
    policy: Policy,
    outcomes: Mapping[str, Outcome],
    now: datetime,
    *,
    chance: float,
    passed: Sequence[Outcome] = (),
    untried: bool = False,
) -> Message:
    """`outcomes` is by the digest of each target called; `untried` says that some target was not called.

    `passed` is what each provider said that did not take it, where there was a choice.
    """
    inbox, machine = TRAITS[claimed.channel].is_inbox, TRAITS[claimed.channel].is_machine
    results, tries = {outcome.result for outcome in outcomes.values()}, claimed.tries
    repeatable = inbox or machine or policy.options(claimed.class_).resend_if_unknown
    retried = RETRIED | {Result.UNKNOWN} if repeatable else RETRIED
    tries = tries._replace(
        attempts=tries.attempts - (results <= retries.NO_ATTEMPT),
        sent_at=tries.sent_at or (now if Result.ACCEPTED in results else None),
        uncertain=tries.uncertain or Result.UNKNOWN in results,
        provider_ids=(*tries.provider_ids, *(o.provider_id for o in outcomes.values() if o.provider_id)),
        provider=_carrier_of(outcomes.values(), tries),
        erred=next((o.provider for o in outcomes.values() if o.result in (Result.ERROR, Result.UNKNOWN)), None),
        passed=(*tries.passed, *(f"{o.provider}: {o.cause or o.result}" for o in passed))[-MOST_PASSED:],
        done=(*tries.done, *(to for to, o in outcomes.items() if o.result not in retried | retries.NO_ATTEMPT)),
    )
    message = claimed.but(tries=tries, cause=next((o.cause for o in outcomes.values() if o.cause), None))

    if results & retried:
        if delay := retries.after_error(policy.profile.retries, tries.attempts, chance):
            return message.but(status=Retrying(now + delay))
    elif Result.THROTTLED in results:
        asked = max((outcome.retry_after for outcome in outcomes.values() if outcome.retry_after), default=timedelta(0))
        return _throttled(message, now, chance, asked)
    elif Result.ACCOUNT_FAULT in results:
        return _refused(message, now, chance)
    elif untried:
        return message.but(status=Ready())

    if tries.sent_at:
        return _end(message, Delivered(now) if inbox else Sent(now))
    # Another device's call may have gone unanswered. But a resent message may be uncertain from its earlier life.
    if Result.UNKNOWN in results or (tries.uncertain and not repeatable and not message.resends.times):
        return _give_up(message, Reason.OUTCOME_UNKNOWN, now)
    if results & RETRIED:
        return _give_up(message, Reason.RETRIES_EXHAUSTED, now)
    no_device_left = TRAITS[claimed.channel].has_devices and Result.PERMANENT not in results
    return _give_up(message, Reason.NO_ADDRESS if no_device_left else Reason.REJECTED, now)


@_transition((Failed,), to=(Failed,))
def post_dead_letter(message: Message, lease_until: datetime | None) -> Message:
    """First with a lease, to claim the job, and then without one, to say that it is done."""
    failed = message.status
    assert isinstance(failed, Failed)
    return message.but(status=Failed(failed.at, failed.reason, lease_until, dead_lettered=lease_until is None))


# ---- Digests


@_transition((*WAITING, InDigest), to=(InDigest,))
def join_digest(member: Message, leader: str, next_attempt_at: datetime | None = None) -> Message:
    """One that was claimed as a leader, but never tried, no longer speaks for its own members."""
    joined = member.digest._replace(leader=leader, members=(), counted=())
    return member.but(status=InDigest(next_attempt_at), digest=joined)


@_transition((InDigest,), to=(Ready,))
def leave_digest(member: Message) -> Message:
    return member.but(status=Ready(), digest=member.digest._replace(leader=None))


@_transition((InDigest, *FINISHED), to=(Sent, Delivered, Failed))
def share_fate(member: Message, leader: Message, now: datetime) -> Message:
    """Ends a member as its leader ended, which `carried` must allow. A receipt may change that again."""
    doubtful = member.stem in leader.digest.doubtful  # The later attempts went without it.
    fate: Ended
    match leader.status:
        case Sent() | Delivered() if not doubtful:
            fate = type(leader.status)(now)
        case Failed(reason=reason) if not doubtful:
            fate = Failed(now, reason)
        case _:  # Why the leader was dropped says nothing of the member, which the provider may have.
            fate = Failed(now, Reason.OUTCOME_UNKNOWN)
    if (member.state, member.reason) == (fate.state, getattr(fate, "reason", None)):
        return member
    shared = member.trying(
        attempts=leader.tries.attempts,
        attempted_at=leader.tries.attempted_at,
        provider=leader.tries.provider,
        sent_at=None if doubtful else leader.tries.sent_at,
        uncertain=leader.tries.uncertain or (member.tries.uncertain and member.resends.times > 0),
    )
    local, digest = member.local._replace(locale=leader.local.locale), member.digest
    return _end(
        shared.but(cause=leader.cause, local=local, digest=digest._replace(template=leader.digest.template)), fate
    )


def carried(member: Message, leader: Message) -> bool:
    """Of an ended leader: whether the provider was asked to take a digest with this member in it."""
    joined = member.digest.leader == leader.stem and leader.digest.includes(member)
    return joined and (leader.state is not State.DROPPED or leader.tries.uncertain)


@_transition((Sent,), to=(InDigest,))
def reopen_member(member: Message) -> Message:
    """A receipt says that its digest never left."""
    return member.trying(attempts=0, sent_at=None).but(status=InDigest())


# ---- Afterwards


@_transition((*WAITING, InDigest, Sending, *FINISHED), to=(Delivered, Failed, Retrying))
def after_receipts(message: Message, now: datetime, chance: float = 0) -> Message:
    """What its receipts add up to. A copy is one accepted call: there are several for several devices, or a resend."""
    reports = [message.tries.receipts.get(copy) for copy in message.tries.provider_ids]
    at = message.ended_at or now
    if not ARRIVED.isdisjoint(reports):
        return _end(message.but(cause=None), Delivered(at))
    if not reports or None in reports:
        return message
    if not WORTH_ANOTHER_TRY.isdisjoint(reports):
        return _never_left(message, Report.ACCOUNT_FAULT in reports, now, chance)
    reason = reason_for(str(reports[-1]))
    # What was rejected never left the provider, so a fallback may follow.
    return _end(message.trying(sent_at=None) if reason is Reason.REJECTED else message, Failed(at, reason))


@_transition(FINISHED, to=(Ready,))
def resend(message: Message) -> Message:
    """An operator's. It remembers that it may have arrived, whatever becomes of this life."""
    resends = Resends(message.resends.times + 1, message.resends.sent_before or message.tries.sent_at)
    return accept(
        message, rev=message.rev, redriven=True, resends=resends, tries=Tries(uncertain=message.may_have_arrived)
    )


@_transition((Dropped,), to=(Ready,))
def revive(cancelled: Message, newer: Draft) -> Message:
    """A newer booking brings back a reminder that was cancelled unsent."""
    return accept(newer, rev=cancelled.rev)


def certainly_unreached(message: Message | None) -> bool:
    return bool(message and message.reason in CALLS_FOR_FALLBACK and not message.may_have_arrived)


def fall_back(primary: Message, channel: Channel) -> Message:
    """A new message in the place of one that can't arrive."""
    return accept(primary, channel=channel, address=primary.fallbacks[channel], fallbacks={})


def _carrier_of(outcomes: Collection[Outcome], tries: Tries) -> str | None:
    taken = (outcome.provider for outcome in outcomes if outcome.result is Result.ACCEPTED)
    earlier = (tries.provider,) if tries.provider_ids else ()  # for another device
    return next(filter(None, (*taken, *earlier, *(outcome.provider for outcome in outcomes), tries.provider)), None)


def _end(message: Message, status: Ended) -> Message:
    return message.trying(done=()).but(status=status)


def _give_up(message: Message, reason: Reason, now: datetime) -> Message:
    """A push that reached one device was sent, whatever became of it on the others."""
    if message.tries.sent_at:
        return _end(message, Sent(now))
    return _end(message, Failed(now, reason) if reason in FAILURES else Dropped(now, reason))


def _throttled(message: Message, now: datetime, chance: float, asked: timedelta = timedelta(0)) -> Message:
    throttles = message.tries.throttles + 1
    if TRAITS[message.channel].fails_by_address and throttles > retries.MOST_THROTTLES:
        return _give_up(message, Reason.RETRIES_EXHAUSTED, now)
    pause = min(
        max(retries.back_pressure(throttles, chance), asked), retries.LONGEST_BACK_PRESSURE - timedelta(seconds=1)
    )
    return message.trying(throttles=throttles).but(status=Retrying(now + pause))


def _refused(message: Message, now: datetime, chance: float) -> Message:
    message = message.trying(refused_since=(since := message.tries.refused_since or now))
    if message.fallbacks or (until := retries.after_refusal(since, now, chance)) is None:
        return _give_up(message, Reason.ACCOUNT_FAULT, now)
    return message.trying(throttles=message.tries.throttles + 1).but(status=Retrying(until))


def _never_left(message: Message, account_fault: bool, now: datetime, chance: float) -> Message:
    """As if the provider had said so in its reply: no attempt was made."""
    tries, push, resent = message.tries, message.channel is Channel.PUSH, message.resends.times > 0
    unsent = message.trying(
        attempts=max(tries.attempts - 1, 0),
        sent_at=None,
        done=(),
        uncertain=tries.uncertain and (push or tries.attempts > 1 or resent),  # A text's only attempt is accounted for.
        provider_ids=(),
        receipts={copy: tries.receipts[copy] for copy in tries.provider_ids},  # The fault may last days.
    )
    # Another try would go to every device, and one whose call went unanswered may have it.
    if (push and tries.uncertain and not resent) or message.content is None or message.state is State.DROPPED:
        return _give_up(unsent, Reason.ACCOUNT_FAULT if account_fault else Reason.UNDELIVERABLE, now)
    return (_refused if account_fault else _throttled)(unsent, now, chance)
