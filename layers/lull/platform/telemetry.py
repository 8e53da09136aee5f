"""Metrics and logs. Neither ever holds an address, a body or a producer's text."""

import json
import threading
import time
import traceback
from collections import defaultdict
from enum import StrEnum
from typing import Any

from aws_lambda_powertools import Logger
from botocore.exceptions import ClientError

from lull.platform.batches import chunks

NAMESPACE = "Lull"
NO_CHANNEL = "none"

logger = Logger(service="lull", location=None, use_rfc3339=True)  # Each line is paid for.


class Metric(StrEnum):
    """Each has the dimensions `service` and `stack`, and any that its comment names.

    Those marked + are for `lull stats`, which reads them with `class` and `channel` added.
    """

    ACCEPTED = "Accepted"  # +, and only so
    DELIVERED = "Delivered"  # +, and only so
    SEEN = "Seen"  # +, and only so
    SENT = "Sent"  # class, +
    DEFERRED = "Deferred"  # class, +
    OVERRIDES = "Overrides"  # class
    DIGESTS = "Digests"  # class
    FALLBACKS = "Fallbacks"  # class
    DROPPED = "Dropped"  # reason, +
    FAILED = "Failed"  # reason, +
    RETRIES = "Retries"  # channel
    THROTTLED = "Throttled"  # channel
    ACCOUNT_FAULTS = "AccountFaults"  # cause: an `AccountFault`
    PROVIDER_ACCEPTED = "ProviderAccepted"  # provider, as channel/name
    PROVIDER_FAILURES = "ProviderFailures"  # the same, and once more with no dimension, for the alarm
    URGENT_EXPIRED = "UrgentExpired"
    DUPLICATES = "Duplicates"
    EVENTS_UNROUTED = "EventsUnrouted"
    EVENTS_REFUSED = "EventsRefused"
    FIELDS_REFUSED = "FieldsRefused"
    UNREADABLE_ITEMS = "UnreadableItems"
    UNKNOWN_CLASSES = "UnknownClasses"
    AUDIT_CHANGED = "AuditChanged"
    WORK_ERRORS = "WorkErrors"
    HOLD_QUEUE_SATURATION = "HoldQueueSaturation"  # a recipient's depth at each hold, as a percentage of max_depth
    RELEASE_LATENESS = "ReleaseLateness"  # seconds
    DELIVER_WITHIN_MISSED = "DeliverWithinMissed"
    RECOMPUTE_WITHIN_MISSED = "RecomputeWithinMissed"
    BREAK_GLASS_GRANTS = "BreakGlassGrants"
    RUNS = "Runs"  # job: release or reminder


_Dimensions = tuple[tuple[str, str], ...]
_MEASURED = {Metric.HOLD_QUEUE_SATURATION: "Percent", Metric.RELEASE_LATENESS: "Seconds"}
_MOST_VALUES = 100  # of one metric on one line


class Metrics:
    """Collects from any thread. Powertools' Metrics has no lock, and needs a line for each set of dimensions."""

    def __init__(self, stack: str) -> None:
        self._stack = stack
        self._lock = threading.Lock()
        self._values: dict[tuple[_Dimensions, ...], dict[Metric, list[float]]] = {}

    def add(self, metric: Metric, value: float = 1, **dimensions: str) -> None:
        self._add(metric, value, _named(dimensions))

    def count(self, metric: Metric, class_: str, channel: str, /, **alone: str) -> None:
        """One message, by its class and channel. `alone` are dimensions by which it is also counted without those."""
        in_full = tuple(dict((*_named(alone), ("class", class_), ("channel", str(channel)))).items())
        self._add(metric, 1, *([_named(alone)] if alone else ()), in_full)

    def _add(self, metric: Metric, value: float, *sets: _Dimensions) -> None:
        with self._lock:
            self._values.setdefault(sets, defaultdict(list))[metric].append(value)

    def flush(self) -> None:
        with self._lock:
            collected, self._values = self._values, {}
        lines: list[dict[str, Any]] = []
        for sets, series in collected.items():
            for metric, values in series.items():
                for some in chunks(values, _MOST_VALUES) if metric in _MEASURED else [sum(values)]:
                    self._put(lines, sets, metric, some)
        for line in lines:
            print(json.dumps(line, separators=(",", ":")))

    def _put(self, lines: list[dict[str, Any]], sets: tuple[_Dimensions, ...], metric: Metric, value: object) -> None:
        """In CloudWatch's embedded metric format. Each line is paid for, so it goes on the first that it fits."""
        named = [{"stack": self._stack, "service": "lull", **dict(each)} for each in sets]
        fields = {name: text for each in named for name, text in each.items()}
        fitting = (it for it in lines if metric not in it and all(it.get(k, v) == v for k, v in fields.items()))
        if (line := next(fitting, None)) is None:
            lines.append(line := {"_aws": {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": []}})
        line |= fields | {metric.value: value}
        about = [{"Name": metric.value, "Unit": _MEASURED.get(metric, "Count")}]
        line["_aws"]["CloudWatchMetrics"].append(
            {"Namespace": NAMESPACE, "Dimensions": [list(each) for each in named], "Metrics": about}
        )


def _named(dimensions: dict[str, str]) -> _Dimensions:
    return tuple((name.rstrip("_"), str(text)) for name, text in dimensions.items())


def log_error(error: BaseException) -> None:
    """Its kind and place, but not its text, which may quote a message or an address."""
    code = error.response.get("Error", {}).get("Code") if isinstance(error, ClientError) else None
    frames = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    logger.error("will be tried again", error=type(error).__name__, code=code, frames=frames)
