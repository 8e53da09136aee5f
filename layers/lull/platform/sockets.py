"""Sockets on which a whole call is bounded, however its answer trickles in.

A socket's own timeout starts again with each byte. These draw on one allowance, which the caller sets with `bounded`.
"""

import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

MOST_ANSWER_BYTES = 256 * 1024  # with its headers, or all of a mail server's replies

_CLOSE_ENOUGH = 0.1  # seconds

_building = threading.Lock()


class AnswerTooLarge(OSError):
    pass


@dataclass
class Allowance:
    ends_at: float  # on the monotonic clock
    connect_seconds: float
    most_bytes: int
    bytes_read: int = 0


allowance: ContextVar[Allowance] = ContextVar("allowance")


@contextmanager
def bounded(seconds: float, connect_seconds: float, most_bytes: int = MOST_ANSWER_BYTES) -> Iterator[None]:
    outer = allowance.set(Allowance(time.monotonic() + seconds, connect_seconds, most_bytes))
    try:
        yield
    finally:
        allowance.reset(outer)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """A part of the call that has less time than the whole."""
    call = allowance.get()
    outer, call.ends_at = call.ends_at, min(call.ends_at, time.monotonic() + seconds)
    try:
        yield
    finally:
        call.ends_at = outer


def seconds_left() -> float:
    """Raises TimeoutError if there are none."""
    if (left := allowance.get().ends_at - time.monotonic()) <= 0:
        raise TimeoutError
    return left


class _Bounded(socket.socket):
    """`http.client` and `smtplib` read and write through these methods alone."""

    def recv_into(self, *args: Any, **kwargs: Any) -> int:
        call = allowance.get()
        if call.bytes_read >= call.most_bytes:
            raise AnswerTooLarge
        self._allow()
        count = super().recv_into(*args, **kwargs)
        call.bytes_read += count
        return count

    def send(self, *args: Any) -> int:
        self._allow()
        return super().send(*args)

    def sendall(self, *args: Any) -> None:
        self._allow()
        super().sendall(*args)

    def _allow(self) -> None:
        if abs((left := seconds_left()) - (self.gettimeout() or 0)) > min(_CLOSE_ENOUGH, left / 2):
            self.settimeout(left)  # It is a system call, and hands the core to another thread.


class _BoundedTls(_Bounded, ssl.SSLSocket):
    pass


def tls_context(authorities: str | None = None) -> ssl.SSLContext:
    """One for every thread, since it is slow to load the trusted certificates: the system's, or those in that file."""
    with _building:
        return _build_tls_context(None if authorities == os.environ.get("SSL_CERT_FILE") else authorities)


def trusting(bundle: str) -> ssl.SSLContext:
    """Likewise for botocore's connections, which name their own file of authorities."""
    with _building:
        return _build_trusting(bundle)


@cache
def _build_trusting(bundle: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(bundle)
    return context


@cache
def _build_tls_context(authorities: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=authorities)
    context.sslsocket_class = _BoundedTls
    return context


def connect(
    host: str, port: int, *, tls: bool, check: Callable[[str], None] | None = None, authorities: str | None = None
) -> socket.socket:
    with within(allowance.get().connect_seconds):
        sock = _Bounded(fileno=dial(host, port, check).detach())
        return secure(sock, host, authorities) if tls else sock


def secure(sock: socket.socket, host: str, authorities: str | None = None) -> socket.socket:
    """Takes the socket over, and verifies that its other end is `host`."""
    with sock:
        sock.settimeout(seconds_left())
        return tls_context(authorities).wrap_socket(sock, server_hostname=host.rstrip("."))


def dial(host: str, port: int, check: Callable[[str], None] | None = None) -> socket.socket:
    """An ordinary socket, whose timeout is the time that is left. `check` raises for an address that is barred."""
    places = _look_up_in_time(host, port)
    if check:
        for _, address in places:
            check(address[0])
    failure = OSError("The name has no address")
    for tried, (family, address) in enumerate(places, 1):
        sock = None
        try:
            sock = socket.socket(family, socket.SOCK_STREAM)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(seconds_left() / (1 if tried == len(places) else 2))  # A dead one leaves time for the next.
            sock.connect(address)
            sock.settimeout(seconds_left())
            return sock
        except OSError as error:
            failure = error
            if sock:
                sock.close()
    raise failure


def look_up(host: str, port: int) -> list[tuple[int, Any]]:
    """Each address's family, and the address as a socket takes it."""
    return [(found[0], found[4]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def _look_up_in_time(host: str, port: int) -> list[tuple[int, Any]]:
    """The resolver takes no timeout, and the owner of a name decides how long it takes."""
    found: Future[list[tuple[int, Any]]] = Future()

    def work() -> None:
        try:
            found.set_result(look_up(host, port))
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return found.result(seconds_left())
