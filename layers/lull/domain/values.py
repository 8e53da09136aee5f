"""The bases of what is stored or queued, and the digest that names things."""

import hashlib
import json
from base64 import b32encode
from functools import cache, lru_cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

DIGEST_ALPHABET = "234567abcdefghijklmnopqrstuvwxyz"  # in the order in which keys sort


@lru_cache(maxsize=1024)
def digest(*parts: str) -> str:
    """128 bits in 26 characters. Producers' text never becomes a key, a tag or a log field, whatever its length."""
    return b32encode(hashlib.sha256(json.dumps(parts).encode()).digest()[:16])[:26].decode().lower()


def digest_in(tenant: str | None, *parts: str) -> str:
    """Of a name that is one tenant's own. No name of another tenant, or of none, has the same digest."""
    return digest(*parts) if tenant is None else digest(digest(*parts), "of the tenant", tenant, "")


class Value(BaseModel):
    """An immutable value. It refuses a field that it doesn't know: to drop one could lose a later release's data."""

    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")

    @classmethod
    def of_all(cls, fields: dict[str, Any]) -> Self:
        """From every field, unchecked. `model_construct` would look for each one's aliases and default."""
        made = cls.__new__(cls)
        made.__setstate__({"__dict__": fields, **_all_set(cls)})
        return made

    def but(self, **changes: Any) -> Self:
        return self.of_all(vars(self) | changes)


@cache
def _all_set(kind: type[Value]) -> dict[str, Any]:
    """The rest of pydantic's state, which such values share: a message's set of names is larger than its fields."""
    return {"__pydantic_fields_set__": set(kind.model_fields), "__pydantic_extra__": None, "__pydantic_private__": None}


class Stored(Value):
    """A value with an item of its own. `rev` names the write that it was read from; it is empty until stored."""

    rev: str = ""
