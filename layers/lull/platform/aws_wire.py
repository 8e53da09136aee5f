"""The AWS calls that messages make, as they are on the wire. The tests hold each to what botocore sends and reads.

Their replies are taken as they come, so a call belongs here only if Lull reads no time or bytes from its reply.
"""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from botocore.exceptions import ClientError, HTTPClientError

from lull.platform import aws_signature
from lull.platform.exchange import PORTS, Origin
from lull.platform.requests import Answer

_JSON, _FORM = "application/x-amz-json-1.0", "application/x-www-form-urlencoded; charset=utf-8"


class Service(NamedTuple):
    name: str  # botocore's
    operations: dict[str, str]  # by the name of botocore's method
    host: str
    signed_as: str
    target: str | None = None
    kind: str = _JSON
    path: str = "/"


def _service(name: str, methods: str, host: str = "", signed_as: str = "", **more: str) -> Service:
    operations = {method: method.title().replace("_", "") for method in methods.split()}
    return Service(name, operations, host or name, signed_as or name, **more)


SERVICES = (
    _service("dynamodb", "batch_get_item batch_write_item put_item query scan update_item", target="DynamoDB_20120810"),
    _service("events", "put_events", target="AWSEvents", kind="application/x-amz-json-1.1"),
    _service("pinpoint-sms-voice-v2", "send_text_message", "sms-voice", "sms-voice", target="PinpointSMSVoiceV2"),
    _service("secretsmanager", "get_secret_value", target="secretsmanager", kind="application/x-amz-json-1.1"),
    _service("sesv2", "send_email", "email", "ses", kind="application/json", path="/v2/email/outbound-emails"),
    _service("sns", "publish", kind=_FORM),
    _service("sqs", "change_message_visibility_batch send_message send_message_batch", target="AmazonSQS"),
)
_USUAL_REGION = r"(us|eu|ap|sa|ca|me|af|il|mx)-[a-z]+-\d+"
_FOR_BOTOCORE = r"(?i)https?_proxy|REQUESTS_CA_BUNDLE|AWS_(PROFILE|USE_\w+|ENDPOINT_URL_\w+|IGNORE_CONFIGURED_\w+)"


class Endpoint(NamedTuple):
    service: Service
    region: str
    origin: Origin
    host: str  # as its header has it


def endpoint(name: str) -> Endpoint | None:
    """None unless the environment is as Lambda makes it: with credentials, and with no proxy, FIPS or the like."""
    env, service = os.environ, next((each for each in SERVICES if each.name == name), None)
    region = env.get("AWS_DEFAULT_REGION", "")
    if not (service and re.fullmatch(_USUAL_REGION, region) and "AWS_ACCESS_KEY_ID" in env):
        return None
    url = urlsplit(env.get("AWS_ENDPOINT_URL") or f"https://{service.host}.{region}.amazonaws.com")
    if url.path.strip("/") or any(re.fullmatch(_FOR_BOTOCORE, setting) for setting in env):
        return None
    origin = Origin(url.scheme, url.hostname or "", url.port or PORTS[url.scheme], authorities=env.get("AWS_CA_BUNDLE"))
    return Endpoint(service, region, origin, url.netloc)


def write(to: Endpoint, operation: str, params: Mapping[str, Any]) -> tuple[dict[str, str], bytes]:
    """The headers and the body."""
    service = to.service
    if service.kind is _FORM:
        body = urlencode([("Action", operation), ("Version", "2010-03-31"), *_fields(params)]).encode()
    else:
        body = as_json(params).encode()
    target = {"x-amz-target": f"{service.target}.{operation}"} if service.target else {}
    headers = {"host": to.host, "content-type": service.kind, **target}
    headers = aws_signature.signed(headers, service.path, body, to.region, service.signed_as)
    if trace := os.environ.get("_X_AMZN_TRACE_ID"):  # By it, Lambda cuts off a chain that never ends.
        headers["x-amzn-trace-id"] = quote(trace, safe="-=;:+&[]{}\"',")
    return headers, body


def _plain(value: datetime | bytes) -> float | str:
    return value.timestamp() if isinstance(value, datetime) else b64encode(value).decode()


as_json = json.JSONEncoder(separators=(",", ":"), default=_plain, check_circular=False).encode


def _fields(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in params.items():
        if name == "MessageAttributes":
            for number, (attribute, typed) in enumerate(value.items(), 1):
                yield f"{name}.entry.{number}.Name", attribute
                yield from _fields(typed, f"{name}.entry.{number}.Value.")
        else:
            yield prefix + name, _plain(value) if isinstance(value, bytes) else value


def read(service: Service, operation: str, answer: Answer) -> dict[str, Any]:
    """What botocore would return, less its `ResponseMetadata`. Raises what it would raise."""
    data = dict(answer.data or (_leaves(answer.text) if service.kind is _FORM else {}))
    if answer.ok:
        if answer.text and not data:
            raise HTTPClientError(error="its answer can't be read")
        return data
    kind = answer.headers.get("x-amzn-errortype") or data.get("__type") or data.get("Code") or str(answer.status)
    error = {"Code": kind.partition(":")[0].rpartition("#")[2], "Message": data.get("message", data.get("Message", ""))}
    reply: Any = data | {"Error": error, "ResponseMetadata": {"HTTPStatusCode": answer.status}}
    raise ClientError(reply, operation)


def _leaves(xml: str) -> dict[str, str]:
    from xml.etree import ElementTree

    try:
        nodes = ElementTree.fromstring(xml).iter()
    except ElementTree.ParseError:
        return {}
    return {node.tag.rpartition("}")[2]: node.text or "" for node in nodes if not len(node)}
