"""Connects Lull's AWS calls, and every botocore client in the process, to the embedded AWS."""

import json
from collections import Counter
from functools import cache
from typing import Any

from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.session import Session
from botocore.validate import validate_parameters
from moto.core.botocore_stubber import MockRawResponse

from lull.platform import aws_wire, exchange, sdk
from lull.platform.requests import Answer
from lull_tools.local import calls
from lull_tools.local.calls import Call, Proceed
from lull_tools.local.invocation import Running

# Every call of `aws_wire`'s to these is answered here, and not by moto, which wants a whole request.
_IMITATED = {"dynamodb", "events", "sesv2", "sns", "sqs"}
# Lull leaves the checking of parameters to AWS. A long run's later calls only repeat these shapes.
_CHECKED_CALLS = 500  # of each operation

session = cache(Session)  # apart from the process's own, which may hold real credentials
_build = sdk.build.__wrapped__


class Connection:
    """The one that is open. `send` and `attempt` each stand in for the last step before a socket."""

    current: "Connection | None" = None

    def __init__(self, answer: Proceed, running: Running, shortcuts: bool) -> None:
        self._answer, self._running, self._shortcuts = answer, running, shortcuts
        self._calls: Counter[str] = Counter()

    def send(self, request: AWSPreparedRequest) -> AWSResponse:
        call = calls.decode(request, self._running.current)
        reply = self._answer(call)
        headers, body = calls.encode(call, reply)
        return AWSResponse(request.url, reply.status, headers, MockRawResponse(body))  # type: ignore[arg-type]

    def attempt(self, to: aws_wire.Endpoint, operation: str, params: dict[str, Any], _idle: object) -> Answer:
        """With shortcuts, a request isn't signed, nor a good answer written out and read again."""
        self.check(to.service.name, operation, params)
        if is_short := self._shortcuts and to.service.name in _IMITATED:
            call = Call(self._running.current, to.service.name, operation, json.loads(aws_wire.as_json(params)))
        else:
            headers, body = aws_wire.write(to, operation, params)
            named: Any = {name.title(): value for name, value in headers.items()}
            request = AWSPreparedRequest("POST", f"https://{to.host}{to.service.path}", named, body, False)
            call = calls.decode(request, self._running.current)
        reply = self._answer(call)
        if is_short and reply.ok and not reply.raw:
            return Answer(reply.status, reply.data)
        return exchange.answer(reply.status, *calls.encode(call, reply))

    def check(self, service: str, operation: str, params: dict[str, Any]) -> None:
        self._calls[operation] += 1
        if self._calls[operation] <= _CHECKED_CALLS:
            validate_parameters(params, _input_shape(service, operation))


@cache
def _input_shape(service: str, operation: str) -> Any:
    return session().get_service_model(service).operation_model(operation).input_shape


@cache
def build(service: str, tries: int) -> Any:
    """Lull's own clients. They take longer to build than a whole `World`, so every `World` shares them."""
    client = _build(service, tries)

    def call(operation: str, params: dict[str, Any]) -> Any:
        if Connection.current is None:
            raise RuntimeError("This client belongs to a World, and none is open.")
        Connection.current.check(service, operation, params)
        return type(client)._make_api_call(client, operation, params)

    client._make_api_call = call
    return client
