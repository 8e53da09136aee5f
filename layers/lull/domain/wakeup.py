"""A wake-up: a queue message that says "look at this now". A repeated, late or early one is harmless."""

import json
import math
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple

from lull.config.vocabulary import Channel
from lull.domain.message import Message, Ref
from lull.domain.pacing import Turn
from lull.domain.policy import Policy
from lull.domain.values import Value, digest_in

FORMAT = 1

# How far ahead the sweep looks. Sweeps can be 119 s apart.
HORIZON = timedelta(minutes=3)
# For a wake-up that is set in case its function dies: by then the function has certainly ended.
SAFETY_NET = timedelta(seconds=45)

BULK_QUEUE = "bulk"
JOBS_LANE = "jobs"
# A fan-out's messages have lanes of their own, each just behind the others of its priority.
FANNED_OUT = "-fan-out"
PRIORITIES = tuple(name + kind for name in ("urgent", "ordinary", "marketing") for kind in ("", FANNED_OUT))


class Job(Value):
    """Work that Lull queues for itself."""

    wire_name: ClassVar[str]  # Never changes: jobs wait in queues and timers across a deploy.

    @property
    def sent_as(self) -> str:
        return self.wire_name


class Wakeup(NamedTuple):
    queue: str
    body: str
    at: datetime
    lane: str = JOBS_LANE  # of the timers
    paced: Channel | None = None  # the provider whose rate it waits for

    @property
    def fanned_out(self) -> bool:
        return self.lane.endswith(FANNED_OUT)

    @property
    def second(self) -> int:
        """Since 1970, rounded up."""
        return math.ceil(self.at.timestamp())

    def taking(self, turn: Turn) -> "Wakeup":
        """For its queue, never for a timer."""
        return self._replace(body=f'{self.body[:-1]},"turn":[{turn.at:.6f},{turn.rate}]}}', at=turn.surfaces_from)


def lane(channel: Channel, priority: str) -> str:
    return f"{channel}/{priority}"


LANES = (*(lane(channel, priority) for channel in Channel for priority in PRIORITIES), JOBS_LANE)
QUEUES = frozenset({BULK_QUEUE, *Channel, *(f"urgent_{channel}" for channel in Channel)})


def for_message(policy: Policy, message: Message, at: datetime) -> Wakeup:
    urgent, marketing = policy.is_urgent(message.class_), policy.is_marketing(message.class_)
    in_a_crowd = (
        message.bulk or marketing or message.deferred_until or message.bundle or (message.send_at and not message.step)
    )
    priority = "urgent" if urgent else "marketing" if marketing else "ordinary"
    return Wakeup(
        queue=f"urgent_{message.channel}" if urgent else message.channel.value,
        body=body(message.ref, digest_in(message.tenant, message.class_, message.key)),
        at=at,
        lane=lane(message.channel, priority + FANNED_OUT * message.fanned_out),
        paced=message.channel if in_a_crowd else None,
    )


def for_job(job: Job, at: datetime, queue: str = BULK_QUEUE) -> Wakeup:
    """Work for the ingest function. No event can pass for one: EventBridge writes an event's top-level keys."""
    args = job.model_dump_json(exclude_defaults=True)
    return Wakeup(queue=queue, body=f'{{"v":{FORMAT},"job":"{job.sent_as}","args":{args}}}', at=at)


def body(ref: Ref, control: str | None = None) -> str:
    """`control` is the digest of the class and key. By it a count of what waits reads one record for many."""
    return json.dumps({"v": FORMAT, "ref": str(ref)} | ({"control": control} if control else {}), separators=(",", ":"))


def ref_in(text: str) -> Ref:
    return Ref.parse(json.loads(text)["ref"])


def for_the_sender(text: str) -> tuple[Ref, Turn | None]:
    fields = json.loads(text)
    return Ref.parse(fields["ref"]), Turn(*map(float, turn)) if (turn := fields.get("turn")) else None


def control_in(text: str) -> str | None:
    control = json.loads(text).get("control")
    return str(control) if control else None
