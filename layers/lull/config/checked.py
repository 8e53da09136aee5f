"""The layer's copy of a policy as it was when its build checked it. To read and check it again is a tenth of a start.

Only the `lull` package that wrote it reads it, from the same read-only layer.
"""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

from lull.config.files import PolicyFiles

SUFFIX = ".checked"


def save(policy: PolicyFiles) -> None:
    """Beside its profile, which has every file that it names beneath it. Nothing may have been asked of it yet."""
    home = policy.path.parent

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | list[Any] | None:
            """The layer is built in one place and mounted in another, and the same files must give the same layer."""
            if isinstance(value, Path):
                return value.resolve().relative_to(home).as_posix()
            return [type(value), *sorted(value, key=repr)] if isinstance(value, set | frozenset) else None

    with open(f"{policy.path}{SUFFIX}", "wb") as file:
        Pickler(file, protocol=5).dump(policy)


def load(profile: Path | str) -> Any:
    """None for a profile that is not a layer's."""
    home = Path(profile).resolve().parent

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, saved: str | list[Any]) -> Any:
            return home / saved if isinstance(saved, str) else saved[0](saved[1:])

    with suppress(FileNotFoundError), open(f"{profile}{SUFFIX}", "rb") as file:
        return Unpickler(file).load()
    return None
