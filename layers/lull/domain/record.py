"""A message as one flat row, in the words of the docs. It is what operators, tests and the API are shown."""

from collections.abc import Mapping
from datetime import datetime
from operator import itemgetter
from typing import Any

from lull.domain.message import Bundle, Digest, Draft, Local, Message, Resends, Tries
from lull.domain.status import (
    Batched,
    Delivered,
    Dropped,
    Failed,
    Held,
    InDigest,
    Ready,
    Reason,
    Retrying,
    Scheduled,
    Sending,
    Sent,
    State,
    Status,
    Unresolved,
)

_PINNED = tuple(Draft.model_fields)
_DIGEST = ("digest_of", "digest_template", "members", "doubtful", "counted")
_RESENDS = ("resends", "sent_before")
_pinned, _local, _tries, _digest, _resends = (
    itemgetter(*names) for names in (_PINNED, Local._fields, Tries._fields, _DIGEST, _RESENDS)
)


class Record(Draft):
    """`Message` and its parts say what each field means."""

    state: State = State.QUEUED
    reason: Reason | None = None
    cause: str | None = None
    unresolved: bool = False
    deferred_until: datetime | None = None
    held_by: str | None = None
    bundle: Bundle | None = None
    next_attempt_at: datetime | None = None
    lease_until: datetime | None = None
    ended_at: datetime | None = None
    dead_lettered: bool = False

    timezone: str | None = None
    timezone_defaulted: bool = False
    locale: str | None = None

    attempts: int = 0
    throttles: int = 0
    attempted_at: datetime | None = None
    sent_at: datetime | None = None
    refused_since: datetime | None = None
    uncertain: bool = False
    woke_by: str | None = None
    provider_ids: tuple[str, ...] = ()
    receipts: dict[str, str] = {}
    done: tuple[str, ...] = ()
    trace: str | None = None
    sms_parts: int | None = None
    provider: str | None = None
    erred: str | None = None
    passed: tuple[str, ...] = ()

    digest_of: str | None = None
    digest_template: str | None = None
    members: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()

    resends: int = 0
    sent_before: datetime | None = None

    @classmethod
    def of(cls, message: Message) -> "Record":
        return cls.of_all(flatten(message))

    @property
    def message(self) -> Message:
        return assemble(vars(self))


def flatten(message: Message) -> dict[str, Any]:
    """Every field of `Record`."""
    status, hold = message.status, message.last_hold
    return {
        **dict(zip(_PINNED, _pinned(vars(message)), strict=True)),
        "state": status.state,
        "reason": message.reason,
        "cause": message.cause,
        "unresolved": isinstance(status, Unresolved),
        "deferred_until": hold.until if hold else None,
        "held_by": hold.rule if hold else None,
        "bundle": message.bundle,
        "next_attempt_at": message.next_attempt_at,
        "lease_until": status.lease_until if isinstance(status, Sending | Failed) else None,
        "ended_at": message.ended_at,
        "dead_lettered": isinstance(status, Failed) and status.dead_lettered,
        **message.local._asdict(),
        **message.tries._asdict(),
        "receipts": dict(message.tries.receipts),
        **dict(zip(_DIGEST, message.digest, strict=True)),
        **dict(zip(_RESENDS, message.resends, strict=True)),
    }


def assemble(row: Mapping[str, Any]) -> Message:
    """From every field of `Record`. Raises `ValueError` if its state lacks a field that it needs."""
    hold = Held(row["deferred_until"], row["held_by"]) if row["deferred_until"] else None
    parts = {
        "status": _status(row, hold),
        "cause": row["cause"],
        "last_hold": hold,
        "bundle": row["bundle"],
        "local": Local._make(_local(row)),
        "tries": Tries._make(_tries(row)),
        "digest": Digest._make(_digest(row)),
        "resends": Resends._make(_resends(row)),
    }
    return Message.of_all(dict(zip(_PINNED, _pinned(row), strict=True), **parts))


def _status(row: Mapping[str, Any], hold: Held | None) -> Status:
    until, at, reason = row["next_attempt_at"], row["ended_at"], row["reason"]
    match row["state"]:
        case State.QUEUED if row["digest_of"]:
            return InDigest(until)
        case State.QUEUED if until and (row["attempts"] or row["throttles"]):
            return Retrying(until)
        case State.QUEUED if until:
            return Batched(until) if row["bundle"] else Scheduled(until)
        case State.QUEUED:
            return Unresolved() if row["unresolved"] else Ready()
        case State.DEFERRED if hold:
            return hold
        case State.SENDING if row["lease_until"]:
            return Sending(row["lease_until"])
        case State.SENT if at:
            return Sent(at)
        case State.DELIVERED if at:
            return Delivered(at)
        case State.FAILED if at and reason:
            return Failed(at, reason, row["lease_until"], row["dead_lettered"])
        case State.DROPPED if at and reason:
            return Dropped(at, reason)
    raise ValueError(f"a record that is {row['state']} lacks a field that this needs")
