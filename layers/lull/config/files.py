"""Loads a profile and the files that it names, and finds every problem in them at once."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from lull.config import extends, outcomes, waits
from lull.config.channels import in_use
from lull.config.classes import ClassesFile, ClassOptions, mandatory_marketing, named_like_channels, sensitive_classes
from lull.config.delivery_window import DeliveryWindow, closed_schedules, marketing_classes
from lull.config.durations import parse_duration
from lull.config.fields import Defined, listed, mapped
from lull.config.frequencies import IMMEDIATE
from lull.config.mirrors import differing_mirrors
from lull.config.profile import MAX_CLOCK_SKEW, Profile, relative_path
from lull.config.renames import Renamed
from lull.config.routes import Route, RoutesFile, misplaced_extras, sensitive_in_inbox
from lull.config.schema import FileModel, Problem, explain, report, validate
from lull.config.templates import TemplateCatalog
from lull.config.vocabulary import Channel, Refused
from lull.config.wording import quote

M = TypeVar("M", bound=FileModel)

_MIRRORS = DeliveryWindow.model_fields


@dataclass(frozen=True, eq=False)
class PolicyFiles:
    path: Path
    chain: extends.Chain
    policies_dir: Path
    profile: Profile
    window: DeliveryWindow
    classes: dict[str, ClassOptions]
    routes: tuple[Route, ...]
    templates: TemplateCatalog

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Raises Refused with a line for each problem."""
        return cls.from_draft(Draft(Path(path)))

    @classmethod
    def from_draft(cls, draft: "Draft") -> Self:
        profile, window, classes, routes = draft.profile, draft.window, draft.classes, draft.routes
        if draft.problems or not (profile and window and classes and routes) or draft.templates is None:
            raise Refused("\n".join(draft.problems))
        return cls(
            path=draft.path.resolve(),
            chain=draft.chain,
            policies_dir=draft.policies_dir.resolve(),
            profile=profile,
            window=window,
            classes=classes.classes,
            routes=routes.routes,
            templates=draft.templates,
        )

    def file_of(self, *keys: str) -> Path:
        """The profile, or the one of its bases that sets the key."""
        return self.chain.author(keys).real

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        return in_use(self.profile, self.routes)

    @property
    def defined(self) -> Defined:
        """The context in which to validate another file that names classes or schedules."""
        names: Defined = {"class": self.classes, "schedule": self.window.schedules}
        return {**names, "frequency": {*self.window.frequencies, IMMEDIATE}, **self.profile.renamed.old_names()}


class Draft:
    """Each file as far as it could be read: a model, or None and the reasons in `problems`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.policies_dir = path.parent
        self.problems: list[str] = []
        self.written_profile: dict[str, Any] = {}
        self.written_window: dict[str, Any] = {}
        self.profile: Profile | None = None
        self.window: DeliveryWindow | None = None
        self.classes: ClassesFile | None = None
        self.routes: RoutesFile | None = None
        self.templates: TemplateCatalog | None = None
        self.chain = extends.Chain()
        try:
            is_whole = self.chain.follow(path, self._read)
        except Refused as refusal:
            self.problems.append(str(refusal))
            return
        if is_whole:
            self.written_profile = self.chain.merged()
            self._load(self.written_profile)

    def _load(self, profile: dict[str, Any]) -> None:
        mirrors = {key: profile.pop(key) for key in _MIRRORS if key in profile}
        window_path, policies_dir = self._locate(profile, "delivery_window"), self._locate(profile, "policies")
        window = self._read(window_path) if window_path else None
        classes = routes = None
        defined: dict[str, Any] = {}
        if policies_dir:
            self.policies_dir = policies_dir
            classes, routes = self._read(policies_dir / "classes.yaml"), self._read(policies_dir / "routes.yaml")
            try:
                self.templates = TemplateCatalog(policies_dir.resolve() / "templates")
                defined["template"] = set(self.templates.names)
            except Refused as refusal:
                self.problems += str(refusal).splitlines()
        for kind, names in (("class", mapped(classes).get("classes")), ("schedule", mapped(window).get("schedules"))):
            if isinstance(names, dict):
                defined[kind] = {name.strip() for name in names}
        if window is not None:
            defined["frequency"] = {IMMEDIATE, *(name.strip() for name in mapped(window.get("frequencies")))}

        renamed = _renamed(profile)
        self._blame(_rename_problems(renamed, defined, routes), profile)
        defined |= renamed.old_names()

        self.profile = self._profile(profile, defined)
        if window_path and window is not None:
            self.written_window = window
            self._blame(differing_mirrors(mirrors, window, str(window_path)), mirrors)
            self.window = self._validate(DeliveryWindow, window, window_path, defined)
            self._report(closed_schedules(window, self._skew(profile)), window, window_path)
        if classes is not None:
            path = self.policies_dir / "classes.yaml"
            self.classes = self._validate(ClassesFile, classes, path, defined)
            self._report(mandatory_marketing(classes, marketing_classes(mapped(window))), classes, path)
        if routes is not None:
            path = self.policies_dir / "routes.yaml"
            self.routes = self._validate(RoutesFile, routes, path, defined)
            self._report(sensitive_in_inbox(routes, sensitive_classes(mapped(classes))), routes, path)
            marketing = marketing_classes(mapped(window))
            self._report(misplaced_extras(routes, mapped(classes), marketing, profile), routes, path)
        if self.profile and self.routes and classes is not None:
            clashes = named_like_channels(classes, in_use(self.profile, self.routes.routes))
            self._report(clashes, classes, self.policies_dir / "classes.yaml")
        if self.profile and self.profile.outcomes and self.routes and routes:
            self._report(outcomes.loops(self.routes.routes), routes, self.policies_dir / "routes.yaml")
        if self.window and self.classes and self.routes and classes and routes:
            by_name, folder = self.classes.classes, self.policies_dir
            self._report(waits.class_problems(self.window, by_name), classes, folder / "classes.yaml")
            self._report(waits.route_problems(self.routes.routes, by_name), routes, folder / "routes.yaml")

    def _locate(self, profile: dict[str, Any], key: str) -> Path | None:
        """It leaves the path in `profile` as seen from the profile's own folder, whichever file named it."""
        try:
            name = relative_path(profile.get(key, Profile.model_fields[key].default))
        except Refused:
            return None  # the profile's validation has said why
        link = self.chain.author((key,)) if key in profile else self.chain.beside(name)
        if link.folder:
            profile[key] = posixpath.join(link.folder, name)
        if os.path.exists(path := link.path.parent / name):
            return path
        self.problems.append(f"{link.path}: {key}: {extends.missing(path, name)}")
        return None

    def _profile(self, profile: dict[str, Any], defined: Defined) -> Profile | None:
        context = {**defined, "hints": {}}
        if len(self.chain.links) > 1:
            self._blame(self._misspelt_removals(context), profile)
        try:
            return Profile.model_validate(profile, context=context)
        except ValidationError as error:
            self._blame(explain(error, Profile.model_fields), profile)
            return None

    def _misspelt_removals(self, context: dict[str, Any]) -> Iterator[Problem]:
        """Such a null would remove nothing, and leave the base's value in force."""
        removed = {key for link in self.chain.links[:-1] for key in extends.nulls(link.written)}
        written = self.chain.merged(keeping_nulls=True)
        try:
            Profile.model_validate({k: written[k] for k in written if k not in _MIRRORS}, context=context)
        except ValidationError as error:
            for keys, text in explain(error, Profile.model_fields):
                if any(extends.is_about(key, text) for key in removed):
                    yield keys, text

    def _blame(self, problems: Iterable[Problem], data: dict[str, Any]) -> None:
        """Reports each of the profile's problems against the file that has it."""
        by_file: dict[Path, list[Problem]] = {}
        for problem in problems:
            by_file.setdefault(self.chain.author(*problem).path, []).append(problem)
        for path, its_own in by_file.items():
            self.problems += [line for line in report(its_own, data, str(path)) if line not in self.problems]

    def _skew(self, profile: dict[str, Any]) -> timedelta:
        with suppress(Refused):
            skew = parse_duration(profile.get("clock_skew", Profile.model_fields["clock_skew"].default))
            if skew <= MAX_CLOCK_SKEW:
                return skew
        return timedelta(0)

    def _read(self, path: Path) -> dict[str, Any] | None:
        from lull.config.yaml_file import read_yaml_leniently  # A deployed function has no need of it: see `checked`.

        try:
            data, slips = read_yaml_leniently(path)
        except Refused as refusal:
            self.problems.append(str(refusal))
            return None
        self.problems += slips
        if isinstance(data, dict):
            return data
        found = "is empty" if data is None else f"holds {quote(data)}"
        self.problems.append(f"{path}: {found}; expected lines of the form 'key: value'")
        return None

    def _validate(self, model: type[M], data: dict[str, Any], path: Path, defined: Defined) -> M | None:
        try:
            return validate(model, data, str(path), {**defined, "hints": {}})
        except Refused as refusal:
            self.problems += str(refusal).splitlines()
            return None

    def _report(self, problems: Iterable[Problem], data: dict[str, Any], path: Path) -> None:
        self.problems += report(problems, data, str(path))


def _renamed(profile: dict[str, Any]) -> Renamed:
    if profile.get("renamed"):
        with suppress(ValidationError):  # the profile's validation says why
            return Renamed.model_validate(profile["renamed"])
    return Renamed.model_construct()


def _rename_problems(renamed: Renamed, defined: Defined, routes: dict[str, Any] | None) -> Iterator[Problem]:
    if "class" in defined:
        yield from renamed.problems("classes", defined["class"], defined["class"])
    if "schedule" in defined:
        yield from renamed.problems("schedules", defined["schedule"], defined["schedule"])
    if "frequency" in defined:
        yield from renamed.problems("frequencies", defined["frequency"], defined["frequency"])
    if routes is not None and renamed.routes:
        by_name = {str(route.get("name")).strip(): route for route in map(mapped, listed(routes.get("routes")))}
        yield from renamed.problems("routes", by_name, {name for name in by_name if by_name[name].get("remind")})
