"""A sender's reads for a whole batch, made before it starts on any message."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime

from lull.app.run import Run
from lull.domain import gate, lifecycle
from lull.domain.message import Message, Ref
from lull.domain.pacing import Turn
from lull.domain.status import ENDED
from lull.platform import clock
from lull.store.repositories import Wanted


def read(run: Run, turns: Mapping[Ref, Turn | None]) -> dict[Ref, int]:
    """Reads all that the batch needs, and ranks it by age.

    A glimpse of a record is enough if the next write is its claim, which fails if it has changed. What the gate goes
    by is always read properly.
    """
    store, now = run.store, clock.now()
    store.glimpse(store.messages.want(*turns))
    _read_cases(run, glimpsed := _open(run, turns))
    doubtful = set(turns)
    for message in glimpsed:
        with suppress(Exception):  # It is raised again when this message's turn comes, and costs only that message.
            at = max(now, turn.moment) if (turn := turns[message.ref]) else now
            if isinstance(message.status, lifecycle.WAITING) and _is_claimed_next(run, message, at):
                store.messages.trust(message.ref)
                doubtful.remove(message.ref)
    store.messages.load(sorted(doubtful))
    _read_cases(run, _open(run, sorted(doubtful)))
    return {message.ref: rank for rank, message in enumerate(sorted(_open(run, turns), key=lambda m: m.age_order))}


def _open(run: Run, refs: Iterable[Ref]) -> list[Message]:
    return [message for message in run.store.messages.known(refs) if message.state not in ENDED]


def _is_claimed_next(run: Run, message: Message, at: datetime) -> bool:
    """A place under a cap, a digest's members and an audit entry are all written before the claim."""
    options = run.policy.options(message.class_)
    return not (options.cap or options.digest) and gate.decide(run.case_as_read(message), at) == gate.Send()


def _read_cases(run: Run, messages: list[Message]) -> None:
    store = run.store
    extras: list[Wanted] = []
    for message in messages:
        options = run.policy.options(message.class_)
        if options.cap or options.digest:
            extras += store.holds.want(message.ref.owner)
        if options.cap:
            extras += store.caps.want(*store.caps.over(message))
    run.read_cases(messages, also=extras)
