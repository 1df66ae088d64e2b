"""What a long command says as it works. It all goes to standard error, which leaves standard output for data."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rummy.text.safe_text import for_terminal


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
