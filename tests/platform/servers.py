"""A stand-in for any HTTPS service, on loopback, with a certificate authority of its own.

    from tests.platform.servers import https  # noqa: F401

    def test_it(https):
        https.answer(202, {"id": "1"})
        transport.send(HttpRequest("POST", "https://api.example.com/send", body=b"{}"))
        assert https.requests[0].json == {}

While it runs, every name and port leads to it, and its address counts as public.
"""

import json
import os
import socket
import ssl
import threading
from collections import deque
from contextlib import contextmanager, suppress
from email.message import Message
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
import trustme

from lull.platform import addresses, aws, aws_call, exchange, sdk, sockets

LOOPBACK = "127.0.0.1"
_FOREIGN = ("_PROXY", "_CA_BUNDLE")


@cache
def authority():
    return trustme.CA()


@cache
def certified(host, by=None):
    """A server's TLS context."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (by or authority()).issue_cert(host).configure_cert(context)
    return context


def lead_to(monkeypatch, port):
    """Sends every connection of the transport's to that port on loopback, and has it trust `authority` alone."""
    context = ssl.create_default_context(cadata=authority().cert_pem.bytes().decode())
    context.sslsocket_class = sockets.tls_context().sslsocket_class
    monkeypatch.setattr(sockets, "tls_context", lambda authorities=None: context)
    monkeypatch.setattr(sockets, "look_up", lambda *_: [(socket.AF_INET, (LOOPBACK, port))])


def be_lambda(monkeypatch, **settings):
    """An environment with dummy credentials, and nothing of this machine's that bears on an AWS call."""
    for name in [name for name in os.environ if name.upper().startswith("AWS_") or name.upper().endswith(_FOREIGN)]:
        monkeypatch.delenv(name)
    usual = {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy", "DEFAULT_REGION": "us-east-1"}
    for name, value in (usual | {"EC2_METADATA_DISABLED": "true"} | settings).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    forget_clients()


def forget_clients():
    aws.reset()
    sdk.session.cache_clear()
    sdk.build.cache_clear()


class Seen(NamedTuple):
    method: str
    url: str
    headers: Message  # found by name in any case
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class StandIn(ThreadingHTTPServer):
    """Gives the answers that were queued, in turn, and after them what `respond` returns."""

    request_queue_size = 64

    def __init__(self):
        super().__init__((LOOPBACK, 0), _Exchange)
        self.port, self.requests, self.connections = self.server_address[1], [], []
        self.respond = lambda seen: (200, {}, {})  # status, body (bytes, text or JSON), headers
        self.certificate_for = certified
        self.closing, self._queued = threading.Event(), deque()

    def answer(self, status, body=b"", headers=None):
        self._queued.append(lambda exchange: exchange.reply(status, body, headers))

    def hang_up(self):
        """Takes the next request, and closes without a word."""
        self.write([])

    def stay_silent(self):
        """Takes the next request, and never answers. Shorten `limits.LONGEST_CALL_SECONDS` first."""
        self.write([b""], pause=60)

    def write(self, pieces, pause=0):
        """Answers the next request with these very bytes, pausing after each piece, and closes."""

        def act(exchange):
            exchange.close_connection = True
            for piece in pieces:
                exchange.wfile.write(piece)
                if self.closing.wait(pause):
                    return

        self._queued.append(act)

    def act(self, exchange, seen):
        self.requests.append(seen)
        if self._queued:
            self._queued.popleft()(exchange)
        else:
            exchange.reply(*self.respond(seen))

    def finish_request(self, request, client_address):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.sni_callback = lambda sock, host, _: setattr(sock, "context", self.certificate_for(host or LOOPBACK))
        self.connections.append(client_address)
        with suppress(OSError), context.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def take(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.act(self, Seen(self.command, f"https://{self.headers['Host']}{self.path}", self.headers, body))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = take

    def reply(self, status, body=b"", headers=None):
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(monkeypatch):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        lead_to(monkeypatch, server.port)
        is_public = addresses.is_public
        monkeypatch.setattr(addresses, "is_public", lambda address: address == LOOPBACK or is_public(address))
        try:
            yield server
        finally:
            exchange.pool.clear()
            aws_call.pool.clear()
            server.closing.set()
            server.shutdown()


@pytest.fixture
def https(monkeypatch):
    with standing_in(monkeypatch) as server:
        yield server
