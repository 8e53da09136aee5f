"""The files under policies/templates: NAME/vN/LOCALE.yaml."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from lull.config import checked
from lull.config.schema import FileModel, Problem, validate
from lull.config.vocabulary import Refused
from lull.config.wording import quote, suggest

_MEANT_AS_YAML = (".yaml", ".yml", ".yaml.txt")  # Notepad adds the last
_VERSION = re.compile(r"v[1-9][0-9]*")
_LOCALE_FILE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*\.ya?ml", re.IGNORECASE)


def _beside(name: str) -> str:
    if not re.fullmatch(r"[^./\\][^/\\]*\.(html|mjml)", name):
        raise Refused(f"{quote(name)} must name an .html or .mjml file in the same folder, like 'invoice.mjml'")
    return name


def with_texts(value: Any, change: Callable[[str, str], Any], place: str = "webhook") -> Any:
    """A copy of a `webhook`, with `change(place, text)` for each text. Raises Refused for what JSON can't hold."""
    if isinstance(value, str):
        return change(place, value)
    if isinstance(value, dict):
        return {key: with_texts(each, change, f"{place}[{json.dumps(key)}]") for key, each in value.items()}
    if isinstance(value, list):
        return [with_texts(each, change, f"{place}[{index}]") for index, each in enumerate(value)]
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise Refused(f"JSON can't hold {quote(value)}; put it in quotes")


_Json = Annotated[dict[str, Any], AfterValidator(lambda mapping: with_texts(mapping, lambda _, text: text))]


class TemplateFile(FileModel):
    """One version of a template in one locale. Every text but `html_file` is Jinja source."""

    subject: str = Field(description="The email's subject, and the title of a push or an inbox entry.")
    text: str = Field(description="The body, on every channel that has no text of its own.")
    html: str | None = Field(None, description="The email's body inside the layout. Made from `text` if left out.")
    html_file: Annotated[str, AfterValidator(_beside)] | None = Field(
        None, description="An .html or .mjml file in the same folder, in place of `html`."
    )
    sms: str | None = Field(None, description="A shorter text for SMS.")
    push: str | None = Field(None, description="A shorter text for push.")
    chat: str | None = Field(None, description="The text for chat, which may have Slack's markup.")
    webhook: _Json | None = Field(None, description="What a webhook sends as JSON. Each text in it is a template.")
    link: str | None = Field(None, description="Where a tap on a push or an inbox entry leads.")
    button: str | None = Field(None, description="The label of a button to `link` at the end of the email.")
    unsubscribe: str | None = Field(None, description="The wording of the email's unsubscribe link.")
    settings: str | None = Field(None, description="The wording of the email's link to the recipient's page.")

    @classmethod
    def conflicts(cls, raw: Mapping[str, Any]) -> Iterator[Problem]:
        if raw.get("html") is not None and raw.get("html_file") is not None:
            yield ("html_file",), "takes the place of 'html'; remove one or the other"


class TemplateCatalog:
    """Lists a folder when first asked about it, and parses a file when first asked for it."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._versions = {
            folder.name: versions
            for folder in _entries(directory)
            if (versions := tuple(sorted(int(entry.name[1:]) for entry in _entries(folder) if _is_version(entry))))
        }
        self._paths: dict[tuple[str, int], tuple[Path, ...]] = {}
        self._files: dict[Path, TemplateFile] = {}
        self._is_checked = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._versions)

    def versions(self, name: str) -> tuple[int, ...]:
        if name not in self._versions:
            raise Refused(f"there is no template {name!r} in {self.directory}{suggest(name, self.names)}")
        return self._versions[name]

    def newest(self, name: str) -> int:
        return self.versions(name)[-1]

    def paths(self, name: str, version: int) -> tuple[Path, ...]:
        """The version's files. Each is named after its locale."""
        if (name, version) not in self._paths:
            if version not in self.versions(name):
                present = ", ".join(f"v{number}" for number in self.versions(name))
                raise Refused(f"template {name!r} has no v{version}, only {present}")
            folder = self.directory / name / f"v{version}"
            self._paths[name, version] = tuple(filter(_is_locale_file, _entries(folder)))
        return self._paths[name, version]

    def all_paths(self) -> list[Path]:
        return [path for name in self.names for version in self.versions(name) for path in self.paths(name, version)]

    def load(self, path: Path) -> TemplateFile:
        if path not in self._files:
            self._files[path] = checked.load(path) if self._is_checked else _parse(path)
        return self._files[path]

    def save_checked(self) -> None:
        """For a layer. Each file is saved by itself, so that a function loads only those that it sends."""
        for path in TemplateCatalog(self.directory).all_paths():
            checked.save(path, _parse(path))
        self._is_checked = True

    def html_file(self, path: Path) -> Path | None:
        """The one that this locale's file names."""
        if (name := self.load(path).html_file) is None:
            return None
        # Letter for letter, since Lambda's file names are case-sensitive.
        present = [entry.name for entry in _entries(path.parent) if entry.suffix in (".html", ".mjml")]
        if name not in present:
            hint = suggest(name, present) if present else ""
            raise Refused(f"{path}: html_file: {quote(name)} is not in this folder{hint}")
        return path.with_name(name)

    def sources(self, path: Path) -> dict[str, str]:
        """All the Jinja of this locale's file as it was written, by part. The name of a part in HTML ends in `html`."""
        template = self.load(path)
        found: dict[str, str] = template.model_dump(exclude_none=True, exclude={"html_file", "webhook"})
        with_texts(template.webhook, found.setdefault)
        if file := self.html_file(path):
            found[f"{file.name}: html"] = read_text(file)
        return found

    def strays(self) -> list[Path]:
        """Folders and YAML files that look meant for use but are misnamed or misplaced, and so would never be sent."""
        found = [entry for entry in _entries(self.directory) if entry.is_file()]
        for folder in _entries(self.directory):
            for entry in _entries(folder):
                found += [p for p in _entries(entry) if not _is_locale_file(p)] if _is_version(entry) else [entry]
        return [path for path in found if path.is_dir() or path.name.lower().endswith(_MEANT_AS_YAML)]


def _parse(path: Path) -> TemplateFile:
    from lull.config.yaml_file import read_yaml

    return validate(TemplateFile, read_yaml(path), str(path))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refused(f"{path}: save it as UTF-8") from None
    except OSError as error:
        raise Refused(f"{path}: can't be read: {error.strerror}") from None


def _entries(folder: Path) -> list[Path]:
    """Leaves out what editors and file managers leave behind."""
    if not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if not path.name.startswith(".") and not path.name.endswith("~"))


def _is_version(path: Path) -> bool:
    return bool(_VERSION.fullmatch(path.name)) and path.is_dir()


def _is_locale_file(path: Path) -> bool:
    return bool(_LOCALE_FILE.fullmatch(path.name))
