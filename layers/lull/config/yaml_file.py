"""YAML without its traps.

Values are built straight from libyaml's events. That bounds nesting and aliases before they cost anything,
and is several times faster than PyYAML's constructor.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from lull.config.vocabulary import Refused
from lull.config.wording import printable, quote
from lull.config.yaml_comments import Comments

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 100
MAX_PRUNED_DEPTH = 10_000
MAX_VALUES = 500_000  # with aliases expanded
MAX_TEXT = 4 * MAX_BYTES  # likewise

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A leading + or 0 marks a phone number or a code, which must keep every character.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+(?:[eE][-+][0-9]{1,2})?)?")


def read_yaml(path: Path | str, *, prune: bool = False) -> Any:
    """With `prune`, what lies below MAX_DEPTH is left out, for a caller that refuses far less nesting part by part."""
    value, slips = read_yaml_leniently(path, prune=prune)
    if slips:
        raise Refused("\n".join(slips))
    return value


def read_yaml_leniently(path: Path | str, *, prune: bool = False) -> tuple[Any, list[str]]:
    """The file's value, and its repeated keys and cut values, for a caller that goes on to find other problems."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path}: can't be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Refused(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        return _parse(data, str(path), prune)
    except yaml.MarkedYAMLError as error:
        raise Refused(f"{path}: {explain_yaml(error, data)}") from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise Refused(f"{path}: line {line}: {error.reason}; save the file as plain UTF-8 text") from None


def _parse(data: bytes, name: str, prune: bool, loader: Any = yaml.CBaseLoader) -> tuple[Any, list[str]]:
    reader = _Reader(loader(data), Comments(data), name, prune)
    try:
        return reader.document(), reader.slips
    except yaml.MarkedYAMLError as error:
        if prune and "nesting depth" in str(error.problem):  # libyaml stops at 1,000 levels; the slow parser goes on
            return _parse(data, name, prune, yaml.BaseLoader)
        raise


def explain_yaml(error: yaml.MarkedYAMLError, data: bytes) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    lines = [text.decode(errors="replace") for text in data.splitlines()[: line + 1]]
    source = lines[line] if line < len(lines) else ""
    context = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    hint = "; indent with spaces, not tabs" if source.lstrip(" ").startswith("\t") else ""
    if any(
        re.search(r"[\[{][^#\]}]*\s#", text[:1000])
        for text in lines[error.context_mark.line if error.context_mark else line :]
    ):
        hint = "; a '#' starts a comment even inside brackets, so put a value that has one in quotes"
    # The parser often notices one of these only on a later line.
    for number, text in enumerate(lines, 1):
        if re.search("(^ *-?|:)[\u00a0\u202f\u3000]", text):
            hint = f"; line {number} has a no-break or wide space where YAML needs an ordinary one"
    return f"line {line + 1}: not valid YAML at {quote(source.strip())}: {error.problem}{context}{hint}"


class _Reader:
    def __init__(self, loader: Any, comments: Comments, name: str, prune: bool) -> None:
        self.next: Any = loader.get_event
        self.comments, self.name, self.prune = comments, name, prune
        self.slips: list[str] = []
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}  # the value, and its values, text and height
        self.values = self.text = self.deepest = 0

    def document(self) -> Any:
        found = None
        while (event := self.next()) is not None:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.value(self.next(), 0)
                if found is not None and value is not None:
                    raise Refused(self.at(event, "'---' starts a second document; keep one in a file"))
                found = found if value is None else value
        return found

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise Refused(
                    self.at(event, f"no anchor is defined for {quote('*' + event.anchor)}; quote it if it is text")
                )
            value, values, text, height = self.anchors[event.anchor]
            if self.prune and depth + height > MAX_DEPTH:
                values = height = MAX_DEPTH - depth
                value, text = _nest(height), 0
            self.spend(event, values, text, depth + height)
            return value
        if self.prune and depth == MAX_DEPTH and kind is not yaml.ScalarEvent:
            return self.skip(event)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise Refused(self.at(event, f"{quote(event.tag)} is read as a YAML tag; put the whole value in quotes"))
        values, text, deepest = self.values, self.text, self.deepest
        self.deepest = depth
        if kind is yaml.ScalarEvent:
            self.spend(event, 1, len(event.value), depth)
            value = event.value if event.style or event.tag else _plain(event.value)
            if not event.style and (cut := self.comments.cut(event, value)):
                self.slip(event, cut)
        else:
            self.spend(event, 1, 0, depth)
            value = self.mapping(depth + 1) if kind is yaml.MappingStartEvent else self.sequence(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.values - values, self.text - text, self.deepest - depth)
        if deepest > self.deepest:
            self.deepest = deepest
        return value

    def skip(self, event: Any) -> None:
        """Passes over a collection. An anchor inside it stands for something too deep, wherever it is used."""
        open_, self.deepest = 0, MAX_DEPTH
        while True:
            open_ += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if open_ > MAX_PRUNED_DEPTH:
                raise Refused(self.at(event, f"is nested deeper than the limit of {MAX_PRUNED_DEPTH:,} levels"))
            if type(event) is not yaml.AliasEvent and getattr(event, "anchor", None):
                self.anchors[event.anchor] = (None, 0, 0, MAX_DEPTH + 1)
            if not open_:
                return
            self.spend(event, 1, 0, MAX_DEPTH)
            event = self.next()

    def sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.append(self.value(event, depth))
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := self.next()) is not yaml.MappingEndEvent:
            key = self.value(event, depth)
            if type(event) is yaml.ScalarEvent:
                key = event.value
            elif not isinstance(key, str):
                raise Refused(self.at(event, "a key must be text; a value that starts with { or [ needs quotes"))
            value = self.value(self.next(), depth)
            if key == "<<":
                for part in value if isinstance(value, list) else [value]:
                    if not isinstance(part, dict):
                        raise Refused(self.at(event, f"'<<' merges mappings, not {quote(part)}"))
                    merged.update({name: part[name] for name in part if name not in merged})
            elif key not in own:
                own[key] = value
            else:
                self.slip(event, f"the key {quote(key)} is repeated; keep one")
        return merged | own if merged else own

    def spend(self, event: Any, values: int, text: int, depth: int) -> None:
        self.values += values
        self.text += text
        if depth > self.deepest:
            self.deepest = depth
        if depth > MAX_DEPTH:
            raise Refused(self.at(event, f"is nested deeper than the limit of {MAX_DEPTH} levels"))
        if self.values > MAX_VALUES or self.text > MAX_TEXT:
            limits = f"{MAX_VALUES:,} values and {MAX_TEXT >> 20} MB of text"
            raise Refused(self.at(event, f"passes the limit of {limits}, counting each use of an alias"))

    def slip(self, event: Any, problem: str) -> None:
        if len(self.slips) < 100:
            self.slips.append(self.at(event, problem))

    def at(self, event: Any, problem: str) -> str:
        return f"{printable(self.name)}: line {event.start_mark.line + 1}: {problem}"


def _nest(levels: int) -> Any:
    return [_nest(levels - 1)] if levels else None


def _plain(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return text
