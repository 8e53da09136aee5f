"""SMTP calls, against aiosmtpd."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import repeat

import pytest

from lull.platform import clock, limits, smtp_call, transport
from lull.platform.requests import Silence, SmtpRequest
from tests.platform.mail_server import DIES, STALLS
from tests.platform.servers import LOOPBACK, lead_to

ANA = "ana@example.com"
MAIL = SmtpRequest("localhost", 587, "starttls", ("lull", "s3cret"), "shop@example.com", (ANA,), b"A: b\r\n\r\nHi\r\n")


def send(hurry=False, **changes):
    return transport.send(replace(MAIL, **changes), hurry=hurry)


@pytest.fixture
def mail(start_mail):
    return start_mail()


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
@pytest.mark.parametrize(("offered", "other"), [("PLAIN", "LOGIN"), ("LOGIN", "PLAIN")])
def test_it_logs_in_and_sends(start_mail, tls, offered, other):
    mail = start_mail(tls, auth_exclude_mechanism=[other])
    mail.login = ("zoë", "pass wörd")
    assert send(tls=tls, login=mail.login).ok
    assert [(each.mail_from, each.rcpt_tos, each.content) for each in mail.taken] == [
        (MAIL.sender, [ANA], MAIL.message)
    ]
    assert mail.logins == [offered]


def test_a_wrong_password_is_tried_once_and_rides_on_no_other_login(mail):
    send()
    answer = send(login=("lull", "wrong"))
    assert (answer.status, answer.data["stage"], len(mail.logins), len(mail.taken)) == (535, "login", 2, 1)


@pytest.mark.parametrize("piece", [1, 2, 5, 1000])
def test_no_line_can_end_the_message_early(mail, monkeypatch, piece):
    monkeypatch.setattr(smtp_call, "_PIECE_BYTES", piece)
    assert send(message=b".\r\n\r\n.\r\n..a\n.\nb\r.\rQUIT\r\n\r\n.").ok
    assert [each.content for each in mail.taken] == [b".\r\n\r\n.\r\n..a\r\n.\r\nb\r\n.\r\nQUIT\r\n\r\n.\r\n"]


@pytest.mark.parametrize(
    "address", ["a@example.com>\r\nRCPT TO:<b@example.com", "a@example.com> NOTIFY=NEVER", "ë@a.b"]
)
def test_an_address_is_never_a_command(mail, address):
    assert (send(recipients=(address,)).why, mail.sessions) == (Silence.MALFORMED, [])


@pytest.mark.parametrize(
    ("server", "client", "error"),
    [
        ("implicit", "starttls", "TimeoutError"),
        ("starttls", "implicit", "SSLError"),
        (None, "starttls", "STARTTLS is not offered"),
    ],
)
def test_a_mode_that_does_not_fit_is_named_and_nothing_goes_in_plain_text(
    start_mail, monkeypatch, server, client, error
):
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 1.5)
    mail = start_mail(server)
    answer = send(tls=client)
    assert (answer.why, answer.cause) == (Silence.UNREACHABLE, f"{error} (port 587, tls: {client})")
    assert (mail.logins, mail.taken) == ([], [])


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_a_server_with_anothers_certificate_gets_no_password(start_mail, tls):
    mail = start_mail(tls, "other.example")
    assert send(tls=tls).cause.startswith("SSLCertVerificationError")
    assert not mail.logins


@pytest.mark.parametrize(("step", "why"), [("RCPT", "UNREACHABLE"), ("DATA", "UNREACHABLE"), ("the dot", "UNANSWERED")])
@pytest.mark.parametrize("fate", [DIES, STALLS])
@pytest.mark.parametrize("earlier", [0, 1])
def test_only_after_the_final_dot_can_it_have_arrived(mail, monkeypatch, step, why, fate, earlier):
    for _ in range(earlier):
        send()
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 1.5)
    mail.at[step] = fate
    assert (send().why.name, len(mail.taken)) == (why, earlier + (step == "the dot"))


@pytest.mark.parametrize("fate", [DIES, STALLS])
def test_a_message_that_was_cut_off_has_not_arrived(mail, monkeypatch, fate):
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 1.5)
    mail.at["mid-data"] = fate
    assert (send(message=(b"a" * 900 + b"\r\n") * 30_000).why, mail.taken) == (Silence.UNREACHABLE, [])


@pytest.mark.parametrize("reply", ["Fine", "354 Go on", "250 " + "a" * 9000], ids=["no code", "wrong code", "too long"])
def test_nonsense_after_the_final_dot_is_no_answer(mail, reply):
    mail.at["the dot"] = reply
    assert send().why is Silence.UNANSWERED


@pytest.mark.parametrize(("pause", "error"), [(0.05, "TimeoutError"), (0, "AnswerTooLarge")])
def test_a_greeting_that_never_ends_is_given_up(monkeypatch, pause, error):
    def serve():
        with suppress(OSError), listener.accept()[0] as sock:
            for line in repeat(b"220-" + b"a" * 500 + b"\r\n"):
                sock.sendall(line)
                clock.sleep(pause)

    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 1.5)
    with socket.create_server((LOOPBACK, 0)) as listener:
        lead_to(monkeypatch, listener.getsockname()[1])
        threading.Thread(target=serve, daemon=True).start()
        assert send().cause.startswith(error)


def test_in_a_hurry_a_server_that_falls_silent_is_soon_given_up(mail, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 600)
    mail.at["RCPT"] = STALLS
    with ThreadPoolExecutor() as threads:
        try:
            assert threads.submit(send, hurry=True).result(20).why is Silence.UNREACHABLE
        finally:
            mail.close_all()


def test_one_connection_serves_many_even_after_a_refusal(mail):
    mail.at["gone@example.com"] = "550 5.1.1 No such user"
    assert [send(recipients=(to,)).status for to in (ANA, "gone@example.com", ANA)] == [250, 550, 250]
    assert (len(mail.sessions), [each.rcpt_tos for each in mail.taken]) == (1, [[ANA], [ANA]])


def test_threads_share_their_connections(mail):
    for _ in range(3):
        with ThreadPoolExecutor(4) as threads:
            assert all(threads.map(lambda _: send().ok, range(8)))
    assert (len(mail.taken), len(mail.sessions) <= 4) == (24, True)


@pytest.mark.parametrize("minutes", [0, 10])
def test_it_reconnects_when_the_server_has_said_421_and_closed(mail, monkeypatch, minutes):
    send()
    mail.close_all(b"421 4.4.2 Idle for too long\r\n")
    later = clock.now() + timedelta(minutes=minutes)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert (send().ok, send().ok, len(mail.taken), len(mail.sessions)) == (True, True, 3, 2)


@pytest.mark.parametrize("fate", [DIES, STALLS, "421 4.7.0 Too many messages in this session"])
def test_it_reconnects_when_a_kept_connection_fails_only_once_used(mail, monkeypatch, fate):
    send()
    mail.at["MAIL"], authenticate = fate, mail.authenticate
    monkeypatch.setattr(mail, "authenticate", lambda *args: mail.at.clear() or authenticate(*args))
    assert (send().ok, len(mail.taken), len(mail.sessions)) == (True, 2, 2)
