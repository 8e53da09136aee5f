"""Wake-ups for later. A timer holds up to ten that are due in the same second, and fits the 1 KB of one write unit.

Format 1 had a marker for each wake-up, in the due-time index. Until the migration has replaced the last of them, each
is read as a timer of one.
"""

import heapq
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from lull.config.vocabulary import Channel
from lull.domain import wakeup
from lull.domain.message import Ref
from lull.domain.values import digest
from lull.domain.wakeup import JOBS_LANE, Wakeup
from lull.platform.batches import chunks
from lull.store import codec, subjects
from lull.store.errors import Unreadable
from lull.store.table import Item, Key, epoch, key_of, request
from lull.store.view import Layout

PREFIX = "DUE#"
MARKER = "W#"
TO_A_TIMER = 10
# If the sweep never comes, TTL removes the timer and the table's stream wakes its messages.
TTL_AFTER = timedelta(hours=1)
# During a rollback nothing hears of that removal. The migration finds a message again by its record; a job has none.
JOBS_TTL_AFTER = timedelta(days=90)

_DIGEST = 26  # characters
_TO_A_THREAD = 6  # queries, which are worth its new connection


class Timer(NamedTuple):
    key: Key
    wakeups: tuple[Wakeup, ...]  # none, if it can't be read

    @property
    def name(self) -> str:
        return " ".join(self.key)


def is_timer(key: Key) -> bool:
    return key[0].startswith((PREFIX, MARKER))


def due_second(key: Key) -> int:
    return int(key[1].removeprefix(MARKER).partition("#")[0])


class Timers:
    def __init__(self, layout: Layout, fans_out: Callable[[], bool]) -> None:
        self._layout, self._table, self._fans_out = layout, layout.table, fans_out

    def add(self, wakeups: Iterable[Wakeup]) -> None:
        self.replace([], wakeups)

    def replace(self, timers: Sequence[Timer], wakeups: Iterable[Wakeup]) -> None:
        """Adds the wake-ups and then removes the timers, so that a crash can only repeat one."""
        groups = defaultdict(list)
        for each in wakeups:
            groups[each.lane, each.queue, each.paced, each.second].append(each)
        made = (self._encode(some) for group in groups.values() for some in chunks(group, TO_A_TIMER))
        items = {key_of(item): item for item in made}
        self._layout.write(list(items.values()), [timer.key for timer in timers if timer.key not in items])

    def due(self, lane: str, last: datetime, expected: int, *, shards: int, markers: bool) -> Iterator[Timer]:
        """Earliest first, read as they are wanted. `expected` is about how many wake-ups will be."""
        lanes = self._layout.lanes(lane, shards)
        page = max(expected // (TO_A_TIMER * len(lanes)) + 1, 25)
        sources = [self._table.items(**_until(last, shard), Limit=page) for shard in lanes]
        if markers:
            sources.append(subjects.due_in_index(self._table, lanes, last, expected))
        # Among equals the shards take turns, so that a reader's deletes don't all fall on one partition.
        merged = heapq.merge(*map(enumerate, sources), key=lambda entry: (due_second(key_of(entry[1])), entry[0]))
        return (self.decode(item) for _, item in merged)

    def busy(self, lanes: Iterable[str], last: datetime, *, shards: int) -> set[str]:
        """Those that have a timer due. Most have none, so several are asked at once."""

        def ask(some: Sequence[tuple[str, str]]) -> list[str]:
            return [lane for lane, shard in some if self._table.page(**_until(last, shard), Limit=1)[0]]

        asked = [(lane, shard) for lane in lanes for shard in self._layout.lanes(lane, shards)]
        return {lane for found in self._layout.side_by_side(ask, chunks(asked, _TO_A_THREAD)) for lane in found}

    def partitions(self, shards: int = 0) -> list[str]:
        lanes = (lane for lane in wakeup.LANES if self._fans_out() or not lane.endswith(wakeup.FANNED_OUT))
        return [PREFIX + shard for lane in lanes for shard in self._layout.lanes(lane, shards)]

    def move_strays(self, timers: Iterable[Timer]) -> bool:
        """Those that no sweep would look for, once the migration and a change of shards are over. Says if any were."""
        strays = [t for t in timers if t.wakeups and (t.key[0].startswith(MARKER) or self._layout.is_gone(t.key[0]))]
        self.replace(strays, [each for timer in strays for each in timer.wakeups])
        return bool(strays)

    def set_aside(self, timer: Timer) -> None:
        """It stays in the table, where no sweep looks, and with no expiry."""
        for item in self._table.read([timer.key]).values():
            self._layout.write([subjects.inert(item) | {"pk": {"S": f"ASIDE#{timer.key[0]}"}}], [timer.key])

    def decode(self, item: Item) -> Timer:
        key = key_of(item)
        with suppress(Unreadable), codec.reading(item) as doc:
            found = [_checked(json.loads(doc))] if key[0].startswith(MARKER) else _wakeups(key, json.loads(doc))
            if all(map(_can_be_sent, found)):
                return Timer(key, tuple(found))
        return Timer(key, ())

    def _encode(self, wakeups: Sequence[Wakeup]) -> Item:
        first, at = wakeups[0], max(each.at for each in wakeups)
        doc: dict[str, object] = {"at": at.isoformat(), "queue": first.queue} | ({"paced": True} if first.paced else {})
        if first.lane == JOBS_LANE:
            doc["jobs"] = [each.body for each in wakeups]
        else:
            refs = ((wakeup.ref_in(each.body), wakeup.control_in(each.body)) for each in wakeups)
            doc["messages"] = " ".join(f"{ref.owner}{ref.stem}{control or ''}" for ref, control in refs)
        text = json.dumps(doc, separators=(",", ":"))
        name = digest.__wrapped__(text)[:16]
        key = PREFIX + self._layout.shard(first.lane, name), f"{epoch(at):010}#{name}"
        kept_for = JOBS_TTL_AFTER if first.lane == JOBS_LANE else TTL_AFTER
        return codec.item(key, text, codec.FORMAT, ttl=epoch(at + kept_for))


def _until(last: datetime, shard: str) -> dict[str, Any]:
    return request("pk = :pk AND sk < :end", pk=PREFIX + shard, end=f"{int(last.timestamp()) + 1:010}")


def _wakeups(key: Key, doc: dict[str, object]) -> list[Wakeup]:
    lane = key[0].removeprefix(PREFIX).rpartition("#")[0]
    channel = None if lane == JOBS_LANE else Channel(lane.partition("/")[0])
    if channel:
        entries = (chunks(text, _DIGEST) for text in str(doc.pop("messages")).split())
        bodies = [wakeup.body(Ref(str(owner), str(stem), channel), *map(str, rest)) for owner, stem, *rest in entries]
    else:
        bodies = list(doc.pop("jobs"))  # type: ignore[call-overload]
    shared = _checked(doc | {"body": "", "lane": lane, "paced": doc.get("paced") and channel})
    return [shared._replace(body=body) for body in bodies]


def _checked(fields: dict[str, Any]) -> Wakeup:
    paced = Channel(fields["paced"]) if fields.get("paced") else None
    return Wakeup(**fields)._replace(at=datetime.fromisoformat(fields["at"]), paced=paced)


def _can_be_sent(each: Wakeup) -> bool:
    """Or it would fail the others in its batch."""
    if each.lane != JOBS_LANE:
        wakeup.ref_in(each.body)
    return bool(each.at.tzinfo and each.body and each.body.isprintable() and each.queue in wakeup.QUEUES)
