"""What an answer means in the words that AWS services share. Each provider adds its own."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from lull.domain.outcome import AccountFault, Outcome, Result
from lull.platform.requests import AWS_THROTTLES, Answer

Meaning = Result | AccountFault

_CODES: dict[Meaning, tuple[str, ...]] = {
    Result.THROTTLED: AWS_THROTTLES,
    Result.PERMANENT: (
        "BadRequestException",
        "InvalidParameter",
        "InvalidParameterValue",
        "ValidationError",
        "ValidationException",
    ),
    AccountFault.ACCESS: (
        "AccessDenied",
        "AccessDeniedException",
        "AuthorizationError",
        "ExpiredToken",
        "ExpiredTokenException",
        "InvalidClientTokenId",
        "InvalidSecurity",
        "InvalidSignatureException",
        "OptInRequired",
        "SignatureDoesNotMatch",
        "UnrecognizedClientException",
    ),
    AccountFault.SETUP: ("NotFound", "NotFoundException", "ResourceNotFoundException"),
}
_MEANINGS = {code: meaning for meaning, codes in _CODES.items() for code in codes}
_STATUSES = {429: Result.THROTTLED, 503: Result.UNAVAILABLE}


def read(
    answer: Answer, codes: Mapping[str, Meaning] | None = None, texts: Mapping[str, Outcome] | None = None
) -> Outcome:
    """`codes` are the service's own. Where one has two meanings, `texts` has patterns to look for in "CODE: TEXT"."""
    if answer.code is None:
        return Outcome(Result.ACCEPTED, provider_id=answer.data.get("MessageId"))
    for pattern, outcome in (texts or {}).items():
        if re.search(pattern, f"{answer.code}: {answer.text}", re.IGNORECASE):
            return outcome
    meaning = {**_MEANINGS, **(codes or {})}.get(answer.code) or _STATUSES.get(answer.status, Result.ERROR)
    if isinstance(meaning, AccountFault):
        return Outcome(Result.ACCOUNT_FAULT, cause=answer.code, fault=meaning)
    return Outcome(meaning, cause=answer.code)


def instant(text: str) -> datetime:
    """A receipt's time, which may have no offset."""
    at = datetime.fromisoformat(text)
    return at if at.tzinfo else at.replace(tzinfo=UTC)
