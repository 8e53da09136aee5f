"""The bound on a recipient's held messages.

A message takes a place before its record says `deferred_until`, so the places are never fewer than the held messages.
A release gives no place back, which saves a write. Places are checked against their records when the count matters.

The newest few places are in the queue's own item. Older ones are sealed into pages and only counted there, so a
newcomer costs the same at any depth. Marketing is never sealed, as it must be at hand to be evicted.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from pydantic import Field

from lull.config.vocabulary import Channel
from lull.domain.message import Message, Ref
from lull.domain.policy import Policy
from lull.domain.status import Held, Reason
from lull.domain.values import Stored, Value
from lull.domain.wakeup import SAFETY_NET

# Longer than any function runs. After it, whoever took a place and wrote no record is dead.
ABANDONED_AFTER = timedelta(minutes=5)
# With more than this, the queue's item would pass 1 KB and each write of it would cost double.
AT_HAND = 6


class Place(NamedTuple):
    """Times are in seconds since 1970."""

    stem: str
    channel: Channel
    class_: str
    occurred: float
    taken: int
    until: int
    rev: str  # the record's revision when the place was taken

    @classmethod
    def of(cls, message: Message, until: datetime, now: datetime) -> "Place":
        times = message.occurred_at.timestamp(), int(now.timestamp()), int(until.timestamp())
        return cls(message.stem, message.channel, message.class_, *times, message.rev)

    def ref(self, owner: str) -> Ref:
        return Ref(owner, self.stem, self.channel)

    def is_on_its_way(self, record: Message | None, now: datetime) -> bool:
        """Whether whoever took it may yet write the record."""
        unchanged = (record.rev if record else "") == self.rev
        return unchanged and now.timestamp() - self.taken < ABANDONED_AFTER.total_seconds()


class Page(Stored):
    """Never changed once written."""

    places: tuple[Place, ...]


class Sealed(Value):
    pages: tuple[str, ...] = ()
    counts: dict[str, int] = {}  # by class
    exact_until: int = 0  # when the first of them is released or lapses, after which the counts may be too high
    until: int = 0  # when the last is released


_NOTHING_SEALED = Sealed.model_construct()


class HoldQueue(Stored):
    places: tuple[Place, ...] = ()  # in order of arrival
    sealed: Sealed = Field(default_factory=lambda: _NOTHING_SEALED)
    changing_until: int = 0  # a message may be leaving early until then, so no count made before is exact
    moved_until: int = 0  # the latest end of a hold that has moved

    @property
    def needed_until(self) -> int:
        return max([self.sealed.until, self.moved_until, *(place.until for place in self.places)])

    def counts(self, policy: Policy, class_: str) -> Counter[str]:
        """By class, of those that are counted with `class_`. None is too low."""
        everyone = Counter(self.sealed.counts) + Counter(place.class_ for place in self.places)
        return Counter({name: n for name, n in everyone.items() if counted_together(policy, name, class_)})

    def depth(self, policy: Policy, class_: str, now: datetime) -> int:
        """An estimate, without those that should have been released."""
        places = tuple(place for place in self.places if place.until > now.timestamp())
        sealed = self.sealed if self.sealed.until > now.timestamp() else Sealed()
        return self.but(places=places, sealed=sealed).counts(policy, class_).total()

    def looks_full(self, policy: Policy, class_: str) -> bool:
        """Whether a newcomer of that class may cost anyone their place, its own included."""
        limits, counts = policy.profile.hold_queue, self.counts(policy, class_)
        has_marketing = any(map(policy.is_marketing, (class_, *counts)))
        return counts.total() >= (limits.max_depth if has_marketing else limits.hard_limit)

    def plainly_has_room(self, policy: Policy, newcomer: Message) -> bool:
        """With no record to check, and no place of its own that would make it a repeat."""
        is_short = not self.sealed.pages and len(self.places) < AT_HAND
        is_repeat = any(place.ref(newcomer.ref.owner) == newcomer.ref for place in self.places)
        return is_short and not is_repeat and not self.looks_full(policy, newcomer.class_)

    def pages_are_exact(self, policy: Policy, now: datetime) -> bool:
        # A deploy may have made a sealed class marketing.
        evictable = any(map(policy.is_marketing, self.sealed.counts))
        return not self.sealed.pages or (now.timestamp() < self.sealed.exact_until and not evictable)

    def sealing(self, page: str, places: Mapping[Place, datetime], now: datetime) -> Self:
        """`places` gives, for each, when it is released or lapses."""
        old, soonest = self.sealed, int(min(places.values()).timestamp())
        exact_until = min(soonest, old.exact_until) if old.pages else soonest
        sealed = Sealed(
            pages=(*old.pages, page),
            counts=Counter(old.counts) + Counter(place.class_ for place in places),
            exact_until=exact_until if now.timestamp() > self.changing_until else 0,
            until=max(old.until, *(place.until for place in places)),
        )
        return self.but(places=tuple(place for place in self.places if place not in places), sealed=sealed)

    def expecting(self, after: Message, now: datetime) -> Self:
        """Just before a held message leaves early or moves. One write covers all that go at about the same time."""
        queue, until = self, after.status.until if isinstance(after.status, Held) else now
        if self.changing_until < (now + SAFETY_NET).timestamp():
            changing_until = int((now + 2 * SAFETY_NET).timestamp())
            queue = queue.but(changing_until=changing_until, sealed=queue.sealed.but(exact_until=0))
        return queue.but(moved_until=int(until.timestamp())) if until.timestamp() > self.needed_until + 1 else queue


def disturbs_the_count(policy: Policy, before: Message, after: Message, now: datetime) -> bool:
    """Whether the queue must hear of this change to a record beforehand."""
    if not isinstance(held := before.status, Held):
        return False
    if isinstance(after.status, Held) and after.status.until >= held.until:
        return after.status.until > held.until
    foreseen = now >= held.until or after.reason in (Reason.EXPIRED, Reason.STALE)
    return not (foreseen or policy.is_marketing(before.class_))


def counted_together(policy: Policy, one: str, other: str) -> bool:
    """Of two classes. One with a digest has the bounds to itself, so that its chatter crowds out nothing else."""
    return one == other or not (policy.options(one).digest or policy.options(other).digest)


def make_room(policy: Policy, queue: HoldQueue, newcomer: Place) -> tuple[list[Place], Reason | None]:
    """For a queue whose counts are exact: the places to evict, and why the newcomer is refused, if it is."""
    limits, depth = policy.profile.hold_queue, queue.counts(policy, newcomer.class_).total() + 1
    rivals = (place for place in queue.places if counted_together(policy, place.class_, newcomer.class_))
    marketing = [place for place in (*rivals, newcomer) if policy.is_marketing(place.class_)]
    evicted = sorted(marketing, key=lambda place: place.occurred)[: max(depth - limits.max_depth, 0)]
    if newcomer in evicted:
        return [place for place in evicted if place != newcomer], Reason.HOLD_QUEUE_EVICTED
    return evicted, Reason.HOLD_QUEUE_FULL if depth - len(evicted) > limits.hard_limit else None
