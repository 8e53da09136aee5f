"""What a function has for the length of one invocation."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar

from lull.app import cases
from lull.app.context import Context
from lull.domain import hold_queue, wakeup
from lull.domain.gate import Case
from lull.domain.message import Message, Ref
from lull.platform import clock
from lull.platform.batches import chunks
from lull.platform.telemetry import Metric, log_error
from lull.store.repositories import Wanted

# A stop must hold within 5 s, so the gate never trusts an older read than this.
FRESH = timedelta(seconds=2)
# Kept back from each invocation, to store its wake-ups and report.
WIND_UP_SECONDS = 5
JUDGED_TOGETHER = 50  # so that what the gate needs for them fits one call

Tag = TypeVar("Tag", bound=Hashable)


class OutOfTime(Exception):
    """The work was not started, and is left for another invocation."""


class Run:
    def __init__(self, lull: Context, remaining_ms: Callable[[], float] = lambda: math.inf) -> None:
        self.lull, self.policy, self.metrics = lull, lull.policy, lull.metrics
        self.store = lull.store()
        self.wakeups: list[wakeup.Wakeup] = []  # owed, until `waking.flush`
        self.timed: set[tuple[Ref, int]] = set()  # wake-ups known to be in a timer, with their second
        self.decided_on: dict[Ref, object] = {}  # the profile's timing fields, as each message's gate saw them
        self.followed_up: set[Ref] = set()
        self._remaining_ms = remaining_ms

    @property
    def seconds_left(self) -> float:
        return self._remaining_ms() / 1000

    def wake(self, message: Message, at: datetime) -> None:
        due = wakeup.for_message(self.policy, message, at)
        # A repeat of a near one is kept: the sweep may have taken its timer, and a sender used it up.
        if (message.ref, due.second) not in self.timed or at <= clock.now() + wakeup.HORIZON:
            self.wakeups.append(due)

    def save(self, message: Message) -> Message:
        """Stores the record if no one else has changed it since it was read; else raises `Conflict`."""
        before, holds, now = self.store.messages.peek(message.ref), self.store.holds, clock.now()
        if before and hold_queue.disturbs_the_count(self.policy, before, message, now):
            holds.change(message.ref.owner, hold_queue.HoldQueue(), lambda q: q.expecting(message, now) if q.rev else q)
        stored = self.store.messages.swap(message.ref, message)
        if not message.rev or (before and before.resends.times < message.resends.times):
            self.metrics.count(Metric.ACCEPTED, message.class_, message.channel)
        return stored

    def read_cases(self, messages: Iterable[Message], also: Iterable[Wanted] = ()) -> None:
        """Reads what the gate needs for them all: in one call, unless one asks if an inbox entry has been read."""
        store, messages = self.store, list(messages)
        store.load([*also, *(it for each in messages for it in cases.bearing_on(store, self.policy, each))], FRESH)
        store.load((it for each in messages for it in cases.bearing_further(store, each)), FRESH)

    def case(self, message: Message) -> Case:
        self.read_cases([message])
        return self.case_as_read(message)

    def case_as_read(self, message: Message) -> Case:
        """From what has been read or glimpsed, however long ago."""
        return cases.assemble(self.store, self.policy, self.lull.reach, message)

    def cases(self, messages: Sequence[Message]) -> Iterator[Case]:
        """Of any number, read a few at a time so that no read has grown old when it is used."""
        for some in chunks(messages, JUDGED_TOGETHER):
            self.read_cases(some)
            yield from map(self.case, some)

    def in_turn(self, tasks: Iterable[tuple[str, Tag, Callable[[], object]]]) -> dict[Tag, Exception]:
        """Runs (owner, tag, task): one owner's in order, and owners side by side. Returns what failed, by tag."""
        queues: dict[str, list[tuple[Tag, Callable[[], object]]]] = defaultdict(list)
        for owner, tag, task in tasks:
            queues[owner].append((tag, task))
        failures: dict[Tag, Exception] = {}

        def work_through(queue: list[tuple[Tag, Callable[[], object]]]) -> None:
            for tag, task in queue:
                try:
                    if self.seconds_left < WIND_UP_SECONDS:
                        raise OutOfTime
                    task()
                except Exception as error:
                    failures[tag] = error

        self.lull.map(work_through, list(queues.values()))
        return failures

    def report(self, error: Exception) -> None:
        if not isinstance(error, OutOfTime):
            log_error(error)
            self.metrics.add(Metric.WORK_ERRORS)


def raise_first(failures: dict[Any, Exception]) -> None:
    for error in failures.values():
        raise error
