"""`python -m benchmarks`"""

import json
import signal
import time
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks import machine, neighbours
from benchmarks.profile import LOADS, profile
from benchmarks.rounds import Row
from rummy.text import in_columns

MEASURES = (
    "moves",
    "solver",
    "memory",
    *(f"neighbours.{part}" for part in neighbours.PARTS),
    "socket",
    "socket_memory",
    "ledger",
    "counting",
    "migration",
    "reseal",
    "purge",
    "verify",
    "archive.left",
    "archive.moving",
    "archive.scale",
    "archive.scale_postgres",
)
RESULTS = machine.CHECKOUT / "benchmarks" / "results"

_VERDICTS = {True: "met", False: "MISSED", None: ""}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*MEASURES, "neighbours", "profile"]))
@click.option("--quick", is_flag=True, help="Short, small and rough. Saved only if --results is given.")
@click.option("--results", "folder", type=Path, help="Where to save NAME.json.  [default: benchmarks/results]")
def main(names: tuple[str, ...], quick: bool, folder: Path | None) -> None:
    """Run the measures named, or all of them. Each one's module gives its method.

    `profile moves`, `batch` or `socket` shows where the server spends its time.
    """
    # Stopping must unwind, so that every server is ended and every store removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if "profile" in names:
        if len(names) != 2 or names[1] not in LOADS:
            raise click.UsageError("Say `profile moves`, `profile batch` or `profile socket`.")
        with machine.on_cores(machine.LOAD_CORE):
            click.echo(profile(names[1], quick))
        return

    rows = []
    for name in names or MEASURES:
        result = _run(name, quick)
        rows += [Row(**row) for row in result["rows"]]
        if folder or not quick:
            file = (folder or RESULTS) / f"{name}.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(result, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    _print(rows)


def _run(name: str, quick: bool) -> dict[str, Any]:
    click.echo(f"Measuring {name}... ", nl=False, err=True)
    began = time.monotonic()
    with machine.on_cores(machine.LOAD_CORE):
        rows, details = import_module(f"benchmarks.{name}").measure(quick)
    seconds = round(time.monotonic() - began)
    click.echo(f"{seconds} s", err=True)
    run = {"at": datetime.now(UTC).isoformat(timespec="seconds"), "quick": quick, "seconds": seconds}
    return {**run, **machine.describe(), "rows": [row._asdict() for row in rows], "details": details}


def _print(rows: list[Row]) -> None:
    lines = [("Measure", "Target", "Result", "Figure")]
    lines += [(row.measure, row.target, _VERDICTS[row.met], row.figure) for row in rows]
    click.echo("\n".join(in_columns(lines)))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
