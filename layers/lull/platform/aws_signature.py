"""Signature Version 4, for a POST to a plain path with no query. The tests hold it to botocore's.

botocore's signer and awscrt's each take about a quarter of a cold start to import.
"""

import hmac
import os
import time
from functools import lru_cache
from hashlib import sha256

_ALGORITHM = "AWS4-HMAC-SHA256"


def signed(headers: dict[str, str], path: str, body: bytes, region: str, service: str) -> dict[str, str]:
    """The headers, whose names are in lower case, with those that sign them by the environment's credentials."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    token = {"x-amz-security-token": token_} if (token_ := os.environ.get("AWS_SESSION_TOKEN")) else {}
    headers = dict(sorted({**headers, **token, "x-amz-date": now}.items()))
    names, scope = ";".join(headers), f"{now[:8]}/{region}/{service}/aws4_request"
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    request = f"POST\n{path}\n\n{lines}\n{names}\n{sha256(body).hexdigest()}"
    text = f"{_ALGORITHM}\n{now}\n{scope}\n{sha256(request.encode()).hexdigest()}"
    signature = hmac.new(_key(os.environ["AWS_SECRET_ACCESS_KEY"], scope), text.encode(), sha256).hexdigest()
    credential = f"Credential={os.environ['AWS_ACCESS_KEY_ID']}/{scope}"
    return headers | {"authorization": f"{_ALGORITHM} {credential}, SignedHeaders={names}, Signature={signature}"}


@lru_cache(maxsize=16)
def _key(secret: str, scope: str) -> bytes:
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key
