"""`rummy audit`"""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import click

from rummy.archive.inventory import compare_with_ledgers, every_game, listed_without_log, purged_games
from rummy.referee import Referee
from rummy.rules.table.visibility import Visibility
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store.evidence import bundle_of
from rummy.text import complain, for_spreadsheet, for_terminal, progress_bar
from rummy.verify.game import verify
from rummy.verify.report import NOT_SOUND, Finding, Report, Summary, findings_in, game_json, sum_up

_Row: TypeAlias = Mapping[str, Any]

_COLUMNS = ("game", "app", "variant", "reference", "status", "events", "stacked", "verdict", "first_bad_seq", "reason")


def _write_text(rows: Iterable[_Row], summary: Summary, output: TextIO) -> None:
    for row in rows:
        if row["verdict"] == NOT_SOUND:
            line = f"Game {row['game']} is not sound. First bad event: {row['first_bad_seq']}. {row['reason']}"
            click.echo(for_terminal(line), output)
    for line in summary.lines():
        click.echo(for_terminal(line), output)


def _write_json(rows: Iterable[_Row], summary: Summary, output: TextIO) -> None:
    output.write('{"games": [')
    for place, row in enumerate(rows):
        output.write(("," if place else "") + "\n" + json.dumps(row))
    output.write(f'\n], "findings": {json.dumps(summary.counts)}}}\n')


def _write_csv(rows: Iterable[_Row], _summary: Summary, output: TextIO) -> None:
    table = csv.writer(output, lineterminator="\n")
    table.writerow((*_COLUMNS, "findings", "rulings"))
    for row in rows:
        cells = (json.dumps(cell) if isinstance(cell, int) else str(cell or "") for cell in map(row.get, _COLUMNS))
        findings = row["findings"]
        table.writerow(map(for_spreadsheet, (*cells, " ".join(findings), findings.get("rulings", ""))))


_WRITERS = {"text": _write_text, "json": _write_json, "csv": _write_csv}


@click.command("audit")
@click.option(
    "--format",
    type=click.Choice(list(_WRITERS), case_sensitive=False),
    help="text lists what to look at; json and csv list every game.  [default: by the ending of --output, else text]",
)
@click.option("--output", type=click.File("w", "utf-8"), default="-", metavar="FILE", help="Write the report here.")
@click.option("--app", metavar="NAME", help="Leave out other apps' games, unless they are damaged.")
@data_dir_option
def command(format: str | None, output: TextIO, app: str | None, data_dir: Path | None) -> None:
    """Verify every stored game, live ones too, and compare it with the ledger. Exits with 1 if any is not sound."""
    write = _WRITERS.get(format or Path(output.name).suffix[1:].lower(), _write_text)
    verdicts: Counter[str] = Counter()
    summary = Summary()
    # The bar would be drawn over the rows of a full report on the same terminal.
    shows_bar = sys.stderr.isatty() and (write is _write_text or not output.isatty())
    with open_referee(data_dir) as referee:
        mismatches = list(compare_with_ledgers(referee.log, referee.keyring))
        short = {each.game: each.app for each in mismatches if each.game}
        rows = _rows(referee, app, short, verdicts, summary, shows_bar)
        write(chain(rows, _purged_rows(referee, app, summary)), summary, output)
    click.echo(sum_up(verdicts), err=write is not _write_text)
    for ledger in (bad_ledgers := [each for each in mismatches if not each.game and app in (None, each.app)]):
        complain(ledger.sentence)
    sys.exit(1 if verdicts[NOT_SOUND] or bad_ledgers else 0)


def _purged_rows(referee: Referee, only_app: str | None, summary: Summary) -> Iterator[_Row]:
    """Yields a row for each purged game, with the fields of any other. It has no verdict."""
    for app, entry in purged_games(referee.log, referee.keyring, only_app):
        findings = [Finding("purged", f"It was purged at {entry['at']}.")]
        summary.add(entry["game"], findings)
        row = {"game": entry["game"], "app": app, "variant": None, "reference": None, "status": "purged", "events": 0}
        yield row | game_json(Report(()), findings) | {"verdict": None, "complete": False}


def _rows(
    referee: Referee, app: str | None, short: dict[str, str], verdicts: Counter[str], summary: Summary, shows_bar: bool
) -> Iterator[_Row]:
    ids = sorted({*every_game(referee.log), *listed_without_log(referee.log), *short})
    with progress_bar("Verifying", len(ids), hidden=not shows_bar) as advance:
        for id in ids:
            game = referee.games.read_listed(id, short.get(id, ""))
            advance()
            # Which app a damaged log belongs to cannot be known for sure.
            if game.purged or (app and game.state.app != app and not game.damage):
                continue
            # The report names no card, so a live game can be checked against all of its secrets.
            report = verify(bundle_of(game, Visibility(everything=True)), referee.keyring.public_keys)
            verdicts[report.verdict] += 1
            findings = findings_in(game.events) if report.valid else []
            summary.add(id, findings)
            # In a damaged log, these may be of any type.
            fields = {name: getattr(game.state, name) for name in ("app", "variant", "reference", "status")}
            texts = {name: value if value and isinstance(value, str) else None for name, value in fields.items()}
            row = {"game": id, **texts, "events": len(game.events), **game_json(report, findings)}
            yield row | game.damage.as_json() if game.damage and game.damage.contradicts_ledger else row
