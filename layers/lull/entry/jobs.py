"""What each function does with an event. Each imports only what it runs."""

from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from lull.app.context import Context
from lull.app.run import Run
from lull.config.vocabulary import Channel
from lull.entry import queue_batch
from lull.entry.queue_batch import LambdaContext
from lull.platform import aws

Event = dict[str, Any]
Handler = Callable[[Event, Any], Any]


def build(function: str) -> Handler:
    lull = Context.from_env()
    if "LAMBDA_TASK_ROOT" in lull.env:
        aws.client("dynamodb").get_ready("put_item")  # before the first event's time begins to count
    return _BUILDERS[function](lull) if function in _BUILDERS else _sender(lull, Channel(function))


def _ingest(lull: Context) -> Handler:
    from lull.app.ingest.accept import accept

    return partial(queue_batch.handle, lull, accept)


def _sender(lull: Context, channel: Channel) -> Handler:
    from lull.app.deliver.carrier import Carrier
    from lull.app.deliver.sender import deliver

    return partial(queue_batch.handle, lull, partial(deliver, Carrier(channel, lull.policy, lull.env)))


def _feedback(lull: Context) -> Handler:
    from lull.app.receipts import apply, intake

    @cache
    def receipt_route() -> Callable[[Event], dict[str, Any]]:
        from lull.entry.receipt_route import ReceiptRoute

        return ReceiptRoute(lull).respond

    def handle(event: Event, context: LambdaContext) -> dict[str, Any] | None:
        if "requestContext" in event:
            return receipt_route()(event)
        if "awslogs" not in event:
            return queue_batch.handle(lull, apply.apply_all, event, context)
        intake.queue_logs(lull, event["awslogs"]["data"])
        return None

    return handle


def _release(lull: Context) -> Handler:
    from lull.app.schedule import sweep_helpers
    from lull.app.schedule.sweep import sweep

    def handle(event: Event, context: LambdaContext) -> int | None:
        if sweep_helpers.is_asked(event):
            return sweep_helpers.answer(lull, event)
        sweep(Run(lull, context.get_remaining_time_in_millis))
        lull.metrics.flush()
        return None

    return handle


def _reminder(lull: Context) -> Handler:
    from lull.app.schedule.reminders import find_due

    def handle(event: Event, context: LambdaContext) -> None:
        # The scheduled time, so that what a run takes does not depend on how late Scheduler was.
        find_due(Run(lull, context.get_remaining_time_in_millis), datetime.fromisoformat(event["scheduled_time"]))
        lull.metrics.flush()

    return handle


def _stream(lull: Context) -> Handler:
    from lull.app.admin import audit_watch
    from lull.app.schedule import recompute

    def on_stream(run: Run, records: list[Event]) -> str | None:
        follow = audit_watch.on_stream if audit_watch.is_its_stream(run, records) else recompute.on_stream
        return follow(run, records)

    return partial(_stream_batch, lull, on_stream)


def _outcomes(lull: Context) -> Handler:
    from lull.app.outcomes import on_stream

    return partial(_stream_batch, lull, on_stream)


def _stream_batch(
    lull: Context, on_stream: Callable[[Run, list[Event]], str | None], event: Event, context: LambdaContext
) -> dict[str, Any]:
    failed_at = on_stream(Run(lull, context.get_remaining_time_in_millis), event["Records"])
    lull.metrics.flush()
    return {"batchItemFailures": [{"itemIdentifier": failed_at}] if failed_at else []}


def _api(lull: Context) -> Handler:
    from lull.entry.api import app

    return partial(app.handle, lull)


def _page(lull: Context) -> Handler:
    from lull.entry.page.app import Page

    page = Page(lull)
    return lambda event, context: page.respond(event)


def _me(lull: Context) -> Handler:
    from lull.entry.me.app import Me

    return Me(lull).handle


def _live(lull: Context) -> Handler:
    from lull.entry.live import Live

    return Live(lull).handle


_BUILDERS: dict[str, Callable[[Context], Handler]] = {
    "ingest": _ingest,
    "feedback": _feedback,
    "release": _release,
    "reminder": _reminder,
    "stream": _stream,
    "outcomes": _outcomes,
    "api": _api,
    "page": _page,
    "me": _me,
    "live": _live,
}
