"""What a layer's build made of a policy's files as it checked them. To do that again is a seventh of a cold start.

Only the `lull` package that wrote it reads it, from the same read-only layer.
"""

import pickle
from pathlib import Path
from typing import Any

SUFFIX = ".checked"


def save(source: Path, value: object) -> None:
    """Beside the file that it was read from, which has beneath it every path that the value holds."""
    home = source.resolve().parent

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | list[Any] | None:
            """The layer is built in one place and mounted in another, and the same files must give the same layer."""
            if isinstance(value, Path):
                return value.resolve().relative_to(home).as_posix()
            return [type(value), *sorted(value, key=repr)] if isinstance(value, set | frozenset) else None

    with open(f"{source}{SUFFIX}", "wb") as file:
        Pickler(file, protocol=5).dump(value)


def exists(source: Path) -> bool:
    return Path(f"{source}{SUFFIX}").exists()


def load(source: Path) -> Any:
    home = source.resolve().parent

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, saved: str | list[Any]) -> Any:
            return home / saved if isinstance(saved, str) else saved[0](saved[1:])

    with open(f"{source}{SUFFIX}", "rb") as file:
        return Unpickler(file).load()
