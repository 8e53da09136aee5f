"""The loaded policy, and the questions that the pipeline asks of it."""

import hashlib
import json
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import takewhile
from zoneinfo import ZoneInfo

from lull.config import waits, zones
from lull.config.channels import TRAITS
from lull.config.classes import ClassOptions
from lull.config.files import PolicyFiles
from lull.config.frequencies import IMMEDIATE, Frequency
from lull.config.mirrors import meaning
from lull.config.outcomes import Kind
from lull.config.places import country_of
from lull.config.providers import ProviderEntry, with_defaults
from lull.config.recipient import Recipient
from lull.config.routes import Route
from lull.config.schedules import Window
from lull.config.vocabulary import Channel, Refused
from lull.config.wording import quote, suggest
from lull.domain.message import Message
from lull.domain.outcome import Target
from lull.domain.wall_clock import latest
from lull.domain.windows import Calendar, Layer

# Calendars do arithmetic on each side of an instant, which must stay inside datetime's range.
_FIRST_YEAR, _LAST_YEAR = 1000, 9000

# Nothing is known of a class that a deploy removed, so its content is treated with care.
_REMOVED_CLASS = ClassOptions.model_construct(sensitive=True)


class Policy(PolicyFiles):
    def next_open(self, at: datetime, timezone: str | None = None, schedule: str | None = None) -> datetime:
        """`at` if that instant is open, else the end of its quiet window, in UTC. Ignores clock_skew."""
        if not isinstance(at, datetime) or at.utcoffset() is None:
            raise Refused(f"{quote(str(at))} is not a datetime with an offset; give it a tzinfo")
        if not _FIRST_YEAR <= at.year <= _LAST_YEAR:
            raise Refused(f"{quote(str(at))} is not between the years {_FIRST_YEAR} and {_LAST_YEAR}")
        if schedule is not None and schedule not in self.window.schedules:
            raise Refused(f"unknown schedule {quote(schedule)}{suggest(schedule, self.window.schedules)}")
        name = None if timezone is None else zones.zone_name(timezone)
        hold = self._calendar(name, self.window.schedule_or_default(schedule), (), None, None).hold(at, timedelta(0))
        return at if hold is None else hold.until

    def calendar(self, recipient: Recipient, class_: str, channel: Channel) -> Calendar:
        held = self.holds(class_, channel)
        spared = class_ in self.window.channels[channel].except_ or TRAITS[channel].is_machine  # by a pause
        return self._calendar(
            recipient.timezone,
            self.window.schedule_or_default(recipient.schedule) if held else None,
            recipient.quiet_hours if held else (),
            self.window.class_schedule(class_, recipient.country),
            None if spared else recipient.paused_until,
        )

    def holds(self, class_: str, channel: Channel) -> bool:
        """Whether the recipient's own windows count, by the channel table."""
        rule = self.window.channels[channel]
        if rule.hold != "marketing":
            return rule.hold == "all" and class_ not in rule.except_
        # A class that a deploy removed may have been marketing.
        return self.is_marketing(class_) or class_ not in self.classes

    def on_own_clock(self, naive: datetime, timezone: str | None) -> datetime:
        """The instant of a wall-clock time. Like a window's end, it is never early."""
        return latest(_in_range(naive), self._zone(timezone), self.window.dst_policy.gap)

    def frequencies(self, class_: str) -> dict[str, Frequency]:
        """Those that a recipient may choose for the class."""
        return self._frequencies.get(class_, {})

    def frequency(self, recipient: Recipient, class_: str, channel: Channel) -> str:
        """The name of the one that applies. A choice that a deploy has made unworkable gives way to the default."""
        if TRAITS[channel].is_inbox or not (offered := self.frequencies(class_)):
            return IMMEDIATE
        chosen = (*map(recipient.frequency.get, (f"{class_}/{channel}", class_)), self.options(class_).frequency)
        return next((name for name in chosen if name and (name in offered or name == IMMEDIATE)), IMMEDIATE)

    def next_time(self, frequency: Frequency, after: datetime, timezone: str) -> datetime:
        today = after.astimezone(self._zone(timezone)).date()
        days = (today + timedelta(days=ahead) for ahead in range(-1, 9))
        local = (datetime.combine(day, time.fromisoformat(frequency.at)) for day in days)
        times = (self.on_own_clock(each, timezone) for each in local if each.weekday() in frequency.weekdays)
        return next(at for at in times if at > after)

    def may_bundle(self, class_: str, channel: Channel) -> bool:
        return not TRAITS[channel].is_inbox and bool(self.options(class_).batch or self.frequencies(class_))

    def options(self, class_: str) -> ClassOptions:
        return self.classes.get(class_, _REMOVED_CLASS)

    @cached_property
    def providers(self) -> dict[Channel, tuple[ProviderEntry, ...]]:
        """Only of the channels that have any."""
        return with_defaults(self.profile.providers)

    def providers_for(self, channel: Channel, class_: str, to: Target) -> list[ProviderEntry]:
        entries = self.providers.get(channel, ())
        country = country_of(to.address) if any(entry.countries for entry in entries) else None
        return [entry for entry in entries if entry.takes(class_, to.platform, country)]

    @cached_property
    def rates(self) -> dict[Channel, float]:
        """A backlog goes at the pace of the slowest provider that is first for some of it."""
        rates = {}
        for channel, entries in self.providers.items():
            limited = sum(1 for _ in takewhile(lambda entry: entry.is_limited, entries))
            if its := [rate for e in entries[: limited + 1] if (rate := e.rate or self.profile.rates.get(channel))]:
                rates[channel] = min(its)
        return rates

    @cached_property
    def rates_to_ask(self) -> tuple[Channel, ...]:
        """The channels with no rate whose provider reports its quota, as only SES does."""
        is_ses = Channel.EMAIL not in self.rates and self.providers[Channel.EMAIL][0].use == "ses"
        return (Channel.EMAIL,) if is_ses and self.routes_using(Channel.EMAIL) else ()

    def routes_using(self, channel: Channel) -> list[str]:
        """Their names. An opt-in or a fallback channel counts."""
        return [route.name for route in self.routes if any(channel in send.all_channels for send in route.sends)]

    def has_template(self, message: Message) -> bool:
        name, templates = message.template, self.templates
        return name in templates.names and message.template_version in templates.versions(name)

    def is_marketing(self, class_: str) -> bool:
        return class_ in self.window.marketing_blocked_classes

    def is_urgent(self, class_: str) -> bool:
        return class_ in self.window.urgent_classes

    def routes_for(self, source: str, detail_type: str) -> tuple[Route, ...]:
        return self._routes_by_event.get((source, detail_type), ())

    def urgent_routes(self) -> tuple[Route, ...]:
        return tuple(route for route in self.routes if route.notify and self.is_urgent(route.notify.class_))

    @cached_property
    def schedule_fingerprint(self) -> str:
        """Changes when a held message's open time or fate may have."""
        window = {key: meaning(key, value) for key, value in self.window}
        facts = [
            window,
            self.profile.default_timezone,
            self.profile.clock_skew,
            zones.VERSION,
            self.profile.renamed,
            list(self.providers),
            {name: [it.frequency, list(self.frequencies(name))] for name, it in self.classes.items() if it.digest},
        ]
        return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:16]

    @cached_property
    def asks_if_seen(self) -> bool:
        return any(route.notify.asks_if_seen for route in self.routes if route.notify)

    def reports(self, kind: Kind) -> bool:
        return bool(self.profile.outcomes and kind in self.profile.outcomes.kinds)

    @cached_property
    def longest_sequence(self) -> timedelta:
        notifies = (route.notify for route in self.routes if route.notify)
        return max((sum((step.after for step in it.then), timedelta()) for it in notifies), default=timedelta())

    @cached_property
    def _frequencies(self) -> dict[str, dict[str, Frequency]]:
        return {name: waits.choosable(self.window, name, it) for name, it in self.classes.items() if it.digest}

    @cached_property
    def _routes_by_event(self) -> dict[tuple[str, str], tuple[Route, ...]]:
        index: dict[tuple[str, str], tuple[Route, ...]] = {}
        for route in self.routes:
            for event in {(route.source, detail_type) for detail_type in route.detail_type}:
                index[event] = (*index.get(event, ()), route)
        return index

    @cached_property
    def _calendar(self) -> Callable[..., Calendar]:
        """Recipients with the same settings share a calendar, and so the days that it has worked out."""
        return lru_cache(maxsize=2048)(self._build_calendar)

    def _build_calendar(
        self,
        timezone: str | None,
        schedule: str | None,
        quiet_hours: tuple[Window, ...],
        class_schedule: str | None,
        paused_until: datetime | None,
    ) -> Calendar:
        schedules = self.window.schedules
        layers = (
            Layer(f"schedule {schedule}", schedules[schedule] if schedule else ()),
            Layer("quiet_hours", quiet_hours),
            Layer(f"class schedule {class_schedule}", schedules[class_schedule] if class_schedule else ()),
        )
        if paused_until:
            paused_until = _in_range(paused_until)
            paused_until = (
                paused_until.astimezone(UTC) if paused_until.tzinfo else self.on_own_clock(paused_until, timezone)
            )
        in_use = tuple(layer for layer in layers if layer.windows)
        return Calendar(self._zone(timezone), self.window.dst_policy.gap, in_use, paused_until)

    def _zone(self, name: str | None) -> ZoneInfo:
        try:
            return zones.zone(name or self.profile.default_timezone)
        except Refused:  # stored under a tzdata release that knew it
            return zones.zone(self.profile.default_timezone)


def _in_range(moment: datetime) -> datetime:
    if _FIRST_YEAR <= moment.year <= _LAST_YEAR:
        return moment
    return moment.replace(year=min(max(moment.year, _FIRST_YEAR), _LAST_YEAR), day=1)
