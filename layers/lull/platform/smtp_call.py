"""One email over SMTP, always inside TLS. A server has taken nothing until the final dot has left."""

import re
import smtplib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lull.platform import limits, sockets
from lull.platform.pool import Pool
from lull.platform.requests import Answer, NoAnswer, Silence, SmtpRequest, SmtpStage

# Of the call's time, this share is for all that comes before the final dot. The rest is kept for the answer.
BEFORE_THE_DOT = 0.75
_PIECE_BYTES = 256 * 1024
_CLOSING = 421


class _Refused(Exception):
    def __init__(self, stage: SmtpStage, status: int, text: str, **facts: int) -> None:
        self.answer = Answer.of_smtp(status, text, stage, **facts)


class _NoTls(OSError):
    pass


class _Session(smtplib.SMTP):
    in_transaction = False

    def begin(self, request: SmtpRequest, patience: float) -> None:
        """Connects, and logs in."""
        self.sock = sockets.connect(request.host, request.port, tls=request.tls == "implicit")
        self.expect(SmtpStage.GREETING, None, patience)
        self._greet(patience)
        if request.tls == "starttls":
            if not self.has_extn("starttls"):
                raise _NoTls
            self.expect(SmtpStage.GREETING, "STARTTLS", patience)
            self._forget_plain_text()
            with sockets.within(patience):
                self.sock = sockets.secure(self.sock, request.host)
            self._greet(patience)
        if request.login:
            self._log_in(*request.login, patience)

    def name_sender(self, request: SmtpRequest, patience: float) -> None:
        size, limit = len(request.message), self.esmtp_features.get("size", "")[:18]
        if limit.isdecimal() and 0 < int(limit) < size:
            raise _Refused(SmtpStage.MESSAGE, 552, "", size=size, limit=int(limit))
        options = f" SIZE={size}" if self.has_extn("size") else ""
        if self.in_transaction:
            self.expect(SmtpStage.GREETING, "RSET", patience)
        self.in_transaction = True
        self.expect(SmtpStage.SENDER, f"MAIL FROM:<{request.sender}>{options}", patience)

    def name_recipients(self, request: SmtpRequest, patience: float) -> int:
        """Returns how many of the copies were refused."""
        refused = 0
        for is_copy, address in enumerate(request.recipients):
            try:
                self.expect(SmtpStage.RECIPIENT, f"RCPT TO:<{address}>", patience)
            except _Refused as refusal:
                if not is_copy or refusal.answer.status == _CLOSING:
                    raise
                refused += 1
        return refused

    def expect(self, stage: SmtpStage, command: str | None, patience: float, family: int = 2) -> str:
        """The text of a reply whose code starts with `family`. Any other is a refusal, or not SMTP."""
        with sockets.within(patience):
            if command is not None:
                self.send(f"{command}\r\n".encode())
            return _judge(stage, *self.getreply(), family)

    def _greet(self, patience: float) -> None:
        with sockets.within(patience):
            _judge(SmtpStage.GREETING, *self.ehlo())

    def _forget_plain_text(self) -> None:
        """Anyone on the way could have written what is still in the buffer."""
        if self.file:
            self.file.close()
        self.file = None

    def _log_in(self, user: str, password: str, patience: float) -> None:
        """`smtplib` can send only ASCII, and tries a wrong password with each mechanism, which gets accounts locked."""
        offered = self.esmtp_features.get("auth", "").upper().split()
        if "PLAIN" in offered:
            self.expect(SmtpStage.LOGIN, "AUTH PLAIN " + _base64(f"\0{user}\0{password}"), patience)
        elif "LOGIN" in offered:
            self.expect(SmtpStage.LOGIN, "AUTH LOGIN", patience, family=3)
            self.expect(SmtpStage.LOGIN, _base64(user), patience, family=3)
            self.expect(SmtpStage.LOGIN, _base64(password), patience)
        else:
            raise _Refused(SmtpStage.LOGIN, 504, "5.5.4 The server offers neither AUTH PLAIN nor AUTH LOGIN")


# A dead connection shows itself before the message is written, so these may wait longer than HTTP's.
pool: Pool[_Session] = Pool(limits.IDLE_SECONDS)


def send(request: SmtpRequest, hurry: bool) -> Answer | NoAnswer:
    """In a `hurry`, a server that falls silent before the message is given up as soon as one that can't be reached."""
    if re.search(r"[^!-~]|[<>]", "".join((request.sender, *request.recipients))):
        return NoAnswer(Silence.MALFORMED, ValueError(), "an address can't be written in SMTP")
    call = _Call(request, hurry)
    try:
        return call.make()
    except _Refused as refusal:
        call.is_reusable = call.is_ready and refusal.answer.status != _CLOSING
        return refusal.answer
    except (OSError, UnicodeError) as error:  # `smtplib`'s errors are OSErrors.
        return call.silence(error)
    finally:
        call.end()


class _Call:
    def __init__(self, request: SmtpRequest, hurry: bool) -> None:
        self.request, self.key = request, (request.host, request.port, request.tls, request.login)
        self.connect_seconds = sockets.allowance.get().connect_seconds
        self.patience = self.connect_seconds if hurry else sockets.seconds_left()  # for each reply
        self.session: _Session | None = None
        self.is_ready = self.has_left = self.is_reusable = False

    def make(self) -> Answer:
        request = self.request
        with sockets.within(sockets.seconds_left() * BEFORE_THE_DOT):
            if not request.recipients:
                session = self._open()
                with suppress(OSError):
                    session.send(b"QUIT\r\n")
                return Answer.of_smtp(250, "", SmtpStage.LOGIN)
            session = self._resume() or self._start()
            copies_refused = session.name_recipients(request, self.patience)
            session.expect(SmtpStage.MESSAGE, "DATA", self.patience, family=3)
            for piece in _as_data(request.message):
                session.send(piece)
        session.send(b".\r\n")
        self.has_left = True
        text = session.expect(SmtpStage.MESSAGE, None, sockets.seconds_left())
        session.in_transaction, self.is_reusable = False, True
        return Answer.of_smtp(250, text, SmtpStage.MESSAGE, copies_refused=copies_refused)

    def silence(self, error: Exception) -> NoAnswer:
        first = error.__context__ if isinstance(error, smtplib.SMTPServerDisconnected) else None
        cause = "STARTTLS is not offered" if isinstance(error, _NoTls) else type(first or error).__name__
        if not self.is_ready:
            cause += f" (port {self.request.port}, tls: {self.request.tls})"
        return NoAnswer(Silence.UNANSWERED if self.has_left else Silence.UNREACHABLE, error, cause)

    def end(self) -> None:
        if self.session and self.is_reusable:
            pool.keep(self.key, self.session)
        elif self.session:
            self.session.close()

    def _resume(self) -> _Session | None:
        """A kept connection may have died, or carried all the messages that its server allows. Then a new one asks."""
        if session := pool.take(self.key):
            try:
                with sockets.within(self.connect_seconds / 2):
                    session.name_sender(self.request, self.patience)
                self.session, self.is_ready = session, True
            except (_Refused, OSError):
                session.close()
        return self.session

    def _start(self) -> _Session:
        session = self._open()
        session.name_sender(self.request, self.patience)
        return session

    def _open(self) -> _Session:
        # Left to itself, `smtplib` would look up this machine's name, with no timeout.
        domain = self.request.sender.rpartition("@")[2]
        self.session = _Session(local_hostname=domain or "localhost")
        self.session.begin(self.request, self.patience)
        self.is_ready = True
        return self.session


def _judge(stage: SmtpStage, status: int, reply: bytes, family: int = 2) -> str:
    text = reply.decode(errors="replace")
    if status // 100 in (4, 5):
        raise _Refused(stage, status, text)
    if status // 100 != family:
        raise smtplib.SMTPResponseException(status, "Not a reply to that command")
    return text


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


def _as_data(message: bytes) -> Iterator[bytes]:
    """In pieces, to spare memory. Every line ends in CRLF and none is a lone dot, so it can't seem to end early."""
    rest = BytesIO(message)
    while piece := rest.read(_PIECE_BYTES) + rest.readline():
        lines = b"\r\n".join((b"", *piece.splitlines(), b""))
        yield lines.replace(b"\r\n.", b"\r\n..")[2:]
