"""The minute sweep: moving wake-ups from their timers to the queues, no faster than each provider takes them."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import product

from lull.app import unreadable
from lull.app.run import WIND_UP_SECONDS, Run
from lull.app.schedule import after_deploy, quotas, sweep_helpers, wakeups
from lull.config.vocabulary import Channel
from lull.domain import pacing, wakeup
from lull.domain.pacing import Ledger
from lull.domain.wakeup import JOBS_LANE
from lull.platform import clock, limits
from lull.platform.telemetry import Metric
from lull.store.errors import Conflict
from lull.store.notes import Lease
from lull.store.timers import Timer

STRIDE = limits.AT_ONCE * sweep_helpers.SHARE  # wake-ups, after which it is another lane's turn
# SQS delays by whole seconds, so wake-ups surface as far into their second as they were sent. Sent at this point,
# they come just before their turns, and senders wait least.
PHASE = pacing.OPENS - pacing.LEEWAY / 2
WORTH_WAITING = 50  # wake-ups. For fewer, the senders' wait costs less than the sweep's, which has a whole core.
LONGEST_LEASE_SECONDS = 60


def sweep(run: Run) -> None:
    """One at a time: two would book the provider's time twice for the same timers, and half of it would go unused."""
    if lease := _wait_for_lease(run):
        try:
            _sweep(run, lease)
        finally:
            with suppress(Conflict):
                if (latest := run.store.leases.peek(None)) and latest.until == lease.until:
                    run.store.leases.swap(None, latest.but(until=None))
    run.metrics.add(Metric.RUNS, job="release")


def _wait_for_lease(run: Run) -> Lease | None:
    store, rates, report = run.store, (*run.policy.rates, *run.policy.rates_to_ask), partial(unreadable.report, run)
    while run.seconds_left > 2 * WIND_UP_SECONDS:
        store.reload([*store.leases.want(None), *store.policies_seen.want(None), *store.ledgers.want(*rates)])
        store.leases.mend(None, report)
        store.policies_seen.mend(None, report)
        for channel in rates:
            store.ledgers.mend(channel, report)
        lease, now = store.leases.peek(None) or Lease.first(), clock.now()
        if lease.until is None or lease.until <= now:
            with suppress(Conflict):
                until = now + timedelta(seconds=min(run.seconds_left, LONGEST_LEASE_SECONDS))
                return store.leases.swap(None, lease.but(until=until, fans_out=store.fans_out()))
        clock.sleep(1)
    return None


def _sweep(run: Run, lease: Lease) -> None:
    quotas.refresh(run)
    last, lanes = clock.now() + wakeup.HORIZON, defaultdict(list)
    for channel, priority in product(run.policy.providers, wakeup.PRIORITIES):
        fanned_out = priority.endswith(wakeup.FANNED_OUT)
        if lease.fans_out or not fanned_out:
            lanes[channel, fanned_out or bool(quotas.rate(run, channel))].append(wakeup.lane(channel, priority))
    groups = [*((its, channel if paced else None) for (channel, paced), its in lanes.items()), ([JOBS_LANE], None)]
    busy = {lane for its, _ in groups for lane in its}
    if run.store.is_upgraded():  # Otherwise a lane may have markers.
        busy = run.store.timers.busy(sorted(busy), last, shards=run.store.widest_shards())
    turns = deque(_drain(run, [lane for lane in its if lane in busy], paced, last) for its, paced in groups)
    turns.append(after_deploy.follow_policy(run, last))
    while turns and run.seconds_left > WIND_UP_SECONDS:
        turn = turns.popleft()
        if next(turn, False):
            turns.append(turn)
    after_deploy.migrate(run)


def _drain(run: Run, lanes: list[str], paced: Channel | None, last: datetime) -> Iterator[bool]:
    """Reads little more than there is room for, and removes what it moves, so a long backlog is read once."""
    store = run.store

    def room(most: int) -> int:
        if paced is None:
            return most
        ledger, rate = store.ledgers.get(paced) or Ledger(), wakeups.rate_of(run, paced)
        return min(ledger.room(rate, clock.now(), last), most)

    in_step = paced is None
    for lane in lanes:
        expected = room(STRIDE)
        due = store.timers.due(lane, last, expected, shards=store.widest_shards(), markers=not store.is_upgraded())
        while timers := _take(run, due, room(STRIDE)):
            crowd = [each for timer in timers for each in timer.wakeups]
            if not in_step and len(crowd) >= WORTH_WAITING:
                clock.sleep((PHASE - clock.now().timestamp()) % 1)
                in_step = True
            going = wakeups.book(run, paced, crowd, last) if paced else crowd
            sweep_helpers.enqueue(run.lull, going)
            used: list[Timer] = []
            count = 0
            while count < len(going):
                used.append(timers[len(used)])
                count += len(used[-1].wakeups)
            store.timers.replace(used, crowd[len(going) : count])  # The last may have had room for only some.
            yield True
            if len(going) < len(crowd):
                break


def _take(run: Run, due: Iterator[Timer], wakeups_wanted: int) -> list[Timer]:
    """In order of time."""
    taken: list[Timer] = []
    while wakeups_wanted > 0 and (timer := next(due, None)):
        if timer.wakeups:
            taken.append(timer)
            wakeups_wanted -= len(timer.wakeups)
        else:
            unreadable.set_aside(run, timer)
    return sorted(taken, key=lambda timer: timer.wakeups[0].at)
