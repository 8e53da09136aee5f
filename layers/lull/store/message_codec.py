"""A message's stored text. Each write is billed by the KB, so format 2 keeps it short.

It has the fields of `Record` under short names, and leaves out those at their default and those in the item's key.
Times are microseconds: `accepted_at` since 1970, and the others since that.
"""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from lull.config.vocabulary import Channel
from lull.domain.message import Bundle, Content, File, Message, Sequence
from lull.domain.record import Record, assemble, flatten
from lull.domain.status import Reason, State
from lull.store.errors import NewerFormat

_1970 = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)
_FORMAT_1 = "recipient"  # a name that only it has, since an index gives the text without `v`


class _Form(NamedTuple):
    """Both take the message's `accepted_at` too."""

    write: Callable[[Any, datetime], Any]
    read: Callable[[Any, datetime], Any]


def _as(read: Callable[[Any], Any]) -> _Form:
    return _Form(lambda value, _: value, lambda value, _: read(value))


_TEXT, _NUMBER, _FLAG, _LIST, _MAP = _as(str), _as(int), _as(bool), _as(tuple), _as(dict)
_TIME = _Form(lambda at, base: (at - base) // _TICK, lambda ticks, base: base + ticks * _TICK)
_CONTENT = _Form(
    lambda content, _: content.shared or content.detail,
    lambda it, _: Content.of_all({"detail": None, "shared": None, "shared" if isinstance(it, str) else "detail": it}),
)
_SEQUENCE = _Form(
    lambda sequence, _: sequence.model_dump(mode="json", exclude_defaults=True),
    lambda it, _: Sequence.model_validate(it),
)
_BUNDLE = _Form(
    lambda bundle, base: bundle._replace(due=_TIME.write(bundle.due, base)),
    lambda it, base: Bundle(it[0], _TIME.read(it[1], base), *it[2:]),
)

# Never reuse a short name: stored items keep it.
_FIELDS: dict[str, tuple[str, _Form]] = {
    "recipient": ("r", _TEXT),
    "key": ("k", _TEXT),
    "route": ("ro", _TEXT),
    "class_": ("c", _TEXT),
    "template": ("t", _TEXT),
    "template_version": ("tv", _NUMBER),
    "content": ("d", _CONTENT),
    "accepted_at": ("at", _Form(lambda at, _: (at - _1970) // _TICK, lambda _, base: base)),
    "occurred_at": ("o", _TIME),
    "waited": ("w", _NUMBER),
    "expires_at": ("x", _TIME),
    "send_at": ("sa", _Form(lambda at, _: at.isoformat(), lambda text, _: datetime.fromisoformat(text))),
    "about": ("ab", _TEXT),
    "event": ("ev", _TEXT),
    "reminder": ("rm", _FLAG),
    "supersede": ("su", _FLAG),
    "opt_in": ("oi", _FLAG),
    "bulk": ("b", _FLAG),
    "address": ("ad", _TEXT),
    "guest": ("g", _FLAG),
    "redriven": ("rd", _FLAG),
    "route_timezone": ("rz", _TEXT),
    "route_locale": ("rl", _TEXT),
    "primaries": ("pr", _as(lambda names: tuple(map(Channel, names)))),
    "fallbacks": ("fb", _as(lambda addresses: {Channel(name): it for name, it in addresses.items()})),
    "cc": ("cc", _LIST),
    "attach": ("f", _as(lambda files: tuple(map(File._make, files)))),
    "tenant": ("tn", _TEXT),
    "step": ("st", _NUMBER),
    "unless": ("ul", _TEXT),
    "sequence": ("sq", _SEQUENCE),
    "topics": ("tp", _LIST),
    "fanned_out": ("fo", _FLAG),
    "state": ("s", _as(State)),
    "reason": ("why", _as(Reason)),
    "cause": ("ca", _TEXT),
    "unresolved": ("un", _FLAG),
    "deferred_until": ("h", _TIME),
    "held_by": ("hb", _TEXT),
    "bundle": ("bu", _BUNDLE),
    "next_attempt_at": ("na", _TIME),
    "lease_until": ("le", _TIME),
    "ended_at": ("e", _TIME),
    "dead_lettered": ("dl", _FLAG),
    "timezone": ("z", _TEXT),
    "timezone_defaulted": ("zd", _FLAG),
    "locale": ("l", _TEXT),
    "attempts": ("n", _NUMBER),
    "throttles": ("th", _NUMBER),
    "attempted_at": ("a", _TIME),
    "sent_at": ("se", _TIME),
    "refused_since": ("rf", _TIME),
    "uncertain": ("u", _FLAG),
    "woke_by": ("wk", _TEXT),
    "provider_ids": ("p", _LIST),
    "receipts": ("rc", _MAP),
    "done": ("dn", _LIST),
    "trace": ("tr", _TEXT),
    "sms_parts": ("sp", _NUMBER),
    "provider": ("v", _TEXT),
    "erred": ("er", _TEXT),
    "passed": ("pa", _LIST),
    "digest_of": ("do", _TEXT),
    "digest_template": ("dt", _TEXT),
    "members": ("m", _LIST),
    "doubtful": ("db", _LIST),
    "counted": ("co", _LIST),
    "resends": ("rs", _NUMBER),
    "sent_before": ("sb", _TIME),
}
_BY_SHORT_NAME = {short: (name, form.read) for name, (short, form) in _FIELDS.items()}
_DEFAULTS = {name: field.default for name, field in Record.model_fields.items() if not field.is_required()}
_IN_THE_ITEM = frozenset({"rev", "stem", "channel"})


def write(message: Message) -> str:
    doc = {}
    for name, value in flatten(message).items():
        if name not in _IN_THE_ITEM and value != _DEFAULTS.get(name, ...):
            short, form = _FIELDS[name]
            doc[short] = form.write(value, message.accepted_at)
    return json.dumps(doc, ensure_ascii=False, separators=(",", ":"))


def read(text: str, stem: str, channel: str, rev: str) -> Message:
    return assemble(read_row(text, stem, channel, rev))


def read_row(text: str, stem: str, channel: str, rev: str) -> dict[str, Any]:
    """Every field of `Record`."""
    if _FORMAT_1 in (doc := json.loads(text)):  # It has `Record`'s own names, and ISO 8601 times.
        return flatten(Record.model_validate(doc).but(rev=rev).message)
    base, row = _1970 + doc["at"] * _TICK, _DEFAULTS | {"rev": rev, "stem": stem, "channel": Channel(channel)}
    for short, value in doc.items():
        if short not in _BY_SHORT_NAME:
            raise NewerFormat(short)
        name, read_value = _BY_SHORT_NAME[short]
        row[name] = read_value(value, base)
    return row


def texts_with(key: str) -> tuple[str, str]:
    """One of these is in the text of each message with that key. An event's detail may hold them too."""
    value = json.dumps(key, ensure_ascii=False)
    return f'"key":{value},', f'"k":{value},'
