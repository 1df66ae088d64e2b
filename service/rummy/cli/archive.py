"""`rummy archive`"""

from collections import Counter
from pathlib import Path

import click

from rummy.archive import waiting
from rummy.archive.archive_game import BATCH, Fate, archive_games, has_diverged
from rummy.archive.restore_game import bring_back, giving_up
from rummy.referee import Referee
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store import keyspace
from rummy.store.games import read_game
from rummy.store.scan import require_the_stores_secret
from rummy.text import complain, counted, progress_bar


@click.command("archive")
@click.option("--restore", is_flag=True, help="Bring every game back to Redis, which then needs no archive.")
@click.option("--game", "chosen", metavar="GAME", multiple=True, help="With --restore: only this one. May be repeated.")
@data_dir_option
def command(restore: bool, chosen: tuple[str, ...], data_dir: Path | None) -> None:
    """Move to the archive every game that ended, and last changed, RUMMY_ARCHIVE_AFTER seconds ago or more.

    Workers do this by themselves, so it is only for a backlog. Safe to repeat, and safe while games are played.
    Exits 1 if a game is damaged; all the rest are still moved.
    """
    if chosen and not restore:
        raise click.UsageError("--game goes with --restore.")
    with open_referee(data_dir) as referee:
        if not referee.log.archive.is_configured:
            raise click.ClickException("Set RUMMY_ARCHIVE_URL to sqlite:///PATH or a postgresql:// URL.")
        require_the_stores_secret(referee.log, referee.keyring)
        if chosen:
            faults = sum(not _restore_one(referee, id.strip().lower()) for id in chosen)
        else:
            faults = _restore_all(referee) if restore else _archive_all(referee)
    if faults:
        raise click.ClickException(f"{counted(faults, 'game')} must be repaired. See `rummy import --help`.")


def _archive_all(referee: Referee) -> int:
    """Gives the number of faults."""
    store, replicas, fates = referee.store, referee.settings.min_replicas, Counter[Fate]()
    latest = referee.clock() - referee.settings.archive_after * 1000
    waiting.add_from_indexes(store)
    with progress_bar("Archiving", waiting.count_waiting(store, latest)) as advance:
        for shard in keyspace.SHARDS:
            left = 0
            while ids := waiting.waiting_since(store, shard, latest, BATCH, skip=left):
                for id, fate in archive_games(referee.log, referee.keyring, ids, latest, replicas).items():
                    fates[fate] += 1
                    left += fate is Fate.BUSY or fate.is_fault
                    if fate.is_fault:
                        complain(f"Game {id} {fate.value}.")
                    advance()
    click.echo(f"Archived {counted(fates[Fate.ARCHIVED], 'game')}.")
    if fates[Fate.BUSY]:
        click.echo(f"Left {counted(fates[Fate.BUSY], 'game')} for later: each {Fate.BUSY.value}.")
    return sum(count for fate, count in fates.items() if fate.is_fault)


def _restore_all(referee: Referee) -> int:
    """Gives the number of faults."""
    log, results = referee.log, Counter[bool]()
    if database := log.archive.in_use():
        with giving_up(log.store, database.id), progress_bar("Restoring", database.count()) as advance:
            for batch in database.game_ids():
                for id in filter(keyspace.is_game_id, batch):
                    results[_restore_one(referee, id)] += 1
                    advance()
    advice = "Keep the database until all are repaired." if results[False] else "Redis no longer needs the archive."
    click.echo(f"Brought back {counted(results.total(), 'game')}. {advice}")
    return results[False]


def _restore_one(referee: Referee, id: str) -> bool:
    """Whether Redis now has a sound log of it, with all that the archive has."""
    log, keyring, game = referee.log, referee.keyring, None
    if keyspace.is_game_id(id):
        if (page := log.read_in_redis(id)).exists and has_diverged(log, keyring, log.archive.read(id), page):
            complain(f"Game {id} {Fate.DIVERGED.value}.")
            return False
        bring_back(log, keyring, id)
        game = read_game(log, keyring, id)
    if game is None:
        complain(f"There is no game {id[:64]}.")
    elif game.damage:
        complain(f"Game {id} is damaged. {game.damage.reason} After you repair it, run `rummy rebuild`.")
    return game is not None and not game.damage
