"""`lull simulate`: plays a scenario through the real handlers."""

from pathlib import Path
from typing import Annotated

import typer

from lull_tools.cli.options import DEFAULT_CONFIG, ConfigOption


def register(app: typer.Typer) -> None:
    app.command()(simulate)


def simulate(
    scenario: Annotated[Path, typer.Argument(help="Recipients, timed steps, and optionally what to expect.")],
    config: ConfigOption = DEFAULT_CONFIG,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object in place of the timeline.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the timeline as one web page.")] = None,
    seed: Annotated[int, typer.Option(help="Picks the order of queues, jitter and the scheduler's lateness.")] = 0,
) -> None:
    """Play a scenario on a virtual clock, with no AWS account. Exits 1 if its `expect` block is unmet."""
    import json

    from lull_tools.simulate.judge import unmet
    from lull_tools.simulate.play import play
    from lull_tools.simulate.scenario import Scenario

    if html:
        from lull_tools.console.report.page import play_and_write

        result = play_and_write(Scenario.load(scenario), config, seed, scenario.name, html)
    else:
        result = play(Scenario.load(scenario), config, seed)
    rows = result.as_json() if as_json or result.scenario.has_expectations else {}
    if as_json:
        print(json.dumps(rows))
    else:
        from lull_tools.explain.timeline_view import show

        show(result)
    if html:
        typer.echo(f"Wrote {html}", err=as_json)
    for surprise in result.surprises():
        typer.echo(f"Warning: {surprise}", err=True)
    if result.scenario.has_expectations:
        problems = unmet(result.scenario.expect, rows)
        typer.echo("\n".join(problems) or "Every expectation is met.", err=as_json or bool(problems))
        raise typer.Exit(1 if problems else 0)
