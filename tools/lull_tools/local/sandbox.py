"""Cuts the process off from real AWS, the providers and the real clock for a while, then puts everything back."""

import gc
import os
import random
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import boto3
import botocore.endpoint
from botocore.loaders import Loader
from botocore.retries.quota import RetryQuota
from moto.core.base_backend import BackendDict
from moto.core.model_instances import reset_model_data
from moto.dynamodb import comparisons
from moto.dynamodb.models import table
from moto.dynamodb.models.dynamo_type import Item

from lull.platform import aws, aws_call, clock, sdk, transport
from lull.store import details
from lull_tools.local import clients
from lull_tools.local.agenda import moment
from lull_tools.local.clients import Connection
from lull_tools.local.conditions import CachingParser
from lull_tools.local.invocation import Running
from lull_tools.local.outside import Outside
from lull_tools.local.tables import SizedItem
from lull_tools.local.template import REGION

_FOREIGN = ("AWS_", "BOTO_", "LULL_", "MOTO_", "POWERTOOLS_", "REQUESTS_", "_X_AMZN_")
_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_REGION": REGION,
    "AWS_DEFAULT_REGION": REGION,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "BOTO_CONFIG": os.devnull,
}


@contextmanager
def sandbox(connection: Connection, outside: Outside, running: Running, seed: int) -> Iterator[None]:
    if Connection.current:
        raise RuntimeError("Another World is open in this process. Close it first.")

    def sleep(seconds: float) -> None:
        running.current.spend(seconds)

    replacements: list[tuple[Any, str, Any]] = [
        (Connection, "current", connection),
        (botocore.endpoint.Endpoint, "_send", connection.send),
        (botocore.endpoint, "time", SimpleNamespace(sleep=sleep)),
        (Loader, "CUSTOMER_DATA_PATH", os.devnull),  # otherwise ~/.aws/models
        # On AWS each worker has a quota of its own. Here, one outage would drain it for every later run.
        (RetryQuota, "acquire", lambda _quota, _amount: True),
        (sdk, "session", clients.session),
        (sdk, "build", clients.build),
        (aws_call, "attempt", connection.attempt),
        (transport, "send", outside.send),
        (transport, "get_ready", outside.get_ready),
        (boto3, "DEFAULT_SESSION", None),
        (clock, "now", lambda: moment((worker := running.current).now + worker.clock_offset)),
        (clock, "sleep", sleep),
        (comparisons, "ConditionExpressionParser", CachingParser),
        (table, "Item", SizedItem),
        # moto would keep every version of every item.
        *((kind, "instances_tracked", deque(maxlen=0)) for kind in (Item, SizedItem)),
    ]
    own = {k: v for k, v in os.environ.items() if not (k.startswith(_FOREIGN) or k.lower().endswith("_proxy"))}
    with ExitStack() as undo:
        undo.enter_context(patch.dict(os.environ, own | _ENVIRONMENT, clear=True))
        aws.reset()
        undo.callback(aws.reset)
        undo.callback(reset_model_data)
        undo.callback(details._text.cache_clear)  # The next World has a table of the same name.
        undo.callback(BackendDict.reset)
        for owner, name, replacement in replacements:
            undo.enter_context(patch.object(owner, name, replacement))
        # Nearly all that a long run allocates lives to its end, and the collector would walk it again and again.
        undo.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000, 50, 50)
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        yield
