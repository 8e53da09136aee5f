"""Prints aligned columns whose last one is never cut or wrapped, so that a line can be searched for."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from lull.config.wording import printable

STYLES = {"sent": "green", "woke": "magenta", "waiting": "yellow", "lost": "red", "note": "cyan"}


def print_columns(headings: Sequence[str], rows: Sequence[tuple[Sequence[str], str]], most: Sequence[int]) -> None:
    """Each row is its cells and the style of the last. `most` bounds the widths of the others."""
    table = [([printable(cell) for cell in cells], style) for cells, style in [(headings, "bold"), *rows]]
    widths = [min(limit, max(cell_len(cells[column]) for cells, _ in table)) for column, limit in enumerate(most)]
    console = Console(soft_wrap=True, highlight=False)
    for (*cells, last), style in table:
        columns = "".join(f"{_fit(cell, width)}  " for cell, width in zip(cells, widths, strict=True))
        if console.is_terminal:
            console.print(Text.assemble(columns, (last, style)))
        else:
            print(columns + last)


def _fit(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
