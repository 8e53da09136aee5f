"""A recipient as stored: what they saved, and what providers have told us since."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from pydantic import Field, model_validator

from lull.config.recipient import Device, Recipient
from lull.domain import parts
from lull.domain.origins import Origins
from lull.domain.signing import Signing
from lull.domain.values import Stored, Value, digest

# A change to any of these can move a held or scheduled message.
TIMING_FIELDS = ("timezone", "schedule", "quiet_hours", "paused_until", "country", "frequency")
BELIEVABLE = timedelta(minutes=1)  # how far ahead of ours another clock may be
IMPORTED = 0.0  # stands for the time of a device that only an import has given, so that any registration is later
REFUSALS = 16
MAX_ERROR = 400  # characters of a refusal that are kept


def is_later(stamp: float, than: float, now: datetime) -> bool:
    """A producer's wrong date must not win against all that follows it."""
    return than < stamp <= (now + BELIEVABLE).timestamp()


class Refusal(Value):
    """A field that an event gave, and that was not saved, or not all of it."""

    field: str
    at: datetime  # the event's time
    error: str

    @classmethod
    def of(cls, field: str, at: datetime, error: str) -> Self:
        return cls(field=field, at=at, error=error if len(error) <= MAX_ERROR else f"{error[:MAX_ERROR]}...")


def with_refusal(refused: tuple[Refusal, ...], new: Refusal) -> tuple[Refusal, ...]:
    if new in refused:
        return refused
    return (*(each for each in refused if each.field != new.field or each.at >= new.at), new)[-REFUSALS:]


def standing(refused: tuple[Refusal, ...], stamps: Mapping[str, float]) -> tuple[Refusal, ...]:
    return tuple(each for each in refused if each.at.timestamp() >= stamps.get(each.field, 0))


class Stop(Value):
    """A number's last STOP, or the START that took it back."""

    holds: bool
    at: datetime


class Contact(Stored):
    # First, and `id` first within it: a filter on the table's stream matches the start of the stored text.
    recipient: Recipient | None = None  # None after erasure
    saved_at: datetime | None = None
    # field -> when a service last set it, so that the newest change wins
    stamps: dict[str, float] = Field(default_factory=dict)
    unusable: tuple[str, ...] = ()  # digests of addresses and tokens that bounced, or were invalid or disabled
    stops: dict[str, Stop] = Field(default_factory=dict)  # by the digest of the number
    endpoints: dict[str, str] = Field(default_factory=dict)  # digest of a token -> its endpoint at the provider
    # as `devices`, for the last few removed: erasure must find them
    former_devices: dict[str, str | None] = Field(default_factory=dict)
    # digest of a token -> when it came or went, if not with the whole list
    device_stamps: dict[str, float] = Field(default_factory=dict)
    erased_at: datetime | None = None  # outlives later saves
    dated_links_only: bool = False  # the erasure is later than every page link that carries no time
    origins: Origins | None = None
    refused: tuple[Refusal, ...] = ()
    signing: Signing | None = None  # of their webhooks, once the secret has been rotated

    @model_validator(mode="after")
    def _each_device_once(self) -> Self:
        """A stored profile may hold one APNs token in two letter cases."""
        if self.recipient is None or len(devices := self.recipient.devices) < 2:
            return self
        once = tuple({device.spellings[0]: device for device in devices}.values())
        return self if len(once) == len(devices) else self.with_devices(once)

    # ---- Saving

    def saving(self, recipient_id: str, fields: Mapping[str, Any], now: datetime, as_of: datetime | None) -> Self:
        """A service's save.

        With `as_of` it comes from an event, which gives way to a newer save, and to the recipient's own choice if it
        says nothing new.
        """
        stamp, before, origins = (as_of or now).timestamp(), self.profile(recipient_id), self.known_origins
        # No part goes by this stamp. It says only whether an earlier refusal of `tenants` still stands.
        whole = {"tenants": max(stamp, self.stamps.get("tenants", 0))} if "tenants" in fields else {}
        fields, stored = parts.split(fields, before), partial(parts.value_of, before)
        if as_of:
            fields = {f: value for f, value in fields.items() if not is_later(self.stamps.get(f, 0), stamp, now)}
        values = {field: value for field, value in fields.items() if field != "devices"}
        if as_of:
            earliest = min((self.stamps.get(field, stamp) for field in fields), default=stamp)
            heard = origins.hearing(values)
            values = {f: origins.after_event(f, stored(f), new, stamp, earliest) for f, new in values.items()}
            origins = heard
        changed = [field for field, value in values.items() if value != stored(field)]
        contact = self._setting(before, values, origins.overruling(changed), now)
        if "devices" in fields:
            contact = contact._listing(fields["devices"], stamp, now, late=as_of is not None)
        return contact.stamping(dict.fromkeys(fields, stamp) | whole)

    def choosing(self, recipient_id: str, fields: Mapping[str, Any], now: datetime) -> Self:
        """The recipient's own save: on their page, by unsubscribing, muting or complaining."""
        fields = parts.split(fields, before := self.profile(recipient_id))
        return self._setting(before, fields, self.known_origins.choosing(before, fields, now.timestamp()), now)

    def stamping(self, stamps: Mapping[str, float]) -> Self:
        """What was refused of a field is forgotten once a later value has been saved."""
        return self.but(stamps=self.stamps | dict(stamps), refused=standing(self.refused, stamps))

    def refusing(self, refusal: Refusal) -> Self:
        return self.but(refused=with_refusal(self.refused, refusal))

    def _setting(self, before: Recipient, values: Mapping[str, Any], origins: Origins, now: datetime) -> Self:
        after = parts.with_values(before, values)
        origins = origins.replacing(before, after, (f for f in values if f in self.stamps or parts.value_of(before, f)))
        return self.but(origins=origins, saved_at=now).holding(after)

    def holding(self, recipient: Recipient) -> Self:
        """What we knew of an address goes when the address does."""
        gone = _addresses(self.recipient) - _addresses(recipient)
        return self.but(
            recipient=recipient,
            former_devices=self.former_devices | {token: arn for token, arn in self.devices.items() if token in gone},
            unusable=tuple(address for address in self.unusable if address not in gone),
            stops={number: stop for number, stop in self.stops.items() if number not in gone},
            endpoints={token: arn for token, arn in self.endpoints.items() if token not in gone},
        )

    def profile(self, recipient_id: str) -> Recipient:
        return self.recipient or Recipient(id=recipient_id)

    @property
    def known_origins(self) -> Origins:
        return self.origins or Origins.guessed(self.stamps)

    @property
    def standing_refusals(self) -> list[Refusal]:
        """Without those of events that came late, after a newer value had been saved."""
        return list(standing(self.refused, self.stamps))

    @property
    def timing(self) -> tuple[Any, ...] | None:
        return tuple(getattr(self.recipient, name) for name in TIMING_FIELDS) if self.recipient else None

    # ---- Addresses and devices

    def without_use_of(self, address: str) -> Self:
        return self if digest(address) in self.unusable else self.but(unusable=(*self.unusable, digest(address)))

    def hearing(self, number: str, stop: Stop) -> Self:
        """The later word stands, whichever comes first, and STOP wins a tie."""
        last = self.stops.get(key := digest(number))
        return (
            self
            if last and (last.at, last.holds) >= (stop.at, stop.holds)
            else self.but(stops=self.stops | {key: stop})
        )

    def can_use(self, address: str) -> bool:
        if self.stops and (stop := self.stops.get(digest(address))) and stop.holds:
            return False
        return not self.unusable or digest(address) not in self.unusable

    @property
    def devices(self) -> dict[str, str | None]:
        """Digest of each device's token -> its endpoint at the provider, if it has one."""
        tokens = (digest(device.token) for device in self.held)
        return {token: self.endpoints.get(token) or self.former_devices.get(token) for token in tokens}

    @property
    def held(self) -> tuple[Device, ...]:
        return self.recipient.devices if self.recipient else ()

    def as_held(self, device: Device) -> Device:
        """In the letter case that is stored, since its endpoint, its owner and its retries go by that."""
        token = next((each.token for each in self.held if each.token in device.spellings), device.token)
        return Device(platform=device.platform, token=token)

    def device_stamp(self, device: Device) -> float:
        """When it last came or went."""
        own = [self.device_stamps[token] for token in map(digest, device.spellings) if token in self.device_stamps]
        return max(own, default=self.stamps.get("devices", 0))

    def with_devices(self, devices: tuple[Device, ...], stamps: Mapping[str, float] | None = None) -> Self:
        """`stamps` says when those that come or go do so, by token."""
        if self.recipient is None:
            return self
        contact = self.holding(self.recipient.model_copy(update={"devices": devices}))
        moved = {digest(token): stamp for token, stamp in (stamps or {}).items()}
        # Even one that was never here: its registration may be on its way.
        absent = dict.fromkeys(moved.keys() - contact.devices.keys() - contact.former_devices.keys())
        return contact.but(device_stamps=self.device_stamps | moved, former_devices=contact.former_devices | absent)

    def _listing(self, listed: tuple[Device, ...], stamp: float, now: datetime, *, late: bool) -> Self:
        """A whole list. One that may be `late` leaves alone each device that has come or gone since."""
        newer = {token: at for token, at in self.device_stamps.items() if late and is_later(at, stamp, now)}

        def has_moved(device: Device) -> bool:
            return any(digest(token) in newer for token in device.spellings)

        devices = (*(self.as_held(each) for each in listed if not has_moved(each)), *filter(has_moved, self.held))
        return self.with_devices(devices).but(device_stamps=newer)


class TokenOwner(Stored):
    recipient: str
    since: float = IMPORTED  # when they registered it, as in `Contact.stamps`
    endpoint: str | None = None  # one that a former owner left at the provider


class FormerDevice(Stored):
    """An entry of `Contact.former_devices` for which the profile had no more room."""

    token: str  # its digest
    endpoint: str | None = None


def _addresses(recipient: Recipient | None) -> set[str]:
    if recipient is None:
        return set()
    addresses = (
        recipient.email,
        recipient.phone,
        recipient.slack,
        recipient.webhook,
        *(device.token for device in recipient.devices),
    )
    return {digest(address) for address in addresses if address}
