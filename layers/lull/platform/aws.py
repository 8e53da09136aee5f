"""AWS clients, shared by every thread. They have the methods of botocore's, and raise its errors."""

from functools import cache, partial
from typing import Any

from lull.platform import aws_call, aws_wire, sockets

TRIES = 3


class Client:
    """The calls that messages make go without botocore, which would double a function's CPU and add half to its start.

    botocore is loaded for any other call, and makes every call in an environment that `aws_wire.endpoint` leaves to it.
    """

    def __init__(self, service: str, tries: int) -> None:
        self._service, self._tries = service, tries
        self._endpoint = aws_wire.endpoint(service)

    def __getattr__(self, method: str) -> Any:
        if self._endpoint and (operation := self._endpoint.service.operations.get(method)):
            return partial(aws_call.call, self._endpoint, operation, self._tries)
        from lull.platform import sdk

        return getattr(sdk.client(self._service, self._tries), method)

    def get_ready(self, method: str) -> None:
        """Does the slow part of a first call."""
        if self._endpoint and method in self._endpoint.service.operations:
            sockets.tls_context(self._endpoint.origin.authorities)
        else:
            getattr(self, method)


@cache
def client(service: str) -> Client:
    """For calls that are safe to repeat."""
    return Client(service, TRIES)


@cache
def provider(service: str) -> Client:
    """For calls that reach a person, which are never sent again."""
    return Client(service, 1)


def reset() -> None:
    """Look at the environment again."""
    client.cache_clear()
    provider.cache_clear()
