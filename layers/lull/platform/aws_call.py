"""One of `aws_wire`'s calls, with its tries."""

import random
from typing import Any

from botocore import exceptions

from lull.platform import aws_wire, clock, exchange, limits, sockets
from lull.platform.aws_wire import Endpoint
from lull.platform.pool import Pool
from lull.platform.requests import AWS_THROTTLES, Answer, NoAnswer, Silence

MOST_ANSWER_BYTES = 64 * 2**20  # DynamoDB answers with up to 16 MB, by a count that leaves out the JSON
# The longest first pause, in seconds. It doubles with each try.
_AFTER_A_THROTTLE, _AFTER_A_FAILURE = 1, 0.05

pool: Pool[exchange.Connection] = Pool(limits.IDLE_SECONDS)


def call(to: Endpoint, operation: str, tries: int, /, **params: Any) -> dict[str, Any]:
    for tried in range(tries - 1):
        try:
            return aws_wire.read(to.service, operation, attempt(to, operation, params, pool))
        except (exceptions.ConnectionError, exceptions.HTTPClientError):
            pause = _AFTER_A_FAILURE
        except exceptions.ClientError as error:
            if error.response["Error"]["Code"] in AWS_THROTTLES:
                pause = _AFTER_A_THROTTLE
            elif error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                pause = _AFTER_A_FAILURE
            else:
                raise
        clock.sleep(random.random() * pause * 2**tried)
    return aws_wire.read(to.service, operation, attempt(to, operation, params, pool if tries > 1 else exchange.pool))


def attempt(to: Endpoint, operation: str, params: dict[str, Any], idle: Pool[exchange.Connection]) -> Answer:
    headers, body = aws_wire.write(to, operation, params)
    hurried = sockets.allowance.get(None)
    connect_seconds = hurried.connect_seconds if hurried else limits.CONNECT_SECONDS
    with sockets.bounded(limits.LONGEST_CALL_SECONDS, connect_seconds, MOST_ANSWER_BYTES):
        answer = exchange.send(idle, to.origin, "POST", to.service.path, headers, body)
    if not isinstance(answer, NoAnswer):
        return answer
    if answer.why is Silence.UNREACHABLE:
        raise exceptions.EndpointConnectionError(endpoint_url=to.host) from answer.error
    if isinstance(answer.error, TimeoutError):
        raise exceptions.ReadTimeoutError(endpoint_url=to.host) from answer.error
    raise exceptions.ConnectionClosedError(endpoint_url=to.host) from answer.error
