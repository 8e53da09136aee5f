"""moto's DynamoDB table, with indexed reads and a feed of changes. moto still checks and applies every write."""

import copy
import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from moto.dynamodb.exceptions import ItemSizeTooLarge, MockValidationException
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.dynamodb.models.table import RESULT_SIZE_LIMIT, Table

from lull.store.view import K, Repository, S
from lull_tools.local.behaviour import Behaviour
from lull_tools.local.indexes import Index, Key
from lull_tools.local.invocation import Invocation, Running
from lull_tools.local.stack import Properties
from lull_tools.local.template import ACCOUNT, REGION

MAX_ITEM_BYTES = 400 * 1024
LONGEST_READ_LAG = 60  # seconds

Image = dict[str, dict[str, Any]]
Page = tuple[list[Item], int, dict[str, Any] | None]


@dataclass(frozen=True)
class Change:
    at: float
    by: Invocation
    keys: Image
    old: Image | None
    new: Image | None
    by_ttl: bool


class SizedItem(Item):
    """moto's own weighs the whole item again for each attribute that it adds."""

    def __init__(self, hash_key: DynamoType, range_key: DynamoType | None, attrs: Image) -> None:
        super().__init__(hash_key, range_key, {})
        dict.update(self.attrs, {sys.intern(name): DynamoType(value) for name, value in attrs.items()})
        if self.size() > MAX_ITEM_BYTES:
            raise ItemSizeTooLarge


class LocalTable(Table):
    def __init__(self, name: str, properties: Properties, running: Running, behaviour: Behaviour) -> None:
        super().__init__(
            name,
            ACCOUNT,
            REGION,
            schema=properties["KeySchema"],
            attr=properties["AttributeDefinitions"],
            billing_mode=properties.get("BillingMode"),
            global_indexes=copy.deepcopy(properties.get("GlobalSecondaryIndexes")),
        )
        self.listeners: list[Callable[[Change], None]] = []
        self.backfilling: set[str] = set()  # Add an index's name, and it refuses reads as a new one does.
        self.images: dict[Key, Image] = {}
        self.stream_shard = self  # type: ignore[assignment]  # moto reports each write to the shard's `add`
        self._running, self._behaviour = running, behaviour
        self._expiring = False
        self._replaced: deque[tuple[float, Key, Image | None]] = deque()
        self._own_index = Index(self.schema, self.table_key_attrs)
        self.by_name = {index.name: Index(index.schema, self.table_key_attrs) for index in self.global_indexes}
        self._lagging: dict[str, deque[tuple[float, Key, Item | None]]] = {name: deque() for name in self.by_name}

    @cached_property
    def attribute_keys(self) -> list[str]:
        """moto would work them out again for each attribute of each write."""
        return super().attribute_keys

    def add(self, before: Item | None, after: Item | None) -> None:
        item = after or before
        assert item is not None
        key = tuple(item.attrs[name].cast_value for name in self.table_key_attrs)
        old, new = self.images.pop(key, None), after.to_json()["Attributes"] if after else None
        if new:
            self.images[key] = new
        writer = self._running.current
        self._own_index.put(key, after)
        for name, lagging in self._lagging.items():
            lag = self._behaviour.index_lag(name)
            if lag or lagging:
                lagging.append((writer.now + lag, key, after))
            else:
                self.by_name[name].put(key, after)
        if old != new:
            self._replaced.append((writer.now, key, old))
            while self._replaced[0][0] < writer.now - LONGEST_READ_LAG:
                self._replaced.popleft()
            keys = {name: item.attrs[name].to_json() for name in self.table_key_attrs}
            change = Change(writer.now, writer, keys, old, new, self._expiring)
            for listener in self.listeners:
                listener(change)

    def as_of(self, keys: Iterable[Key], at: float) -> list[Image]:
        """What a copy of the table that had stopped then would give."""
        earlier = {key: old for changed_at, key, old in reversed(self._replaced) if changed_at > at}
        return [image for key in keys if (image := earlier.get(key, self.images.get(key)))]

    def peek(self, repository: Repository[K, S], name: K) -> S | None:
        """What is stored, without a call that a hook or an outage could meet."""
        item = self.images.get(repository.key(name))
        return repository.decode(item) if item else None

    def expire(self, keys: Image, attribute: str, value: dict[str, Any]) -> None:
        """Removes an item as the TTL service does, unless its TTL has changed since."""
        key = [DynamoType(keys[name]) for name in self.table_key_attrs]
        if self.images.get(tuple(part.cast_value for part in key), {}).get(attribute) == value:
            self._expiring = True
            self.delete_item(key[0], key[1] if self.has_range_key else None)
            self._expiring = False

    def index(self, name: str | None, now: float, consistent: bool = False) -> Index:
        if name is None:
            return self._own_index
        self.get_index(name, error_if_not=True)
        if name in self.backfilling:
            raise MockValidationException(f"Cannot read from backfilling global secondary index: {name}")
        if consistent:
            raise MockValidationException("Consistent reads are not supported on global secondary indexes")
        lagging = self._lagging[name]
        while lagging and lagging[0][0] <= now:
            self.by_name[name].put(*lagging.popleft()[1:])
        return self.by_name[name]

    def query(  # type: ignore[override]
        self,
        hash_key: DynamoType,
        comparison: str | None,
        bounds: list[DynamoType],
        limit: int | None,
        after: Image | None,
        forward: bool,
        projection: list[list[str]] | None,
        index_name: str | None,
        consistent: bool,
        condition: Any,
        **_: Any,
    ) -> Page:
        index = self.index(index_name, self._running.current.now, consistent)
        items = index.query(hash_key.cast_value, comparison, [bound.cast_value for bound in bounds], after, forward)
        return self._page(items, index_name, limit, condition, projection)

    def scan(  # type: ignore[override]
        self,
        _filters: object,
        limit: int | None,
        after: Image | None,
        condition: Any,
        index_name: str | None,
        consistent: bool,
        projection: list[list[str]] | None,
        segments: tuple[int, int] | tuple[None, None],
    ) -> Page:
        items = self.index(index_name, self._running.current.now, consistent).scan(after)
        in_segment = (item for item in items if item.is_within_segment(segments))
        return self._page(in_segment, index_name, limit, condition, projection)

    def _page(
        self,
        items: Iterable[Item],
        index_name: str | None,
        limit: int | None,
        condition: Any,
        projection: list[list[str]] | None,
    ) -> Page:
        read: list[Item] = []
        size, last_key, projected = 0, None, self._projected(index_name)
        for item in items:
            read.append(_only(projected, item) if projected else item)
            size += read[-1].size()
            # Like DynamoDB, it doesn't look ahead: a full page has a next one, which may be empty.
            if len(read) == limit or size >= RESULT_SIZE_LIMIT:
                last_key = self._get_last_evaluated_key(item, index_name)
                break
        found = [item.project(projection) if projection else item for item in read if condition.expr(item)]
        return found, len(read), last_key

    def _projected(self, index_name: str | None) -> set[str] | None:
        if index_name is None or (index := self.get_index(index_name)).projection["ProjectionType"] == "ALL":
            return None
        return {*self.table_key_attrs, *index.schema_key_attrs, *index.projection.get("NonKeyAttributes", ())}


def _only(names: set[str], item: Item) -> Item:
    part = Item(item.hash_key, item.range_key, {})
    part.attrs = {name: value for name, value in item.attrs.items() if name in names}  # type: ignore[assignment]
    return part
