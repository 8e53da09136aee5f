"""Signatures by one of the stack's own keys. After a rotation, those of the key before are still good."""

import hmac
import threading
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from datetime import datetime, timedelta

from botocore.exceptions import ClientError

from lull.platform import aws, clock

CACHE_FOR = timedelta(minutes=5)
# Another function may sign with a new key before this one has seen it. Forgeries can't force reads faster than this.
RECHECK_AFTER = timedelta(seconds=5)

_SIGNATURE_BYTES = 18


class Keyring:
    def __init__(self, env: Mapping[str, str], variable: str) -> None:
        """The variable names the secret."""
        self._env, self._variable = env, variable
        self._keys: dict[str, tuple[datetime, bytes | None]] = {}
        self._reading = threading.Lock()

    def sign(self, claim: str) -> str:
        key = self._key("AWSCURRENT", CACHE_FOR)
        if key is None:
            raise LookupError("the key has no current version")
        return _signature(key, claim)

    def has_signed(self, claim: str, signature: str) -> bool:
        """Both are ASCII. Raises if the keys can't be read."""
        keys = (self._key(stage, age) for age in (CACHE_FOR, RECHECK_AFTER) for stage in ("AWSCURRENT", "AWSPREVIOUS"))
        return any(key and hmac.compare_digest(signature, _signature(key, claim)) for key in keys)

    def _key(self, stage: str, max_age: timedelta) -> bytes | None:
        with self._reading:
            now = clock.now()
            if stage not in self._keys or now - self._keys[stage][0] >= max_age:
                self._keys[stage] = now, self._read(stage)
            return self._keys[stage][1]

    def _read(self, stage: str) -> bytes | None:
        secrets = aws.client("secretsmanager")
        try:
            reply = secrets.get_secret_value(SecretId=self._env[self._variable], VersionStage=stage)
        except ClientError as error:
            if stage == "AWSPREVIOUS" and error.response["Error"]["Code"] == "ResourceNotFoundException":
                return None  # never rotated
            raise
        return str(reply["SecretString"]).encode()


def encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def _signature(key: bytes, claim: str) -> str:
    return encode(hmac.new(key, claim.encode(), "sha256").digest()[:_SIGNATURE_BYTES])
