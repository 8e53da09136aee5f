"""HTTP calls, against servers of the test's own."""

import gzip
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import chain, repeat

import pytest
import trustme
from urllib3.util import wait_for_read

from lull.platform import addresses, clock, exchange, limits, pool, sockets, transport
from lull.platform.addresses import is_public
from lull.platform.requests import HttpRequest, Silence
from tests.platform.servers import LOOPBACK, certified, lead_to

URL = "https://api.example.com/send"
OK = b"HTTP/1.1 200 OK\r\n"


def post(url=URL, *, headers=None, body=b"{}", untrusted=False, hurry=False):
    return transport.send(HttpRequest("POST", url, headers or {}, body, untrusted), hurry=hurry)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 1)


def test_the_request_arrives_as_it_was_made(https):
    https.answer(202, {"id": "Zoë"}, {"X-Message-Id": "m1"})
    answer = post("https://Bücher.example:8443/a b?c=%2F#d", headers={"Authorization": "Bearer k"}, body="🎉".encode())
    assert (answer.ok, answer.status, answer.data, answer.headers["x-message-id"]) == (True, 202, {"id": "Zoë"}, "m1")
    [seen] = https.requests
    assert (seen.url, seen.body) == ("https://xn--bcher-kva.example:8443/a%20b?c=%2F", "🎉".encode())
    assert (seen.headers["Authorization"], seen.headers["Accept-Encoding"]) == ("Bearer k", "identity")


@pytest.mark.parametrize("body", [b"no", b"[1]", b"[" * 100_000, b"\xff"], ids=["text", "list", "deep", "binary"])
def test_a_body_that_is_no_json_object_is_text(https, body):
    https.answer(400, body)
    answer = post()
    assert (answer.code, answer.data, answer.text) == ("HTTP 400", {}, body.decode(errors="replace"))


@pytest.mark.parametrize("status", [301, 307, 503])
def test_nothing_is_followed_or_sent_again(https, status):
    https.answer(status, headers={"Location": "/elsewhere", "Retry-After": "0"})
    assert (post().status, len(https.requests)) == (status, 1)


def test_an_early_hint_is_not_the_answer(https):
    https.write([b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n", OK + b"Content-Length: 0\r\n\r\n"])
    assert post().status == 200


def test_a_proxy_in_the_environment_is_not_used(https, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://{LOOPBACK}:{https.port}")
    assert post(untrusted=True).ok


# ---- Whether it can have arrived

NEVER_ENDING = {
    "hangs up": ([], 0),
    "stays silent": ([b""], 60),
    "is not HTTP": ([b"220 Hello\r\n"], 0),
    "trickles its headers": (chain([OK + b"X: "], repeat(b"a")), 0.05),
    "always continues": (repeat(b"HTTP/1.1 100 Continue\r\n\r\n" * 100), 0),
}
BODIES = {
    "trickles": lambda: (chain([b"Content-Length: 9999\r\n\r\n"], repeat(b"a")), 0.05),
    "never ends": lambda: (chain([b"\r\n"], repeat(b"a" * 9999)), 0),
    "has endless chunks": lambda: (chain([b"Transfer-Encoding: chunked\r\n\r\n"], repeat(b"1\r\na\r\n" * 999)), 0),
    "has endless trailers": lambda: (chain([b"Transfer-Encoding: chunked\r\n\r\n0\r\n"], repeat(b"a: b\r\n" * 99)), 0),
    "announces a terabyte": lambda: ([b"Content-Length: 1000000000000\r\n\r\n{"], 0),
    "is cut short": lambda: ([b'Content-Length: 12\r\n\r\n{"ok":'], 0),
}


@pytest.mark.parametrize("server", NEVER_ENDING)
def test_a_request_that_left_is_unanswered_and_not_sent_again(https, impatient, server):
    https.write(*NEVER_ENDING[server])
    assert (post().why, len(https.requests)) == (Silence.UNANSWERED, 1)
    assert post().ok


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(
    ("status", "untrusted", "stands"), [(200, False, False), (200, True, True), (503, False, True)]
)
def test_without_its_body_a_status_stands_unless_it_may_hide_a_refusal(
    https, impatient, body, status, untrusted, stands
):
    pieces, pause = BODIES[body]()
    https.write(chain([b"HTTP/1.1 %d X\r\n" % status], pieces), pause)
    answer = post(untrusted=untrusted)
    assert (answer.status == status and not answer.text) if stands else answer.why is Silence.UNANSWERED
    assert (post().ok, len(https.connections)) == (True, 2)


def test_an_endless_answer_is_cut_off_by_its_size(https):
    https.write(chain([OK + b"\r\n"], repeat(b"a" * 9999)))
    assert isinstance(post().error, sockets.AnswerTooLarge)


def test_a_compressed_answer_is_not_unpacked(https):
    packed = gzip.compress(b"a" * 20_000_000)
    https.answer(200, packed, {"Content-Encoding": "gzip"})
    assert 0 < len(post().text) <= len(packed)


@pytest.mark.parametrize("says", [b"", b"HTTP/1.1 413 Too large\r\nContent-Length: 0\r\n\r\n"])
def test_a_server_that_hangs_up_on_a_large_request_has_not_taken_it(monkeypatch, says):
    def serve():
        with certified("api.example.com").wrap_socket(listener.accept()[0], server_side=True) as sock:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.recv(1000)
            sock.sendall(says)

    with socket.create_server((LOOPBACK, 0)) as listener:
        lead_to(monkeypatch, listener.getsockname()[1])
        threading.Thread(target=serve, daemon=True).start()
        answer = post(body=b"a" * 30_000_000)
    assert answer.status == 413 if says else answer.why is Silence.UNREACHABLE


@pytest.mark.parametrize("certificate", ["of another name", "from another authority"])
def test_nothing_is_sent_to_a_server_that_is_not_verified(https, certificate):
    wrong = certified("other.example") if "name" in certificate else certified("api.example.com", trustme.CA())
    https.certificate_for = lambda host: wrong
    answer = post()
    assert (answer.why, type(answer.error).__name__) == (Silence.UNREACHABLE, "SSLCertVerificationError")
    assert not https.requests


def test_the_real_context_verifies():
    context = sockets.tls_context()
    assert (context.check_hostname, context.verify_mode.name) == (True, "CERT_REQUIRED")
    assert context is sockets.tls_context()


@pytest.mark.parametrize("stuck_at", ["the look-up", "the handshake"])
def test_in_a_hurry_it_soon_gives_up_on_connecting(monkeypatch, stuck_at):
    monkeypatch.setattr(limits, "HURRIED_CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 600)
    monkeypatch.setattr(limits, "CONNECT_SECONDS", 600)
    over = threading.Event()
    with ThreadPoolExecutor() as threads, socket.create_server((LOOPBACK, 0)) as mute:
        lead_to(monkeypatch, mute.getsockname()[1])
        if stuck_at == "the look-up":
            monkeypatch.setattr(sockets, "look_up", lambda *_: over.wait(30) and [])
        answer = threads.submit(post, hurry=True).result(20)
        over.set()
    assert (answer.why, type(answer.error)) == (Silence.UNREACHABLE, TimeoutError)


def test_the_next_address_is_tried_when_one_refuses(https, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        places = [(socket.AF_INET, deaf.getsockname())]
        monkeypatch.setattr(sockets, "look_up", lambda *_: places)
        assert post().why is Silence.UNREACHABLE
        places.append((socket.AF_INET, (LOOPBACK, https.port)))
        assert post().ok


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (URL, "s3cret\r\nX: y"),
        (URL, "s3cret🔑"),
        ("ftp://example.com/s3cret", ""),
        ("https://a:s3cret@example.com", ""),
    ],
)
def test_a_request_that_cannot_be_written_is_not_quoted(https, url, key):
    answer = post(url, headers={"Authorization": key})
    assert (answer.why, https.connections) == (Silence.MALFORMED, [])
    assert "s3cret" not in repr(answer)


# ---- A recipient's URL


@pytest.fixture
def private(https, monkeypatch):
    """The stand-in, judged by the real guard."""
    monkeypatch.setattr(addresses, "is_public", is_public)
    return https


@pytest.mark.parametrize("url", [URL, f"https://{LOOPBACK}/", "https://2130706433/", "http://api.example.com/"])
def test_a_url_that_leads_to_a_private_address_is_never_connected_to(private, url):
    assert (post(url, untrusted=True).why, private.connections) == (Silence.FORBIDDEN, [])


def test_it_does_not_ride_on_a_trusted_connection(private):
    assert post().ok
    assert (post(untrusted=True).why, len(private.requests)) == (Silence.FORBIDDEN, 1)


def test_the_name_is_looked_up_once_so_the_address_judged_is_the_one_called(https, monkeypatch):
    answers = [[(socket.AF_INET, (LOOPBACK, https.port))]]
    monkeypatch.setattr(sockets, "look_up", lambda *_: answers.pop())
    assert post(untrusted=True).ok


# ---- Reuse


def test_threads_share_their_connections(https):
    together = threading.Barrier(4, timeout=5)
    https.respond = lambda seen: (together.wait(), (200, seen.json))[1]
    for _ in range(3):
        with ThreadPoolExecutor(4) as threads:
            answers = threads.map(lambda n: post(body=b'{"n": %d}' % n), range(4))
            assert [answer.data["n"] for answer in answers] == [0, 1, 2, 3]
    assert len(https.connections) == 4


@pytest.mark.parametrize(("seconds", "connections"), [(2, 1), (4, 2)])
def test_a_connection_is_reused_unless_it_has_been_idle(https, monkeypatch, seconds, connections):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    post()
    now += timedelta(seconds=seconds)
    assert (post().ok, len(https.connections)) == (True, connections)


def test_a_connection_that_the_server_closed_is_not_reused(https):
    https.write([OK + b"Content-Length: 0\r\n\r\n"])
    post()
    assert wait_for_read(exchange.pool._idle[0].connection.sock, timeout=5)
    assert (post().ok, len(https.requests)) == (True, 2)


def test_only_so_many_connections_are_kept(https, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    monkeypatch.setattr(pool, "MOST_IDLE", 2)
    for host in "abcbca":
        assert post(f"https://{host}.example/").ok
    assert len(https.connections) == 4
