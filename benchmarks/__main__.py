"""`python -m benchmarks`"""

import json
import signal
import time
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks import chart, machine, neighbours
from benchmarks.profile import LOADS, profile
from benchmarks.rounds import Row
from rummy.text import in_columns

MEASURES = (
    "moves",
    "batch",
    "release",
    "length",
    "scale",
    "replay",
    "hands",
    "workers",
    "streams",
    "memory",
    "neighbours",
    "socket",
    "socket_memory",
    "ledger",
    "verify",
    "archive.left",
    "archive.moving",
    "archive.scale",
    "archive.scale_postgres",
)
PARTS = tuple(f"neighbours.{part}" for part in neighbours.PARTS)
RESULTS = machine.CHECKOUT / "benchmarks" / "results.json"
CHART = machine.CHECKOUT / "docs" / "images" / "throughput.svg"

_FILE = click.Path(dir_okay=False, path_type=Path)
_VERDICTS = {True: "met", False: "MISSED", None: ""}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*MEASURES, *PARTS, "chart", "profile"]))
@click.option("--quick", is_flag=True, help="Short, small and rough. Saved only if --results is given.")
@click.option("--results", "path", type=_FILE, help="The JSON to merge into.  [default: benchmarks/results.json]")
@click.option("--chart", "image", type=_FILE, default=CHART, help="[default: docs/images/throughput.svg]")
def main(names: tuple[str, ...], quick: bool, path: Path | None, image: Path) -> None:
    """Run the measures named, or all of them and then `chart`. Each one's module gives its method.

    `chart` draws the saved results. `profile moves`, `batch` or `socket` shows where the server spends its time.
    """
    # Stopping must unwind, so that every server is ended and every store removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if "profile" in names:
        if len(names) != 2 or names[1] not in LOADS:
            raise click.UsageError("Say `profile moves`, `profile batch` or `profile socket`.")
        with machine.on_cores(machine.LOAD_CORE):
            click.echo(profile(names[1], quick))
        return

    saved, rows = path or RESULTS, []
    for name in names or MEASURES:
        if name != "chart":
            result = _run(name, quick)
            rows += [Row(**row) for row in result["rows"]]
            if path or not quick:
                _write(saved, json.dumps(_read(saved) | {name: result}, indent=1, ensure_ascii=False) + "\n")
    if rows:
        _print(rows)
    if "chart" in names or not (names or quick or path):
        _write(image, chart.draw(_read(saved)))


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


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
