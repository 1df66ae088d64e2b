"""Text for terminals and spreadsheets: plurals, plain tables, users' text made safe, and progress on standard error."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


# Controls, invisible formatting such as bidi overrides, lone surrogates, and line and paragraph separators.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
# Joiners are part of ordinary Persian, Indic and emoji text, and move nothing.
_JOINERS = "\u200c\u200d"
# In many locales a semicolon starts a cell too. Some spreadsheets skip spaces, and read full-width signs as plain.
_BEFORE_A_FORMULA = re.compile(rf'(?:^|(?<=;))(?=[\s"{_JOINERS}]*[-=+@－＝＋＠])')


def for_terminal(text: str) -> str:
    """The text on one line, with whatever could move the cursor or reorder the line written as an escape."""
    if text.isprintable():
        return text
    return "".join(_visible(character) for character in text)


def for_spreadsheet(text: str) -> str:
    """The text of a CSV cell, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return _BEFORE_A_FORMULA.sub("'", for_terminal(text))


def _visible(character: str) -> str:
    if character in _JOINERS or unicodedata.category(character) not in _UNSAFE_CATEGORIES:
        return character
    return character.encode("unicode_escape").decode()


@contextmanager
def progress_bar(task: str, games: int, *, hidden: bool = False) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each game. Off a terminal, the bar is drawn once, at the end."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, disable=hidden) as progress:
        bar = progress.add_task(task, total=games)
        yield lambda: progress.advance(bar)


def complain(message: str) -> None:
    # While a bar runs, `sys.stderr` is one that prints above it.
    print(for_terminal(message), file=sys.stderr)
