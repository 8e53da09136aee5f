"""What goes wrong in a run."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from botocore.exceptions import BotoCoreError
from greenlet import getcurrent

from lull.platform import limits
from lull.store.table import BATCH_TRIES
from lull_tools.local.behaviour import Behaviour
from lull_tools.local.calls import Reply, error, lost_reply, no_connection
from lull_tools.local.invocation import Killed
from lull_tools.local.troubles import provider_error
from tests.faults.rulebook import SKEW
from tests.faults.services import WAYS

IN_CALLS = (
    "kill",
    "lost reply",
    "lost request",
    "late write",
    "throttle",
    "no connection",
    "false error",
    "partial",
    "provider",
)
AROUND_CALLS = (
    "duplicates",
    "reordering",
    "index lag",
    "read lag",
    "missed runs",
    "overlapping runs",
    "skew",
    "stalls",
    "outage",
    "provider outage",
)
READS = ("BatchGetItem", "Query", "Scan", "GetSecretValue")
WAKING = ("BatchWriteItem", "SendMessageBatch")
SDK_TRIES = 3
MOST_FAULTS = 12  # in calls, for each run, so that every run has a calm in which to heal
OUTAGE_SECONDS = 600


@dataclass(frozen=True)
class Faults:
    kinds: tuple[str, ...] = ()
    rate: float = 0  # of faults in calls
    kill: tuple[int, str] | None = None  # a call's number, and "before" or "after"
    pace: str = "instant"  # or "lockstep", where every call takes as long, or "uneven"
    batch: int = 10

    @property
    def calm(self):
        return not (self.kinds or self.kill)


def random_faults(chance):
    """Each schedule has only some kinds, so that a rare fault isn't always masked by a common one."""
    share = chance.choice((0.25, 0.5, 0.8))
    return Faults(
        kinds=tuple(k for k in IN_CALLS + AROUND_CALLS if chance.random() < (0.04 if k == "outage" else share)),
        rate=chance.choice((0.02, 0.05, 0.12)),
        pace=chance.choice(("instant", "lockstep", "uneven")),
        batch=chance.choice((1, 1, 2, 10)),
    )


class Injector(Behaviour):
    """`struck` counts what really happened, and `troubled` holds the invocations that met a fault."""

    def __init__(self, faults, sweeping):
        self.faults, self.struck, self.troubled, self.calls = faults, Counter(), set(), []
        self.callers = []  # the invocation behind each of `calls`, and the time
        self._sweeping, self._left, self._repeats = sweeping, MOST_FAULTS, {}

    def attach(self, world, services):
        self._world, self._services = world, services
        world.cloud.hooks.insert(0, self._travel)
        world.intercept(self._strike)

    def met(self, invocation):
        return invocation.dead or invocation in self.troubled

    def _now_and_then(self, kind, odds):
        happens = kind in self.faults.kinds and self.random.random() < odds
        self.struck[kind] += happens
        return happens

    # ---- Between calls

    def queue_delays(self, queue, body):
        if "DeadLetters" in queue:
            return [0]
        first = self.random.choice((0.02, 1, 20, 90)) if self._now_and_then("reordering", 0.2) else 0
        return (
            [first, self.random.choice((0, 0, 0.01, 2, 61, 200))] if self._now_and_then("duplicates", 0.3) else [first]
        )

    def stream_delays(self, record):
        delays = self.queue_delays("", "")
        self.struck["stream duplicates"] += len(delays) > 1
        self.struck["stream reordering"] += delays[0] > 0
        return delays

    def batch_size(self, queue, most):
        return min(most, self.faults.batch)

    def index_lag(self, index):
        return self.random.choice((1, 10, 25)) if self._now_and_then("index lag", 0.2) else 0

    def read_lag(self):
        return self.random.choice((0.1, 1, 25)) if self._now_and_then("read lag", 0.4) else 0

    def schedule_delays(self, function, scheduled):
        if function == "release" and not self._sweeping:
            return []
        # Hourly runs are missed only at night, so that one is left before any departure.
        if not 8 < scheduled.hour < 21 and self._now_and_then("missed runs", 0.4):
            return []
        [delay] = super().schedule_delays(function, scheduled)
        return [delay, delay] if self._now_and_then("overlapping runs", 0.3) else [delay]

    def clock_offset(self, function):
        return self.random.choice((-SKEW, SKEW)) if self._now_and_then("skew", 0.6) else 0

    # ---- In calls

    def _travel(self, call, proceed):
        """A send counts from when it leaves, so all of its time passes afterwards."""
        if not call.function:
            return proceed(call)
        if not self._world.channel_of(call):
            call.invocation.spend(self._latency(call))
        reply = proceed(call)
        call.invocation.spend(self._latency(call))
        return reply

    def _latency(self, call):
        if call.function != "release" and self._now_and_then("stalls", 0.02):
            return self.random.uniform(0.3, 2.4)
        if self.faults.pace == "uneven":
            return self.random.expovariate(200) * self.random.choice((1, 1, 1, 8))
        return 0.005 if self.faults.pace == "lockstep" else 0

    def _strike(self, call, proceed):
        if not call.function:
            return proceed(call)
        number = len(self.calls)
        self.calls.append((call.function, call.operation))
        self.callers.append((call.invocation, call.invocation.now))
        if self.faults.kill and self.faults.kill[0] == number:
            return self._kill(call, proceed, self.faults.kill[1])
        if kind := self._choose(call):
            if kind != "provider":  # Its worker is told all that there is to know.
                self.troubled.add(call.invocation)
            return getattr(self, "_" + kind.replace(" ", "_"))(call, proceed)
        reply = proceed(call)
        if reply.status >= 500 and not self._world.channel_of(call):
            self.troubled.add(call.invocation)
        return reply

    def _choose(self, call):
        sends = bool(self._world.channel_of(call))
        kinds = [kind for kind in IN_CALLS if kind in self.faults.kinds and _can_strike(kind, call, sends)]
        if repeats := self._repeats.get(getcurrent()):
            kind = repeats.pop()
            self.struck[f"{kind}, surfaced"] += not repeats
            return kind if kind in kinds else None
        # Most calls are a sweep's, with nothing to move, and would use the faults up. Few carry wake-ups.
        weight = 3 if sends or call.operation in WAKING else 0.1 if call.function == "release" else 1
        if not (kinds and self._left and self.random.random() < self.faults.rate * weight):
            return None
        kind = self.random.choice(kinds)
        self._left -= 1
        self.struck[f"{kind} in {call.operation}" if kind == "partial" else kind] += 1
        if kind != "kill" and call.service in ("dynamodb", "sqs") and not sends and self.random.random() < 0.4:
            self._repeats[getcurrent()] = [kind] * ((BATCH_TRIES if kind == "partial" else SDK_TRIES) - 1)
        return kind

    def _kill(self, call, proceed, when=None):
        if (when or self.random.choice(("before", "after"))) == "after":
            with suppress(BotoCoreError):  # A provider may be unreachable or silent as well.
                proceed(call)
        raise Killed("by the fault test")

    def _lost_reply(self, call, proceed):
        proceed(call)
        return self._lost_request(call, proceed)

    def _lost_request(self, call, proceed):
        call.invocation.spend(self.random.choice((0.05, limits.READ_SECONDS)))
        raise lost_reply(call)

    def _late_write(self, call, proceed):
        """The client gives up, and the write lands afterwards."""
        self._world.agenda.add(call.invocation.now + self.random.uniform(0.1, 8), lambda: proceed(call))
        raise lost_reply(call)

    def _provider(self, call, proceed):
        return self._services.fail(call, proceed, self.random.choice(list(WAYS)))

    def _throttle(self, call, proceed):
        if self._world.channel_of(call):
            return self._services.fail(call, proceed, "throttled")
        return error(400, "ThrottlingException")

    def _no_connection(self, call, proceed):
        if self._world.channel_of(call):
            return self._services.fail(call, proceed, "unreachable")
        raise no_connection(call)

    def _false_error(self, call, proceed):
        """The service does the work, then answers with an error."""
        if self._world.channel_of(call):
            return self._services.fail(call, proceed, "late error")
        proceed(call)
        return provider_error(call, "transient") if call.service != "sqs" else error(500, "InternalError")

    def _partial(self, call, proceed):
        """HTTP 200, with some of the batch left undone."""
        if call.service == "sqs":
            done, left = self._split(call.params["Entries"])
            reply = proceed(replace(call, params=call.params | {"Entries": done})) if done else Reply()
            failed = [{"Id": entry["Id"], "SenderFault": False, "Code": "InternalError"} for entry in left]
            return replace(reply, data={"Successful": [], **reply.data, "Failed": failed})
        if call.service == "events":
            fails = [self.random.random() < 0.5 for _ in call.params["Entries"]]
            done = [entry for entry, failed in zip(call.params["Entries"], fails, strict=True) if not failed]
            if done:
                proceed(replace(call, params={"Entries": done}))
            results = [{"ErrorCode": "InternalFailure"} if failed else {"EventId": "id"} for failed in fails]
            return Reply({"Entries": results, "FailedEntryCount": sum(fails)})
        [(table, request)] = call.params["RequestItems"].items()
        reading = call.operation == "BatchGetItem"
        done, left = self._split(request["Keys"] if reading else request)

        def only(part):
            return {table: request | {"Keys": part} if reading else part}

        reply = proceed(replace(call, params={"RequestItems": only(done)})) if done else Reply({"Responses": {}})
        return replace(reply, data=reply.data | {"UnprocessedKeys" if reading else "UnprocessedItems": only(left)})

    def _split(self, entries):
        shuffled, cut = self.random.sample(entries, len(entries)), self.random.randrange(len(entries))
        return shuffled[:cut], shuffled[cut:]


def _can_strike(kind, call, sends):
    if kind == "provider":
        return sends and call.service != "dynamodb"
    if kind == "partial":
        return "Batch" in call.operation or call.operation == "PutEvents"
    if kind == "late write":
        return call.service == "dynamodb" and call.operation not in READS and not sends
    return kind == "kill" or call.service != "secretsmanager"
