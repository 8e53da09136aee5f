"""Open connections that wait for their next call, shared by every thread."""

import selectors
import socket
import threading
from collections.abc import Hashable
from datetime import datetime
from typing import Generic, NamedTuple, Protocol, TypeVar

from lull.platform import clock

MOST_IDLE = 64  # in all, since each recipient's webhook may have a host of its own

_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # One system call. Windows has no `poll`.


class _Connection(Protocol):
    @property
    def sock(self) -> socket.socket | None: ...

    def close(self) -> None: ...


C = TypeVar("C", bound=_Connection)


class _Idle(NamedTuple, Generic[C]):
    key: Hashable
    connection: C
    since: datetime


def has_input(sock: socket.socket) -> bool:
    with _Selector() as selector:
        selector.register(sock, selectors.EVENT_READ)
        return bool(selector.select(0))


class Pool(Generic[C]):
    def __init__(self, idle_seconds: float) -> None:
        """A connection dropped while the function was frozen still looks open, so none is kept for longer."""
        self._idle_seconds, self._lock = idle_seconds, threading.Lock()
        self._idle: list[_Idle[C]] = []  # the oldest first

    def take(self, key: Hashable) -> C | None:
        while connection := self._take_newest(key):
            # All that a server can say unasked is goodbye.
            if connection.sock and not has_input(connection.sock):
                return connection
            connection.close()
        return None

    def keep(self, key: Hashable, connection: C) -> None:
        with self._lock:
            self._idle.append(_Idle(key, connection, clock.now()))
            if len(self._idle) > MOST_IDLE:
                self._idle.pop(0).connection.close()

    def clear(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().connection.close()

    def _take_newest(self, key: Hashable) -> C | None:
        with self._lock:
            now = clock.now()
            while self._idle and (now - self._idle[0].since).total_seconds() > self._idle_seconds:
                self._idle.pop(0).connection.close()
            places = [place for place, idle in enumerate(self._idle) if idle.key == key]
            return self._idle.pop(places[-1]).connection if places else None
