"""A `World` in which requests take virtual time, worker threads overlap, and the provider has a quota."""

import heapq
from unittest.mock import patch

from lull.app.context import Context
from lull.platform import limits
from lull_tools.local.troubles import provider_error
from lull_tools.local.world import World
from tests.benchmarks.assumptions import LATENCY, POLLING
from tests.benchmarks.meter import Meter


class TimedWorld(World):
    def __init__(self, *args, quota, **options):
        self._quota = quota
        super().__init__(*args, **options)

    def _wire(self):
        super()._wire()
        self._undo.enter_context(patch.object(Context, "map", self._side_by_side))
        self.meter = Meter(self)
        self.intercept(self._take_time)
        self.intercept(self._throttle)

    def _take_time(self, call, proceed):
        worker = call.invocation
        if not call.function:
            return proceed(call)
        if not worker.elapsed:
            worker.spend(self.behaviour.random.uniform(*POLLING))
        worker.spend(LATENCY[call.service] / 2)
        reply = proceed(call)
        worker.spend(LATENCY[call.service] / 2)
        return reply

    def _throttle(self, call, proceed):
        if self.channel_of(call) and not self._quota.admits(call.invocation.now):
            return provider_error(call, "throttled")
        return proceed(call)

    def _side_by_side(self, work, items):
        """One thread plays the whole pool: each item starts when the first of its threads would be free."""
        worker, results = self.running.current, []
        free_at = [worker.elapsed] * limits.AT_ONCE
        for item in items:
            worker.elapsed = free_at[0]
            results.append(work(item))
            heapq.heapreplace(free_at, worker.elapsed)
        worker.elapsed = max(free_at)
        return results
