"""Routes for running the stack: dead letters, and what `lull doctor` asks."""

from datetime import datetime
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from lull.app.admin import canary, dead_letters, probes, redrive
from lull.config.schema import FileModel
from lull.config.vocabulary import Channel
from lull.entry.api.base import Answer, Routes
from lull.entry.api.cursors import Cursors
from lull.platform import clock
from lull.store.dead_letters import Box, Reader

MAX_LETTERS = 100

routes = Routes()


class Letter(Answer):
    id: str
    sent_at: datetime
    what: str
    cause: str | None


class Letters(Answer):
    depth: int = Field(description="As SQS estimates it.")
    items: list[Letter]


class Redrive(FileModel):
    queue: Box
    cursor: str | None = Field(None, description="The `next` of the answer before.")


class Redriven(Answer):
    redriven: int
    needless: int = Field(description="Deleted, as there was nothing left to do.")
    kept: int = Field(description="Left in the queue. The next request meets them again.")
    notes: list[Letter] = Field(description="Why, for the first hundred that were not redriven.")
    next: str | None


class Discard(FileModel):
    queue: Box
    ids: list[str] = Field(min_length=1, max_length=MAX_LETTERS)


class Discarded(Answer):
    items: list[Letter]


class ListedProvider(Answer):
    channel: Channel
    name: str
    use: str
    secret: str | None = Field(description="Its name.")
    receipt_path: str | None = Field(description="Where on this API it posts its receipts, if it does.")
    callback_url: str | None = Field(description="The address that it posts to in place of that, if it has one.")


class Trial(Answer):
    channel: Channel
    name: str
    result: str = Field(description="accepted, not_asked, no_receipts, bad_secret or failed.")
    cause: str | None


class AppStatus(Answer):
    origins: list[str]
    issuer: str | None


class Status(Answer):
    stack: str
    bus: str
    outcomes_bus: str | None
    live: bool = Field(description="False if Reach lists the only addresses that may be reached.")
    channels: list[Channel] = Field(description="Those that some route uses.")
    rates: dict[str, float]
    sender: str
    class_senders: list[str] = Field(description="The addresses that classes have in its place.")
    providers: list[ListedProvider] = Field(description="Those that the profile lists.")
    applications: dict[str, str] = Field(description="SNS platform applications, by platform.")
    dead_letters: dict[str, int]
    app: AppStatus | None = Field(description="Null if there is no /me.")


class Canary(Answer):
    id: str
    arrived_at: datetime | None = Field(description="When ingest took it in, if it has.")
    trials: list[Trial] = Field(description="Of the listed providers' credentials, as far as the senders have come.")
    now: datetime


@routes.get("/dead-letters", summary="Describe some of a queue's dead letters, and leave them there")
def list_dead_letters(queue: Box, limit: Annotated[int, Query(ge=1, le=MAX_LETTERS)] = 20) -> Letters:
    depth, found = dead_letters.peek(routes.run, queue, limit)
    return Letters.model_validate({"depth": depth, "items": found})


@routes.post("/redrive", summary="Give a queue's dead letters another try")
def redrive_dead_letters(request: Redrive) -> Redriven:
    cursors = Cursors(redrive.Progress, ("redrive", request.queue))
    report = redrive.redrive(routes.run, request.queue, cursors.read(request.cursor), by=routes.caller)
    return Redriven.model_validate(vars(report) | {"next": cursors.write(report.next)})


@routes.post("/dead-letters/discard", summary="Delete dead letters for good")
def discard_dead_letters(request: Discard) -> Discarded:
    gone = dead_letters.discard(routes.run, request.queue, set(request.ids), by=routes.caller)
    return Discarded.model_validate({"items": gone})


@routes.get("/status", summary="Show the deployed settings that an account must be ready for")
def read_status() -> Status:
    lull = routes.run.lull
    depths = lull.map(lambda box: Reader(lull.queues, box).depth(), list(Box))
    app = lull.policy.profile.app
    return Status(
        stack=lull.env["LULL_STACK"],
        bus=lull.env["LULL_BUS"],
        outcomes_bus=outcomes.bus if (outcomes := lull.policy.profile.outcomes) else None,
        live=lull.reach.only is None,
        channels=list(filter(lull.policy.routes_using, Channel)),
        rates={channel.value: rate for channel, rate in lull.policy.rates.items()},
        sender=lull.policy.profile.email.sender,
        class_senders=sorted({it.email.sender for it in lull.policy.classes.values() if it.email and it.email.sender}),
        providers=[
            ListedProvider(
                channel=channel,
                name=entry.name,
                use=entry.use,
                secret=entry.secret,
                receipt_path=probes.receipt_path(lull.policy, channel, entry),
                callback_url=entry.settings.get("callback_url"),
            )
            for channel, entries in lull.policy.profile.providers.items()
            for entry in entries
        ],
        applications={p: arn for p in ("fcm", "apns") if (arn := lull.env[f"LULL_{p.upper()}_APPLICATION"])},
        dead_letters={box.value: depth for box, depth in zip(Box, depths, strict=True)},
        app=AppStatus(origins=list(app.origins), issuer=app.jwt.issuer if app.jwt else None) if app else None,
    )


@routes.post("/canary", summary="Put an event on the bus that ingest notes, and that reaches no one")
def release_canary() -> Canary:
    now, canary_id = clock.now(), canary.release(routes.run.lull)
    probes.ask(routes.run.lull, canary_id)
    return Canary(id=canary_id, arrived_at=None, trials=[], now=now)


@routes.get("/canary", summary="Say whether a canary has arrived")
def read_canary(id: str) -> Canary:
    lull = routes.run.lull
    trials = [Trial.model_validate(trial) for trial in probes.answers(lull, id)]
    return Canary(id=id, arrived_at=canary.arrived_at(lull, id), trials=trials, now=clock.now())
