"""A provider's HTTP request, from its URL."""

from http.client import InvalidURL

from urllib3.util import parse_url

from lull.platform import addresses, exchange
from lull.platform.exchange import PORTS, Origin
from lull.platform.requests import Answer, HttpRequest, NoAnswer, Silence


def send(request: HttpRequest) -> Answer | NoAnswer:
    try:
        origin, path = _locate(request)
        return exchange.send(exchange.pool, origin, request.method, path, request.headers, request.body)
    except addresses.Forbidden as error:
        return NoAnswer(Silence.FORBIDDEN, error, str(error))
    except (ValueError, InvalidURL):  # Their texts quote the URL or the header, which may be a secret.
        unwritable = ValueError("the request's URL or one of its headers is not valid")
        return NoAnswer(Silence.MALFORMED, unwritable, str(unwritable))


def _locate(request: HttpRequest) -> tuple[Origin, str]:
    if request.untrusted:
        addresses.check_url(request.url)
    url = parse_url(request.url)
    if url.scheme not in PORTS or not url.host or url.auth:
        raise InvalidURL
    port = PORTS[url.scheme] if url.port is None else url.port
    check = addresses.check_address if request.untrusted else None
    return Origin(url.scheme, addresses.host_of(url), port, check), url.request_uri
