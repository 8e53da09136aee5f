"""The production client, against a socket of the test's own."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from lull import Policy
from lull.app.deliver.carrier import Carrier
from lull.config.vocabulary import Channel
from lull.domain.outcome import Result, Target
from lull.platform import aws, clock, exchange, limits, transport
from lull.platform.requests import AwsRequest, Silence
from tests.channels.bench import CORE, NOW, envelope, send
from tests.platform import servers

TAKEN = b"<PublishResponse><PublishResult><MessageId>id-1</MessageId></PublishResult></PublishResponse>"


class Provider(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Conversation)
        self.now, self.connections, self.requests = NOW, 0, 0
        self.behaves, self.together = "answers", threading.Barrier(1)

    def text(self):
        return send(
            Carrier(Channel.SMS, Policy.load(CORE / "example.yaml"), {}), envelope("sms", Target("+12025550100"))
        ).result


class Conversation(BaseRequestHandler):
    def handle(self):
        provider, last = self.server, self.server.now
        provider.connections += 1
        with suppress(OSError):
            while data := self.request.recv(65536):
                # Like a gateway that has forgotten the connection, and says so only when it is next used.
                if provider.behaves == "hangs up" or provider.now - last > timedelta(seconds=5):
                    return
                if b"Action=Publish" in data:
                    provider.requests, last = provider.requests + 1, provider.now
                    provider.together.wait()
                    if body := {"answers": TAKEN, "answers nonsense": b"<a><"}.get(provider.behaves):
                        self.request.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


@pytest.fixture(params=["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_SNS"], ids=["direct", "botocore"])
def provider(monkeypatch, request):
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.be_lambda(monkeypatch)
        server.move_to = partial(monkeypatch.setenv, request.param)
        server.move_to(f"http://127.0.0.1:{server.server_address[1]}")
        monkeypatch.setattr(clock, "now", lambda: server.now)
        yield server
        aws.provider("sns").close()
        exchange.pool.clear()
        servers.forget_clients()
        server.shutdown()


def test_a_refused_connection_is_worth_another_attempt(provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        provider.move_to(f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert provider.text() is Result.UNAVAILABLE


@pytest.mark.parametrize("behaves", ["hangs up", "stays silent", "answers nonsense"])
def test_a_request_that_left_is_unknown_and_not_sent_again(provider, monkeypatch, behaves):
    monkeypatch.setattr(limits, "READ_SECONDS", 0.5)
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 0.5)
    provider.behaves = behaves
    assert (provider.text(), provider.connections) == (Result.UNKNOWN, 1)


@pytest.mark.parametrize("behaves", ["hangs up", "stays silent"])
def test_a_failed_handshake_is_worth_another_attempt(provider, monkeypatch, behaves):
    monkeypatch.setattr(limits, "CONNECT_SECONDS", 0.2)
    provider.move_to(f"https://127.0.0.1:{provider.server_address[1]}")
    provider.behaves = behaves
    assert provider.text() is Result.UNAVAILABLE


def test_in_a_hurry_it_soon_gives_up_on_a_handshake(provider, monkeypatch):
    monkeypatch.setattr(limits, "CONNECT_SECONDS", 60)
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 60)
    provider.move_to(f"https://127.0.0.1:{provider.server_address[1]}")
    provider.behaves = "stays silent"
    with ThreadPoolExecutor() as threads:
        call = threads.submit(transport.send, AwsRequest("sns", "publish", {"Message": "1234"}), hurry=True)
        assert call.result(20).why is Silence.UNREACHABLE


@pytest.mark.parametrize(("seconds", "connections"), [(2, 1), (6, 4), (600, 4)])
def test_a_connection_is_reused_unless_it_has_been_idle(provider, seconds, connections):
    for _ in range(4):
        assert provider.text() is Result.ACCEPTED
        provider.now += timedelta(seconds=seconds)
    assert (provider.connections, provider.requests) == (connections, 4)


def test_a_connection_that_lay_unused_beneath_a_busy_one_is_not_reused(provider):
    def two_at_once():
        provider.together, results = threading.Barrier(2, timeout=4), []
        threads = [threading.Thread(target=lambda: results.append(provider.text())) for _ in range(2)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        provider.together = threading.Barrier(1)
        return results

    two_at_once()
    for _ in range(5):
        provider.now += timedelta(seconds=2)
        provider.text()
    assert (two_at_once(), provider.connections) == ([Result.ACCEPTED] * 2, 3)
