"""`rummy export`"""

import os
import sys
from collections import Counter
from pathlib import Path
from typing import IO

import click
import orjson

from rummy.archive.inventory import every_game
from rummy.backup import records
from rummy.backup.export import export_records, unreadable_keys
from rummy.backup.ledgers import DAMAGED_LEDGER
from rummy.referee import Referee
from rummy.server.data_dir import atomic_write
from rummy.server.store_access import data_dir_option, open_referee
from rummy.text import complain, counted, progress_bar


@click.command("export")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--overwrite", is_flag=True, help="Replace FILE, once the new backup is whole.")
@data_dir_option
def command(file: str, overwrite: bool, data_dir: Path | None) -> None:
    """Back up every game, ledger, API key and webhook to FILE, or to standard output. Safe while games are played.

    The backup shows the cards of live games, so keep it private. Restoring it takes the service's secret, which it
    does not hold. Exits 1 if a log is damaged or lacks what the ledger shows; the backup still holds all the rest.
    """
    if file == "-" and sys.stdout.isatty():
        raise click.UsageError("Name a FILE for the backup, or redirect the output.")
    if file != "-" and os.path.exists(file) and not (overwrite and os.path.isfile(file)):
        raise click.UsageError(f"{file} exists. Choose a new name, or replace an old backup with --overwrite.")
    with open_referee(data_dir) as referee:
        try:
            with (
                open(sys.stdout.fileno(), "wb", closefd=False)
                if file == "-"
                else atomic_write(Path(file).resolve()) as output
            ):
                kinds = _export(referee, output)
        except OSError as error:
            raise click.ClickException(f"Cannot write the backup: {error.strerror}.") from None
        unreadable = unreadable_keys(referee.store, referee.keyring)

    held = {"game": records.GAME, "API key": records.API_KEY, "webhook": records.WEBHOOK}
    click.echo(f"Backed up {', '.join(counted(kinds[kind], noun) for noun, kind in held.items())}.", err=True)
    if unreadable:
        complain(f"Left out {counted(unreadable, 'API key')} from neither RUMMY_SECRET nor RUMMY_RETIRED_SECRETS.")
    lost = {"damaged game": records.DAMAGED_GAME, "damaged ledger": DAMAGED_LEDGER}
    if damaged := [counted(kinds[kind], noun) for noun, kind in lost.items() if kinds[kind]]:
        raise click.ClickException(f"{' and '.join(damaged)} cannot be restored from it. Keep older backups.")


def _export(referee: Referee, output: IO[bytes]) -> Counter[str]:
    log, keyring = referee.log, referee.keyring
    total, kinds = sum(1 for _ in every_game(log)), Counter[str]()
    with progress_bar("Exporting", total) as advance:
        for record in records.framed(export_records(log, keyring, every_game(log)), keyring, referee.clock(), total):
            output.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            kinds[record["kind"]] += 1
            if record["kind"] == records.DAMAGED_GAME:
                complain(f"Game {record['game']} is damaged. {record['reason']}")
            if record["kind"] == DAMAGED_LEDGER:
                complain(f"The ledger of app {record['app']} is damaged. {record['reason']}")
            if "game" in record:
                advance()
    return kinds
