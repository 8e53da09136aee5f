"""The `lull` command."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys

import typer

from lull.config.vocabulary import Refused
from lull_tools.cli import commands


def build(command: str = "") -> typer.Typer:
    """With every command, unless `command` has a module of its own name, which then is all that it imports."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def lull() -> None:
        """Notifications that respect quiet hours, never arrive twice and never vanish unexplained."""

    modules = {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(commands.__path__)}
    for name in [modules[command]] if command in modules else modules.values():
        importlib.import_module(f"{commands.__name__}.{name}").register(app)
    return app


def main() -> None:
    # Most of what a command makes lasts to its end, so searching it for garbage, then or before, only takes time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name such as Zoë must not end a command in an ASCII terminal.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build(*sys.argv[1:2])()
    except Refused as refusal:
        sys.exit(str(refusal))
