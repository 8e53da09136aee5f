"""Connections to AWS share one reading of the trusted authorities, and still check whom they reach."""

import ssl

import pytest
import trustme

from lull.platform import sockets, transport
from lull.platform.requests import AwsRequest, Silence
from tests.platform import servers

pytestmark = pytest.mark.parametrize(
    "call", [AwsRequest("sesv2", "send_email", {}), AwsRequest("sesv2", "get_account", {})], ids=["direct", "botocore"]
)


@pytest.fixture
def server(monkeypatch, tmp_path):
    servers.authority().cert_pem.write_to_path(bundle := tmp_path / "trusted.pem")
    trusting = sockets.tls_context
    with servers.standing_in(monkeypatch) as server:
        monkeypatch.setattr(sockets, "tls_context", trusting)
        server.respond = lambda seen: (200, {}, {"Connection": "close"})
        servers.be_lambda(monkeypatch, ENDPOINT_URL=f"https://{servers.LOOPBACK}:{server.port}", CA_BUNDLE=str(bundle))
        yield server
    servers.forget_clients()


def test_the_file_is_read_once(server, monkeypatch, call):
    assert transport.send(call).ok
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *_: pytest.fail("read again"))
    assert transport.send(call).ok
    assert len(server.connections) == 2


@pytest.mark.parametrize("certificate", [(servers.LOOPBACK, trustme.CA()), ("other.example",)], ids=["issuer", "name"])
def test_a_wrong_certificate_gets_no_request(server, certificate, call):
    server.certificate_for = lambda _: servers.certified(*certificate)
    assert transport.send(call).why is Silence.UNREACHABLE
    assert not server.requests
