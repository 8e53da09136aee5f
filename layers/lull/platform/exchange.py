"""One HTTP request. `http.client` follows no redirect, uses no proxy, unpacks no answer and never sends again."""

import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from http import HTTPStatus, client
from typing import Any, NamedTuple

from lull.platform import limits, sockets
from lull.platform.pool import Pool
from lull.platform.requests import Answer, NoAnswer, Silence

# A recipient's server says what matters in its status, and may not hold a worker with the rest.
UNTRUSTED_BODY_SECONDS = 0.5
PORTS = {"http": client.HTTP_PORT, "https": client.HTTPS_PORT}

_BROKEN = (OSError, client.HTTPException, ValueError)


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int
    # For an untrusted URL: it raises for an address that is barred. No such request rides on a connection without it.
    check: Callable[[str], None] | None = None
    authorities: str | None = None  # a file, in place of the system's


class _Response(client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """`http.client` waits for the final status only after a 100, and not after such as 103 Early Hints."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, HTTPStatus.CONTINUE if status < 200 else status, reason


class Connection(client.HTTPConnection):
    response_class = _Response

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin.host, origin.port)
        self.origin, self.default_port = origin, PORTS[origin.scheme]

    def connect(self) -> None:
        scheme, host, port, check, authorities = self.origin
        self.sock = sockets.connect(host, port, tls=scheme == "https", check=check, authorities=authorities)


pool: Pool[Connection] = Pool(limits.PROVIDER_IDLE_SECONDS)  # for calls that can't be repeated


def send(
    idle: Pool[Connection], origin: Origin, method: str, path: str, headers: Mapping[str, str], body: bytes
) -> Answer | NoAnswer:
    connection = idle.take(origin) or Connection(origin)
    named = any(name.lower() == "user-agent" for name in headers)
    try:
        try:
            connection.request(method, path, body or None, headers if named else {"User-Agent": "Lull", **headers})
        except OSError as error:
            # Its last bytes never left. A server may have refused it by its headers, and hung up.
            with suppress(*_BROKEN):
                if connection.sock and not isinstance(error, TimeoutError):
                    return _read(connection, None)
            connection.close()
            return NoAnswer(Silence.UNREACHABLE, error)
        try:
            return _read(connection, idle)
        except _BROKEN as error:
            return NoAnswer(Silence.UNANSWERED, error)
    except BaseException:
        connection.close()
        raise


def _read(connection: Connection, idle: Pool[Connection] | None) -> Answer:
    untrusted, body, is_whole = connection.origin.check is not None, b"", False
    try:
        with connection.getresponse() as response:
            try:
                with sockets.within(UNTRUSTED_BODY_SECONDS) if untrusted else nullcontext():
                    body, is_whole = _whole_body(response), True
            except _BROKEN:
                if response.status < 300 and not untrusted:
                    raise  # A provider may put its refusal inside a 200.
    finally:
        if idle and is_whole and connection.sock:
            idle.keep(connection.origin, connection)
        else:
            connection.close()
    return answer(response.status, dict(response.headers.raw_items()), body)


def _whole_body(response: client.HTTPResponse) -> bytes:
    most = sockets.allowance.get().most_bytes
    body = response.read(most)  # With no limit, it would set aside all that the server announces.
    if len(body) >= most:
        raise sockets.AnswerTooLarge
    if response.length:
        raise client.IncompleteRead(b"")
    return body


def answer(status: int, headers: Mapping[str, str], body: bytes) -> Answer:
    understood: Any = body.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(understood), dict):
            understood = data
    return Answer.of_http(status, understood, headers)
