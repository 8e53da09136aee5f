"""Lambda's event source mapping for a table's stream, as one shard."""

import heapq
import itertools
import json
from typing import Any

from lull_tools.local.agenda import Agenda, Alarm
from lull_tools.local.behaviour import Behaviour
from lull_tools.local.bus import matches
from lull_tools.local.cloud import Cloud
from lull_tools.local.functions import Functions
from lull_tools.local.polling import failures
from lull_tools.local.queues import QueueMessage
from lull_tools.local.stack import Properties
from lull_tools.local.tables import Change
from lull_tools.local.template import REGION

RETENTION_SECONDS = 86400
MAX_BACKOFF_SECONDS = 60

Record = dict[str, Any]


class StreamPoller:
    def __init__(
        self,
        function: str,
        source: Properties,
        cloud: Cloud,
        functions: Functions,
        agenda: Agenda,
        behaviour: Behaviour,
    ) -> None:
        self._function, self._source, self._functions = function, source, functions
        self._cloud, self._agenda, self._behaviour = cloud, agenda, behaviour
        self._filters = [json.loads(entry["Pattern"]) for entry in source.get("FilterCriteria", {}).get("Filters", ())]
        self._verdicts: dict[str, bool] = {}
        self._waiting: list[tuple[float, int, Record]] = []
        self._retrying: list[list[Record]] = []  # They block the shard.
        self._failures = 0
        self._blocked_until = 0.0
        self._busy = False
        self._serial = itertools.count(10**20)
        self._alarm = Alarm(agenda, self._poll)
        cloud.dynamodb.tables[source["Stream"].split("/")[1]].listeners.append(self._append)

    def _append(self, change: Change) -> None:
        if self._function not in self._functions.deployed:  # A deploy has removed it.
            return
        number = str(next(self._serial))
        images = {name: image for name, image in (("OldImage", change.old), ("NewImage", change.new)) if image}
        record: Record = {
            "eventID": number,
            "eventName": "MODIFY" if len(images) == 2 else "INSERT" if change.new else "REMOVE",
            "eventSource": "aws:dynamodb",
            "eventSourceARN": self._source["Stream"],
            "awsRegion": REGION,
            "dynamodb": {
                "ApproximateCreationDateTime": int(change.at),
                "Keys": change.keys,
                "SequenceNumber": number,
                "StreamViewType": "NEW_AND_OLD_IMAGES",
                **images,
            },
        }
        if change.by_ttl:
            record["userIdentity"] = {"type": "Service", "principalId": "dynamodb.amazonaws.com"}
        if not self._filters or self._wants(record):
            for delay in self._behaviour.stream_delays(record):
                heapq.heappush(self._waiting, (change.at + delay, next(self._serial), record))
                self._alarm.set(change.at + delay)

    def _wants(self, record: Record) -> bool:
        """Matching is slow, and most records are alike in all that the filters look at."""
        seen = repr([_looked_at(pattern, record) for pattern in self._filters])
        if seen not in self._verdicts:
            self._verdicts[seen] = matches(record, *self._filters)
        return self._verdicts[seen]

    def _poll(self) -> None:
        now = self._agenda.now
        if self._busy:
            return
        if now >= self._blocked_until and (batch := self._drop_old(self._next_batch(now), now)):
            self._busy = True
            self._deliver(batch)
            self._busy = False
        if self._retrying or self._waiting:
            self._alarm.set(max(self._blocked_until, now if self._retrying else self._waiting[0][0]))

    def _next_batch(self, now: float) -> list[Record]:
        if self._retrying:
            return self._retrying.pop(0)
        batch: list[Record] = []
        while self._waiting and self._waiting[0][0] <= now and len(batch) < int(self._source.get("BatchSize", 100)):
            batch.append(heapq.heappop(self._waiting)[2])
        return batch

    def _drop_old(self, batch: list[Record], now: float) -> list[Record]:
        max_age = int(self._source.get("MaximumRecordAgeInSeconds", -1))
        oldest = now - (RETENTION_SECONDS if max_age < 0 else max_age)
        if old := [record for record in batch if record["dynamodb"]["ApproximateCreationDateTime"] < oldest]:
            self._give_up(old, "RecordAgeExceeded")
        return [record for record in batch if record not in old]

    def _deliver(self, batch: list[Record]) -> None:
        run = self._functions.run(self._function, json.loads(json.dumps({"Records": batch})))
        self._blocked_until = run.ended
        numbers = [record["dynamodb"]["SequenceNumber"] for record in batch]
        if not (failed := failures(run, self._source, numbers)):
            self._failures = 0
            return
        rest = batch[min(map(numbers.index, failed)) :]
        self._blocked_until += min(2 ** min(self._failures, 10), MAX_BACKOFF_SECONDS)
        if self._source.get("BisectBatchOnFunctionError") and run.error and len(rest) > 1:
            self._retrying[:0] = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        elif self._failures == int(self._source.get("MaximumRetryAttempts", -1)):
            self._give_up(rest, "RetryAttemptsExhausted")
        else:
            self._failures += 1
            self._retrying.insert(0, rest)

    def _give_up(self, records: list[Record], condition: str) -> None:
        """The destination learns which records failed, but doesn't get them."""
        self._failures = 0
        if destination := self._source.get("DestinationConfig", {}).get("OnFailure", {}).get("Destination"):
            notice = {
                "requestContext": {"condition": condition},
                "DDBStreamBatchInfo": {
                    "streamArn": self._source["Stream"],
                    "startSequenceNumber": records[0]["dynamodb"]["SequenceNumber"],
                    "endSequenceNumber": records[-1]["dynamodb"]["SequenceNumber"],
                    "batchSize": len(records),
                },
            }
            self._cloud.sqs.queue(destination).send(QueueMessage(json.dumps(notice), self._agenda.now))


def _looked_at(pattern: Any, node: Any) -> Any:
    if isinstance(pattern, dict) and isinstance(node, dict) and "$or" not in pattern:
        return [_looked_at(inner, node.get(name)) for name, inner in pattern.items()]
    if isinstance(pattern, list) and isinstance(node, str):  # Only as much of a text as could tell it from another.
        texts: list[Any] = [rule.get("prefix") if isinstance(rule, dict) else rule for rule in pattern]
        if all(isinstance(text, str) for text in texts):
            return [(node.startswith(text), node == text) for text in texts]
    return node
