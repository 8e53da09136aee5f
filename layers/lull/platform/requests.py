"""What a provider asks the transport to send, and what comes back. These are values, and do nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import Any, Literal

AWS_THROTTLES = (
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "Throttled",
    "ThrottledException",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
)


@dataclass(frozen=True)
class AwsRequest:
    service: str  # as botocore names it. Write it in quotes, or the layer's build leaves the service out.
    method: str  # of botocore's client, such as `publish`
    params: Mapping[str, Any]


@dataclass(frozen=True)
class HttpRequest:
    """No redirect is followed, and the answer is bounded in time and size."""

    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # They hold the credentials.
    body: bytes = field(default=b"", repr=False)
    untrusted: bool = False  # The URL came from a recipient, so it must be HTTPS, at a public address.


@dataclass(frozen=True)
class SmtpRequest:
    host: str
    port: int
    tls: Literal["starttls", "implicit"]
    login: tuple[str, str] | None = field(default=None, repr=False)  # user name and password
    sender: str = ""
    recipients: tuple[str, ...] = ()  # Any after the first are copies. With none, it only connects and logs in.
    message: bytes = field(default=b"", repr=False)


class SmtpStage(StrEnum):
    """What a mail server's reply answers."""

    GREETING = "greeting"
    LOGIN = "login"
    SENDER = "sender"
    RECIPIENT = "recipient"  # never a copy: the message goes without those that are refused
    MESSAGE = "message"


# Each kind has its own branch in `transport`.
Request = AwsRequest | HttpRequest | SmtpRequest


@dataclass(frozen=True)
class Answer:
    status: int  # HTTP's, or SMTP's reply code
    data: Mapping[str, Any] = field(default_factory=dict)  # the body, if it is a JSON object
    code: str | None = None  # of an error: AWS's own, or such as "HTTP 400"
    text: str = ""  # of an error. It may quote the address, so it is never stored or logged.
    error: Exception | None = field(default=None, compare=False, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict)  # with names in lower case

    @classmethod
    def of_http(cls, status: int, body: Any = None, headers: Mapping[str, str] | None = None) -> "Answer":
        """`body` is text, or a value that has been read from JSON."""
        data, text = (body, "") if isinstance(body, dict) else ({}, str(body or ""))
        named = {name.lower(): value for name, value in (headers or {}).items()}
        return cls(status, data, None if 200 <= status < 300 else f"HTTP {status}", text, headers=named)

    @classmethod
    def of_smtp(cls, status: int, text: str, stage: SmtpStage, **facts: int) -> "Answer":
        """`facts` are `copies_refused`, or the `size` and `limit` in bytes of a message that is too large."""
        return cls(status, {"stage": stage, **facts}, None if status < 400 else f"SMTP {status}", text)

    @property
    def ok(self) -> bool:
        return self.code is None


class Silence(Enum):
    MALFORMED = auto()  # The request could not be written, and never left.
    FORBIDDEN = auto()  # Its URL is not one that a recipient may give, so it never left.
    UNREACHABLE = auto()  # It never left, or not the whole of it.
    UNANSWERED = auto()  # It left, and may have arrived.


@dataclass(frozen=True)
class NoAnswer:
    why: Silence
    error: Exception
    cause: str | None = None  # in place of the error's name. It quotes no address.


@dataclass(frozen=True)
class Callback:
    """What a provider posted to its receipt URL."""

    url: str  # the public one, as the provider called it
    headers: Mapping[str, str]  # with names in lower case
    body: bytes  # exactly as received
    at: datetime
