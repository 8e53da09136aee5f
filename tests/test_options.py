import pkgutil
from collections import defaultdict

from typer.main import get_command

from lull_tools.cli import build, commands


def options(command):
    yield from (parameter.opts for parameter in command.params if parameter.opts[0].startswith("-"))
    for inner in getattr(command, "commands", {}).values():
        yield from options(inner)


def test_an_option_has_the_same_spellings_in_every_command():
    spellings = defaultdict(set)
    for names in options(get_command(build())):
        for name in names:
            spellings[name].add(frozenset(names))
    assert spellings["-c"] == {frozenset({"-c", "--config"})}
    assert {name: ways for name, ways in spellings.items() if len(ways) > 1} == {}


def test_a_command_is_there_when_only_its_own_module_is_loaded():
    every = get_command(build()).commands
    for name in [*every, *(module.name for module in pkgutil.iter_modules(commands.__path__))]:
        assert (name in get_command(build(name)).commands) == (name in every)
    assert list(get_command(build("check")).commands) == ["check"]
