"""The SQS calls that Lull makes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from lull.domain.wakeup import QUEUES, Wakeup
from lull.platform import aws, clock
from lull.store.errors import Unprocessed
from lull.store.table import BATCH_TRIES

BATCH = 10
LONGEST_HIDDEN = timedelta(hours=11, minutes=55)  # SQS allows 12 hours from the receive
MAX_BYTES = 2**20  # of a message's body and attributes together
MAX_CAUSE = 2000  # characters


def fits(body: str) -> bool:
    """With room for what `keep` adds."""
    return len(body.encode()) <= MAX_BYTES - 5 * MAX_CAUSE


def batches(wakeups: Sequence[Wakeup]) -> list[list[Wakeup]]:
    """A whole batch may be no larger than one message."""
    made: list[list[Wakeup]] = []
    room = 0
    for each in wakeups:
        if (size := len(each.body.encode())) > room or len(made[-1]) == BATCH:
            made.append([])
            room = MAX_BYTES
        made[-1].append(each)
        room -= size
    return made


def seconds_until(at: datetime) -> int:
    """Rounded up, so that work never surfaces early."""
    return max(math.ceil((at - clock.now()).total_seconds()), 0)


@dataclass(frozen=True)
class Queues:
    env: Mapping[str, str]

    def url(self, queue: str) -> str:
        name = f"LULL_QUEUE_{queue.upper()}"
        # A deploy has taken that channel away. Any sender can end its messages, for which no provider is left.
        return self.env["LULL_QUEUE_IN_APP" if name not in self.env and queue in QUEUES else name]

    def send(self, batch: Sequence[Wakeup]) -> None:
        """Up to ten wake-ups for one queue, each delayed until its time."""
        left = {str(number): wakeup for number, wakeup in enumerate(batch)}
        for tries in range(BATCH_TRIES):
            if tries:
                clock.sleep(0.025 * 2**tries)
            entries = [{"Id": n, "MessageBody": w.body, "DelaySeconds": seconds_until(w.at)} for n, w in left.items()]
            reply = aws.client("sqs").send_message_batch(QueueUrl=self.url(batch[0].queue), Entries=entries)
            if not (left := {failed["Id"]: left[failed["Id"]] for failed in reply.get("Failed", ())}):
                return
        raise Unprocessed("send_message_batch")

    def keep(self, queue: str, body: str, cause: str, arrived_at: datetime | None = None) -> None:
        """Puts a message in a dead-letter queue, with why, and for an event when it first came."""
        printable = "".join(char if char.isprintable() else " " for char in cause[:MAX_CAUSE])
        facts = {"cause": printable} | ({"arrived_at": arrived_at.isoformat()} if arrived_at else {})
        attributes = {name: {"DataType": "String", "StringValue": text} for name, text in facts.items()}
        aws.client("sqs").send_message(QueueUrl=self.url(queue), MessageBody=body, MessageAttributes=attributes)

    def hide(self, queue_arn: str, until: Mapping[str, datetime]) -> None:
        """Sets when each received message, by its receipt handle, comes back."""
        limit = int(LONGEST_HIDDEN.total_seconds())
        url = f"{self.url('bulk').rpartition('/')[0]}/{queue_arn.rpartition(':')[2]}"  # Only the names differ.
        entries = [
            {"Id": str(number), "ReceiptHandle": handle, "VisibilityTimeout": min(max(seconds_until(at), 1), limit)}
            for number, (handle, at) in enumerate(until.items())
        ]
        aws.client("sqs").change_message_visibility_batch(QueueUrl=url, Entries=entries)
