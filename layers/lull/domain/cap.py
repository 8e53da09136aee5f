"""A frequency cap's count, for one recipient, class and channel."""

from datetime import datetime

from lull.domain.message import Message
from lull.domain.status import ENDED, Reason
from lull.domain.values import Stored


class Tally(Stored):
    """A place is taken just before a send, or kept for an older message that is about to go."""

    places: dict[str, datetime] = {}  # stem -> when it last took its place
    needed_until: datetime | None = None


def gave_up_its_place(record: Message | None) -> bool:
    """Whether the message has ended, certainly unseen, or in a digest that another one led and has a place for."""
    if record is None or record.state not in ENDED:
        return False
    if record.digest.leader:
        return True  # It lost a race to lead, after it had taken a place.
    return record.reason not in (None, Reason.OUTCOME_UNKNOWN) and not record.may_have_arrived
