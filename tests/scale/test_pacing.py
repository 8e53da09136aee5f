"""A backlog against a provider's quota, on the virtual clock."""

from datetime import timedelta
from functools import partial

import pytest

from lull_tools.local.behaviour import Behaviour
from tests.benchmarks import backlogs, workload
from tests.benchmarks.quotas import FixedWindow, TokenBucket
from tests.benchmarks.timed_world import TimedWorld


@pytest.mark.parametrize(
    ("backlog", "count", "quota", "rate"),
    [
        (backlogs.release, 2000, FixedWindow, 200),
        (backlogs.release, 600, TokenBucket, 14),
        (backlogs.release, 300, TokenBucket, 3),
        (backlogs.release, 300, FixedWindow, 3),
        (backlogs.release, 100, partial(TokenBucket, spare=2), 0.5),
        (backlogs.campaign, 400, partial(TokenBucket, spare=1), 2),
        (backlogs.reminders, 400, partial(TokenBucket, spare=1), 2),
    ],
    ids=[
        "2,000 due at 07:00",
        "a token bucket",
        "a small bucket",
        "a small window",
        "under one a second",
        "a campaign by day",
        "an hour's reminders",
    ],
)
def test_a_backlog_goes_once_each_at_the_providers_rate(backlog, count, quota, rate):
    outcome = backlog(count, quota, rate)
    assert (outcome.sent_once, outcome.failed) == (count, 0)
    assert outcome.first_seconds < 5
    assert outcome.quota_used >= 0.95
    assert outcome.throttled < 0.02
    assert outcome.marketing_lead < 1
    assert outcome.urgent_seconds < 2


def test_a_backlog_stops_at_night_and_ends_in_the_morning():
    evening, night, morning = backlogs.sends_after_closing(200, FixedWindow, rate=1)
    assert (night, evening + morning) == (0, 200)
    assert evening > 90


def test_a_sweep_waits_for_the_one_that_is_running(tmp_path):
    class NoSweeps(Behaviour):
        def schedule_delays(self, function, scheduled):
            return []

    profile = workload.profile(tmp_path, {"email": 5})
    with TimedWorld(profile, workload.NIGHT, quota=TokenBucket(5), behaviour=NoSweeps()) as world:
        workload.confirm(world, workload.enrol(world, 50))
        world.advance_to(workload.OPENS - timedelta(minutes=1))
        second = [lambda: world.invoke("release", {})]
        enqueued = []

        @world.intercept
        def cut_in_before_the_first_deletes_its_markers(call, proceed):
            if call.operation == "SendMessageBatch":
                enqueued.extend(entry["MessageBody"] for entry in call.params["Entries"])
            if call.operation == "BatchWriteItem" and second:
                second.pop()()
            return proceed(call)

        world.invoke("release", {})
        assert not second
        assert len(enqueued) == len(set(enqueued)) == 50


@pytest.mark.parametrize(("count", "waits"), [(5, False), (60, True)])
def test_the_sweep_waits_for_its_place_in_the_second_only_for_a_crowd(make_world, tmp_path, count, waits):
    world, waited = make_world(workload.profile(tmp_path), workload.NIGHT), []
    workload.confirm(world, workload.enrol(world, count))
    world.advance("1h")

    @world.intercept
    def note(call, proceed):
        if (call.function, call.operation) == ("release", "SendMessageBatch"):
            waited.append(call.invocation.elapsed > 0)
        return proceed(call)

    world.advance("8h")
    assert (len(world.sends), any(waited)) == (count, waits)
