"""From a value to an item and back.

An item is its key, a format `v`, a revision `rev`, its value as JSON text in `doc`, and whatever an index, a filter or
TTL needs. One text attribute is far cheaper to send and parse than thirty typed ones.

`v` is the earliest format whose code can read the item. So the functions from before a deploy, or after a rollback,
go on using all that they understand, and leave the rest alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from pydantic import ValidationError

from lull.config.channels import OPTIONAL
from lull.config.recipient import Recipient
from lull.domain.bundles import Group
from lull.domain.contact import Contact
from lull.domain.control import Controlled
from lull.domain.fan_out import FanOut, Stretch
from lull.domain.hold_queue import HoldQueue, Page
from lull.domain.membership import Membership
from lull.domain.message import Message
from lull.domain.pacing import Turns
from lull.domain.seen import SeenByAnyone, Sightings
from lull.domain.sequence import Milestone
from lull.domain.subject import Subject
from lull.domain.tenants import SavedTenant
from lull.domain.values import Stored, Value
from lull.store import message_codec
from lull.store.errors import Damaged, NewerFormat
from lull.store.table import Item, Key, key_of, typed

FORMAT = 2

_NEW_IN_FORMAT_2 = (
    *(Page, SavedTenant, Group, Sightings, SeenByAnyone, Milestone),
    *(Membership, FanOut, Stretch, Turns, Controlled),
)

V = TypeVar("V", bound=Value)


def encode(key: Key, value: Value, **attributes: str | int) -> Item:
    if isinstance(value, Message):
        return item(key, message_codec.write(value), FORMAT, **attributes)
    doc = value.model_dump_json(exclude_defaults=True, exclude={"rev"})
    return item(key, doc, FORMAT if _is_beyond_format_1(value) else 1, **attributes)


def _is_beyond_format_1(value: Value) -> bool:
    match value:
        case HoldQueue():
            return bool(value.sealed.pages) or any(place.channel in OPTIONAL for place in value.places)
        case Subject():
            reminders = value.reminders.values()
            if value.tenant or any(each.topics or each.fanned_out for each in reminders):
                return True
            return any(channel in OPTIONAL for each in reminders for channel in each.channels + each.opt_in_channels)
        case Contact() if value.stops:
            return True
        case Contact(recipient=Recipient() as it):
            newer = it.slack or it.webhook or value.signing or it.muted or it.frequency or it.tenants
            return bool(newer) or any(each.platform == "web" for each in it.devices)
    return isinstance(value, _NEW_IN_FORMAT_2)


def item(key: Key, doc: str, v: int, **attributes: str | int) -> Item:
    return typed(pk=key[0], sk=key[1], v=v, doc=doc, **attributes)


def decode(kind: type[V], stored: Item) -> V:
    """Raises `Unreadable`."""
    with reading(stored) as doc:
        rev = stored["rev"]["S"] if "rev" in stored else ""
        if issubclass(kind, Message):
            _, stem, channel = key_of(stored)[1].split("#")
            return cast(V, message_codec.read(doc, stem, channel, rev))
        value = kind.model_validate_json(doc)
        return value.but(rev=rev) if isinstance(value, Stored) else value


@contextmanager
def reading(stored: Item) -> Iterator[str]:
    """Gives the item's text, and turns whatever goes wrong with it into `Unreadable`."""
    try:
        if "v" in stored and int(stored["v"]["N"]) > FORMAT:  # an index holds no `v`
            raise NewerFormat(stored["v"]["N"])
        yield stored["doc"]["S"]
    except ValidationError as error:
        only_unknown = all(problem["type"] == "extra_forbidden" for problem in error.errors())
        raise (NewerFormat if only_unknown else Damaged)() from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise Damaged from error
