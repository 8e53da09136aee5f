"""botocore's clients, built on first use."""

import threading
from functools import cache
from typing import Any

import botocore.session
from botocore.config import Config

from lull.platform import limits, sdk_connections

_building = threading.Lock()  # A session is not thread-safe; its clients are.


@cache
def session() -> botocore.session.Session:
    """botocore's own: boto3 hands out the same clients, and takes longer to import."""
    return botocore.session.Session()


@cache
def build(service: str, tries: int) -> Any:
    config = Config(
        retries={"mode": "standard", "total_max_attempts": tries},
        connect_timeout=limits.CONNECT_SECONDS,
        read_timeout=limits.READ_SECONDS,
        max_pool_connections=limits.AT_ONCE,
        parameter_validation=False,  # A tenth of each call's CPU, for checks that AWS makes again.
    )
    built = session().create_client(service, config=config)
    sdk_connections.install(built, limits.PROVIDER_IDLE_SECONDS if tries == 1 else limits.IDLE_SECONDS)
    return built


def client(service: str, tries: int) -> Any:
    with _building:
        return build(service, tries)
