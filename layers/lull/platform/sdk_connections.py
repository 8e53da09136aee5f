"""HTTP connections on which a request that never left can't pass for one that went unanswered.

botocore has no setting for either case, so its clients are given these connection classes.
"""

import socket
from datetime import datetime
from typing import Any

from botocore import awsrequest
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError

from lull.platform import clock, sockets


class _Careful(HTTPConnection):
    idle_seconds: float
    _answered_at: datetime | None = None

    def connect(self) -> None:
        if isinstance(self, HTTPSConnection) and self.ca_certs:  # urllib3 would read that file for each connection.
            self.ssl_context, self.ca_certs = sockets.trusting(self.ca_certs), None
        try:
            super().connect()
        except OSError as error:  # urllib3 would report a failed TLS handshake as it does a failed read.
            raise NewConnectionError(self, f"Failed to establish a new connection: {error}") from error

    def _new_conn(self) -> socket.socket:
        """In a hurry. urllib3 would give the whole timeout to each address, and again to the handshake."""
        if (call := sockets.allowance.get(None)) is None:
            return super()._new_conn()
        with sockets.within(call.connect_seconds):
            return sockets.dial(self._dns_host, self.port)

    def getresponse(self) -> Any:
        response = super().getresponse()
        self._answered_at = clock.now()
        return response

    @property
    def is_connected(self) -> bool:
        """The pool asks before each reuse. A connection dropped while the function was frozen still looks open."""
        if self._answered_at and (clock.now() - self._answered_at).total_seconds() > self.idle_seconds:
            return False
        return super().is_connected


def install(client: Any, idle_seconds: float) -> None:
    """Call it before the client's first request."""
    pools: dict[str, Any] = {"http": awsrequest.AWSHTTPConnectionPool, "https": awsrequest.AWSHTTPSConnectionPool}
    for scheme, pool in pools.items():
        connection = type("Connection", (_Careful, pool.ConnectionCls), {"idle_seconds": idle_seconds})
        careful = type(pool.__name__, (pool,), {"ConnectionCls": connection})
        client._endpoint.http_session._pool_classes_by_scheme[scheme] = careful
