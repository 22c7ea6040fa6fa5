"""Printing. Chat text stays text: it is never read as markup, and can't send control codes."""

import re
from collections.abc import Iterable, Sequence

import typer

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str) -> None:
    typer.echo(_harmless(text))


def complain(text: str) -> None:
    typer.echo(_harmless(text), err=True)


def show_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in titles:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(Text(_harmless(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


def _harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
