"""The one place that calls a provider. It sends a request once, and never again by itself."""

from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from importlib import import_module
from typing import Any, NamedTuple

from botocore import exceptions

from lull.platform import aws, limits, sockets
from lull.platform.requests import Answer, AwsRequest, HttpRequest, NoAnswer, Request, Silence, SmtpRequest

# What the request under way delivers. By it a simulation knows the sends of a provider that it has never met.
carrying: ContextVar["Carried | None"] = ContextVar("carrying", default=None)

# Raised before any of the request is written. A failed TLS handshake is among them: see `sdk_connections`.
_NEVER_LEFT = (
    exceptions.ConnectTimeoutError,
    exceptions.EndpointConnectionError,
    exceptions.ProxyConnectionError,
    exceptions.CredentialRetrievalError,
    exceptions.NoCredentialsError,
)


class Carried(NamedTuple):
    content: object  # None if the request delivers nothing
    provider: Any
    step: Any


def get_ready(request: Request) -> None:
    """Does the slow part of a first call, so that none of it comes between the gate and the send."""
    if isinstance(request, AwsRequest):
        aws.provider(request.service).get_ready(request.method)
    else:
        import_module("lull.platform.http_call" if isinstance(request, HttpRequest) else "lull.platform.smtp_call")
        sockets.tls_context()


def send(request: Request, carried: Carried | None = None, *, hurry: bool = False) -> Answer | NoAnswer:
    """Raises no error of the provider's or the network's. In a `hurry`, it soon gives up on connecting."""
    outer = carrying.set(carried)
    try:
        match request:
            case AwsRequest():
                return send_aws(request, hurry)
            case HttpRequest():
                return send_http(request, hurry)
            case SmtpRequest():
                return send_smtp(request, hurry)
    finally:
        carrying.reset(outer)


def send_http(request: HttpRequest, hurry: bool) -> Answer | NoAnswer:
    from lull.platform import http_call

    with _bounded(hurry):
        return http_call.send(request)


def send_smtp(request: SmtpRequest, hurry: bool) -> Answer | NoAnswer:
    from lull.platform import smtp_call

    with _bounded(hurry):
        return smtp_call.send(request, hurry)


def send_aws(request: AwsRequest, hurry: bool) -> Answer | NoAnswer:
    try:
        call = getattr(aws.provider(request.service), request.method)
        with _bounded(hurry) if hurry else nullcontext():  # Otherwise the client's own limits apply.
            return Answer(200, call(**request.params))
    except exceptions.ClientError as error:
        reply = error.response.get("Error", {})
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return Answer(status, error.response, reply.get("Code") or f"HTTP {status}", reply.get("Message") or "", error)
    except exceptions.ParamValidationError as error:
        return NoAnswer(Silence.MALFORMED, error)
    except _NEVER_LEFT as error:
        return NoAnswer(Silence.UNREACHABLE, error)
    except _unanswered() as error:
        return NoAnswer(Silence.UNANSWERED, error)


def _unanswered() -> tuple[type[Exception], ...]:
    from botocore.parsers import ResponseParserError  # It brings most of botocore.

    return exceptions.BotoCoreError, ResponseParserError


def _bounded(hurry: bool) -> AbstractContextManager[None]:
    connect_seconds = limits.HURRIED_CONNECT_SECONDS if hurry else limits.CONNECT_SECONDS
    return sockets.bounded(limits.LONGEST_CALL_SECONDS, connect_seconds)
