"""policies/templates.lock: the published template files, which held messages and old records refer to."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from lull.config.files import PolicyFiles
from lull.config.schema import FileModel, validate
from lull.config.vocabulary import Refused
from lull.config.yaml_file import read_yaml
from lull_tools.refusals import refusing_unless

_HEADER = "# Written by `lull publish`. Commit it. These files may be in use, so `lull check` refuses a change to them."


class LockFile(FileModel):
    format: Literal[1]
    files: dict[Annotated[str, StringConstraints(pattern=r"^[^/]+/v[1-9][0-9]*/[^/]+$")], str]


class Lock:
    """With no file, nothing has been published."""

    def __init__(self, policy: PolicyFiles) -> None:
        self.path = policy.policies_dir / "templates.lock"
        self._catalog = catalog = policy.templates
        self._published = validate(LockFile, read_yaml(self.path), str(self.path)).files if self.path.exists() else {}
        paths = catalog.all_paths()
        for path in tuple(paths):
            with suppress(Refused):  # the check says why
                paths += filter(None, [catalog.html_file(path)])
        paths += filter(
            Path.is_file, (catalog.directory / key for key in self._published if key.endswith((".html", ".mjml")))
        )
        self._present = {path.relative_to(catalog.directory).as_posix(): path for path in paths}

    def unpublished(self) -> dict[str, Path]:
        return {key: path for key, path in self._present.items() if key not in self._published}

    def problems(self) -> list[str]:
        found = []
        for key, published in self._published.items():
            name, version, _ = key.split("/")
            path = self._catalog.directory / key
            if key not in self._present:
                fault = "has been removed, but held messages may still need it. Restore it"
            elif _fingerprint(path) != published:
                fault = "has been edited. Restore it"
            else:
                continue
            found.append(f"{path}: {version} is published and this file {fault}. {self._next_step(name)}")
        return found

    def record(self) -> list[str]:
        """Adds the unpublished files and returns their names."""
        new = {key: _fingerprint(path) for key, path in self.unpublished().items()}
        if new:
            entries = sorted((self._published | new).items())
            lines = [f"  {json.dumps(key, ensure_ascii=False)}: {value}" for key, value in entries]
            draft = self.path.with_suffix(".lock.tmp")
            with refusing_unless(self.path, "written"):
                draft.write_text("\n".join([_HEADER, "format: 1", "files:", *lines, ""]), "utf-8", newline="\n")
                draft.replace(self.path)
            self._published = self._published | new
        return sorted(new)

    def _next_step(self, name: str) -> str:
        last = max(int(key.split("/")[1][1:]) for key in self._published if key.startswith(f"{name}/"))
        return f"To change the wording, copy {name}/v{last} to {name}/v{last + 1}, edit the copy and run `lull publish`"


def _fingerprint(path: Path) -> str:
    """The same whatever line endings, byte-order mark or final newline Git or an editor gives the file."""
    with refusing_unless(path, "read"):
        text = path.read_text("utf-8-sig", errors="replace")
    return "sha256-" + hashlib.sha256(text.rstrip().encode()).hexdigest()
