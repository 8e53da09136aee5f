"""Requests to services that are not imitated here. Each becomes a `Call`, and its provider's sample answers it."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from botocore import exceptions
from botocore.validate import validate_parameters

from lull.domain.outcome import Outcome, Result
from lull.platform import addresses, aws, transport
from lull.platform.requests import Answer, AwsRequest, HttpRequest, NoAnswer, Request, Silence, SmtpRequest
from lull.platform.transport import Carried
from lull.providers.guard import Mistake, cause_of
from lull_tools.local.calls import Call, Proceed, Reply
from lull_tools.local.invocation import Running
from lull_tools.local.secrets import HIDDEN, Secrets

IMITATED = {"dynamodb", "events", "s3", "scheduler", "secretsmanager", "ses", "sesv2", "sns", "sqs", "sts"}

_CREDENTIAL = re.compile(r"authorization|cookie|token|secret|password|api-?key", re.IGNORECASE)
_LOOPBACK = ("127.0.0.1", "::1", "localhost")

_send, _get_ready = transport.send, transport.get_ready


class _Silent(Exception):
    """Takes a silence out through the hooks."""

    def __init__(self, silence: NoAnswer) -> None:
        self.silence = silence


class Outside:
    """`send` and `get_ready` stand in for the transport's. With `loopback`, a request to this machine really goes."""

    def __init__(
        self, answer: Proceed, running: Running, secrets: Secrets, *, loopback: bool | Collection[str]
    ) -> None:
        self._answer, self._running, self._secrets = answer, running, secrets
        self._real_hosts = _LOOPBACK if loopback is True else loopback or ()
        self.reaches_issuer = False  # whether /me really fetches the identity provider's public keys

    def get_ready(self, request: Request) -> None:
        if self._is_real(request):
            _get_ready(request)

    def send(self, request: Request, carried: Carried | None = None, *, hurry: bool = False) -> Answer | NoAnswer:
        if isinstance(request, AwsRequest) and request.service in IMITATED:
            return _send(request, carried, hurry=hurry)
        try:
            if isinstance(request, HttpRequest) and request.untrusted and not self._is_real(request):
                addresses.check_url(request.url)
            call = Call(self._running.current, *self._shown(request), outgoing=request, carried=carried, hurry=hurry)
            reply = self._answer(call)
        except addresses.Forbidden as error:
            return NoAnswer(Silence.FORBIDDEN, error, str(error))
        except _Silent as error:
            return error.silence
        except exceptions.ParamValidationError as error:
            return NoAnswer(Silence.MALFORMED, error)
        except exceptions.BotoCoreError as error:
            never_left = isinstance(error, exceptions.EndpointConnectionError | exceptions.ConnectTimeoutError)
            return NoAnswer(Silence.UNREACHABLE if never_left else Silence.UNANSWERED, error)
        return reply.answer or Answer(reply.status, reply.data, reply.data.get("__type"))

    def serve(self, call: Call) -> Reply:
        assert call.outgoing
        if not self._is_real(call.outgoing):
            return sample(call, "accepted")
        if isinstance(answer := _send(call.outgoing, call.carried, hurry=call.hurry), NoAnswer):
            raise _Silent(answer)
        return answered(call, answer)

    def _is_real(self, request: Request) -> bool:
        if self.reaches_issuer and self._running.current.function == "me" and isinstance(request, HttpRequest):
            return request.method == "GET" and not request.untrusted
        if not self._real_hosts or isinstance(request, AwsRequest):
            return False
        return (
            request.host if isinstance(request, SmtpRequest) else urlsplit(request.url).hostname
        ) in self._real_hosts

    def _shown(self, request: Request) -> tuple[str, str, dict[str, Any]]:
        """The service, the operation and the parameters, with no credentials."""
        if isinstance(request, AwsRequest):
            meta = aws.provider(request.service).meta
            operation = meta.method_to_api_mapping[request.method]
            validate_parameters(request.params, meta.service_model.operation_model(operation).input_shape)
            return request.service, operation, json.loads(self._secrets.hide(json.dumps(request.params, default=repr)))
        if isinstance(request, SmtpRequest):
            server = {"host": request.host, "port": request.port, "tls": request.tls}
            mail = {"sender": request.sender, "recipients": list(request.recipients)}
            return "smtp", "SendMail", server | mail | {"message": request.message.decode(errors="replace")}
        hide = self._secrets.hide
        headers = {name: HIDDEN if _CREDENTIAL.search(name) else hide(value) for name, value in request.headers.items()}
        shown = {"method": request.method, "url": hide(request.url), "headers": headers, "body": _body(request, hide)}
        return "http", request.method, shown


def sample(call: Call, kind: str) -> Reply:
    """The calling provider's own words for `accepted`, `transient`, `permanent`, `throttled` or `account`."""
    try:
        answer = call.carried.provider.sample_answer(kind, call.outgoing) if call.carried else Answer(200)
        if not isinstance(answer, Answer):
            raise Mistake(f"returned {type(answer).__name__}, not an Answer")
    except Exception as error:
        raise _Silent(NoAnswer(Silence.UNREACHABLE, error, f"in sample_answer, {cause_of(error)}")) from error
    return answered(call, answer, taken=kind == "accepted")


def answered(call: Call, answer: Answer, *, taken: bool | None = None) -> Reply:
    """Any answer, as a hook returns it. Unless told, the provider says whether it means that the request was taken."""
    read = call.carried.step.after(answer) if call.carried else None
    outcome = read if isinstance(read, Outcome) else Outcome(Result.ACCEPTED if answer.ok else Result.ERROR)
    if outcome.result is Result.ACCEPTED if taken is None else taken:
        return Reply({"MessageId": outcome.provider_id}, answer.status, answer=answer)
    return Reply({"__type": outcome.cause or answer.code or outcome.result}, answer.status, answer=answer)


def _body(request: HttpRequest, hide: Callable[[str], str]) -> Any:
    kind = next((value for name, value in request.headers.items() if name.lower() == "content-type"), "")
    try:
        text = request.body.decode()
        if "x-www-form-urlencoded" in kind:
            return {name: hide(value) for name, value in parse_qsl(text, keep_blank_values=True)}
        return json.loads(hide(text)) if "json" in kind else hide(text)
    except ValueError:  # encrypted, as a web push is
        return f"[{len(request.body)} bytes]"
