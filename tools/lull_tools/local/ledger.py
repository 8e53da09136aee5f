"""Follows the main table's changes: each record's history, and who holds or has held each address."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from lull.domain.contact import Contact
from lull.domain.message import Message
from lull.domain.record import Record
from lull.domain.status import State
from lull.domain.values import digest
from lull.store import changes, message_codec, messages
from lull.store.table import key_of
from lull_tools.local.agenda import moment
from lull_tools.local.invocation import Invocation
from lull_tools.local.tables import Change


@dataclass(frozen=True)
class Version:
    """A record as one write left it."""

    at: datetime
    message: Record


class Written(NamedTuple):
    """A record as it is stored, which takes a fifth of the room."""

    text: str
    stem: str
    channel: str

    @property
    def record(self) -> Record:
        return _read(self)


@lru_cache(maxsize=256)
def _read(written: Written) -> Record:
    return Record.of_all(message_codec.read_row(*written, rev=""))


class Ledger:
    def __init__(self) -> None:
        self._writes: dict[str, list[tuple[float, Written]]] = defaultdict(list)
        self._refs: dict[str, list[str]] = defaultdict(list)  # by the digest of the recipient's id
        self._claims: dict[object, str] = {}
        self._holders: dict[str, dict[str, None]] = defaultdict(dict)  # an ordered set each

    def note(self, change: Change) -> None:
        if (item := change.new) is None or (change.old and change.old.get("doc") == item.get("doc")):
            return
        if changes.kind_of(item) is Message:
            found = messages.ref_of(key_of(item))
            if (ref := str(found)) not in self._writes:
                self._refs[found.owner].append(ref)
            self._writes[ref].append((change.at, Written(item["doc"]["S"], found.stem, found.channel)))
            if item["state"]["S"] == State.SENDING:
                self._claims[change.by.strand] = ref
        elif changes.kind_of(item) is Contact:
            self._note_addresses(json.loads(item["doc"]["S"]))

    def history(self) -> list[list[Version]]:
        """For each record, in the order of their arrival, every version."""
        return list(map(self.versions, self._writes))

    def versions(self, ref: str) -> list[Version]:
        return [Version(moment(at), written.record) for at, written in self._writes[ref]]

    def write_counts(self) -> dict[str, int]:
        """By ref, in the order of arrival. A reader can tell from it which records have changed."""
        return {ref: len(writes) for ref, writes in self._writes.items()}

    def latest(self, ref: str) -> Written | None:
        return self._writes[ref][-1][1] if ref in self._writes else None

    def of(self, recipient: str) -> list[Record]:
        return [self._writes[ref][-1][1].record for ref in self._refs.get(digest(recipient), ())]

    def last_claim(self, worker: Invocation) -> str:
        """The record that this thread last moved to `sending`."""
        return self._claims.get(worker.strand, "")

    def holders(self, address: str) -> dict[str, None]:
        """Recipient ids, the latest to save the address last."""
        return self._holders.get(address, {})

    def _note_addresses(self, profile: dict[str, Any]) -> None:
        recipient = profile.get("recipient") or {}
        tokens = [device["token"] for device in recipient.get("devices", ())]
        for address in filter(None, (*map(recipient.get, ("email", "phone", "slack", "webhook")), *tokens)):
            holders = self._holders[address]
            holders.pop(recipient["id"], None)
            holders[recipient["id"]] = None
