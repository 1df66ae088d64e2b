"""`rummy import`"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from rummy.backup import records
from rummy.backup.idempotency import IDEMPOTENCY
from rummy.backup.ledgers import DAMAGED_LEDGER, LEDGER, PURGE
from rummy.backup.restore import NotRestored, Repair, import_record
from rummy.referee import Referee
from rummy.rules.table.events import Json
from rummy.server.store_access import data_dir_option, open_referee
from rummy.text import complain, progress_bar
from rummy.verify.documents import Unreadable, read_documents

_LEFT_OUT = "left_out"
_NOUNS = {
    records.GAME: "Game",
    records.DAMAGED_GAME: "Game",
    records.API_KEY: "API key",
    records.RETIRED_KEY: "Retired key",
    records.WEBHOOK: "Webhook",
    IDEMPOTENCY: "Idempotency record",
    LEDGER: "Ledger page",
    DAMAGED_LEDGER: "Ledger page",
    PURGE: "Purge",
}
_RESULTS = {
    "restored": "restored",
    "extended": "extended",
    "revoked": "revoked",
    "present": "already there",
    "ahead": "ahead of the backup",
    "replaced": "replaced, with the damaged log set aside",
    "rolled_back": "rolled back, with the damaged log set aside",
    "purged": "left out, since the ledger has purged them",
    "lapsed": "no longer needed",
    _LEFT_OUT: "not restored",
}


@click.command("import")
@click.argument("file", default="-", type=click.Path(allow_dash=True))
@click.option(
    "--replace-damaged",
    "chosen",
    metavar="GAME",
    multiple=True,
    help="Restore this game alone, and set its damaged log aside. May be repeated.",
)
@click.option("--allow-rollback", is_flag=True, help="With --replace-damaged: give up events that cannot be restored.")
@data_dir_option
def command(file: str, chosen: tuple[str, ...], allow_rollback: bool, data_dir: Path | None) -> None:
    """Restore a backup from FILE, or from standard input. It takes the secret that the backup was made under.

    Each game is verified before it is written, and no stored log is overwritten, so it is safe to repeat.
    Exits 1 if anything was not restored, and 2 if the file cannot be read to its end.
    """
    if allow_rollback and not chosen:
        raise click.UsageError("--allow-rollback goes with --replace-damaged.")
    if file == "-" and sys.stdin.isatty():
        raise click.UsageError("Name the backup's FILE, or pipe it in.")
    run = _Import({game.strip().lower() for game in chosen}, Repair(bool(chosen), allow_rollback))
    try:
        documents = read_documents(file)
        header = next(documents, {})
        with open_referee(data_dir, create=True) as referee:
            run.restore(referee, header, documents)
    except Unreadable as error:
        complain(f"Error: {error}")
        raise SystemExit(2) from None
    finally:
        run.summarise()
    for game in sorted(run.unseen):
        complain(f"Game {game} is not in this backup.")
    if run.unseen or any(results[_LEFT_OUT] for results in run.results.values()):
        raise SystemExit(1)


class _Import:
    def __init__(self, chosen: set[str], repair: Repair) -> None:
        self._chosen, self._repair = chosen, repair
        self.unseen = set(chosen)
        self.results: dict[str, Counter[str]] = defaultdict(Counter)

    def restore(self, referee: Referee, header: Json, documents: Iterator[Json]) -> None:
        records.check_header(header, referee.keyring)
        with progress_bar("Importing", header["games"]) as advance:
            for number, record in enumerate(records.unframed(header, documents, referee.keyring), 2):
                if not self._chosen or str(record.get("game")) in self._chosen:
                    self._restore_one(referee, number, record)
                if "game" in record:
                    advance()

    def _restore_one(self, referee: Referee, number: int, record: Json) -> None:
        noun, game = _NOUNS.get(str(record.get("kind")), "Other record"), str(record.get("game", ""))
        self.unseen.discard(game)
        try:
            result = import_record(referee.log, referee.keyring, record, self._repair, referee.clock())
        except NotRestored as why:
            complain(f"{noun} {game[:64] or f'in record {number}'} was not restored. {why}")
            result = _LEFT_OUT
        self.results[noun][result] += 1

    def summarise(self) -> None:
        for noun, results in self.results.items():
            counts = [f"{results[result]:,} {said}" for result, said in _RESULTS.items() if results[result]]
            click.echo(f"{noun}s: {'; '.join(counts)}.")
        if any(results["rolled_back"] for results in self.results.values()):
            click.echo("Run `rummy rebuild`, so that indexes and tallies forget the events that were given up.")
