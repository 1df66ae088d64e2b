"""`rummy archive`"""

from collections import Counter
from pathlib import Path

import click

from rummy.archive.archive import RESTORING, id_key
from rummy.archive.archive_game import BATCH, ArchiveOutcome, archive_games
from rummy.archive.restore_game import bring_back
from rummy.referee import Referee
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store import keyspace
from rummy.store.due import ARCHIVE, DueSet, games_in
from rummy.store.games import read_game_or_purge
from rummy.text import complain, counted, progress_bar


@click.command("archive")
@click.option("--restore", is_flag=True, help="Bring every game back to Redis, which then needs no archive.")
@click.option("--game", "chosen", metavar="GAME", multiple=True, help="With --restore: only this one. May be repeated.")
@data_dir_option
def command(restore: bool, chosen: tuple[str, ...], data_dir: Path | None) -> None:
    """Copy every ended game to the archive, and drop from Redis those unchanged for RUMMY_ARCHIVE_AFTER seconds.

    Workers do this by themselves, so it is only for a backlog. Safe to repeat, and safe while games are played.
    Exits 1 if a game is damaged; all the rest are still moved.
    """
    if chosen and not restore:
        raise click.UsageError("--game goes with --restore.")
    with open_referee(data_dir) as referee:
        if not referee.log.archive.is_configured:
            raise click.ClickException("Set RUMMY_ARCHIVE_URL to sqlite:///PATH or a postgresql:// URL.")
        if chosen:
            faults = sum(not _restore_one(referee, id.strip().lower()) for id in chosen)
        else:
            faults = _restore_all(referee) if restore else _archive_all(referee)
    if faults:
        raise click.ClickException(f"{counted(faults, 'game')} must be repaired. See `rummy import --help`.")


def _archive_all(referee: Referee) -> int:
    """Returns the number of faults."""
    log, settings, outcomes = referee.log, referee.settings, Counter[ArchiveOutcome]()
    shards = [games_in(log.store, due_set, "+inf", -1) for due_set in DueSet.in_every_shard(ARCHIVE)]
    with progress_bar("Archiving", sum(map(len, shards))) as advance:
        for batch in (ids[start : start + BATCH] for ids in shards for start in range(0, len(ids), BATCH)):
            now, keep_ms = referee.clock(), settings.archive_after * 1000
            for id, outcome in archive_games(log, referee.keyring, batch, now, keep_ms, settings.min_replicas).items():
                outcomes[outcome] += 1
                if outcome.is_fault:
                    complain(f"Game {id} {outcome.value}.")
                advance()
    click.echo(f"Archived {counted(outcomes[ArchiveOutcome.ARCHIVED], 'game')}.")
    for outcome in (ArchiveOutcome.COPIED, ArchiveOutcome.BUSY):
        if outcomes[outcome]:
            click.echo(f"Left {counted(outcomes[outcome], 'game')} for later: each {outcome.value}.")
    return sum(count for outcome, count in outcomes.items() if outcome.is_fault)


def _restore_all(referee: Referee) -> int:
    """Returns the number of faults."""
    log, results = referee.log, Counter[bool]()
    if database := log.archive.in_use():
        keys = [id_key(shard) for shard in keyspace.SHARDS]
        log.store.batch([("SET", key, database.id + RESTORING) for key in keys])
        with progress_bar("Restoring", database.count()) as advance:
            for batch in database.game_ids():
                for id in filter(keyspace.is_game_id, batch):
                    results[_restore_one(referee, id)] += 1
                    advance()
        # The first shard goes last, since it is the one that says whether a restore has yet to finish.
        for key in reversed(keys):
            log.store.call("DEL", key)
    advice = "Keep the database until all are repaired." if results[False] else "Redis no longer needs the archive."
    click.echo(f"Brought back {counted(results.total(), 'game')}. {advice}")
    return results[False]


def _restore_one(referee: Referee, id: str) -> bool:
    """Brings the game back, and returns whether Redis now has a sound log of it."""
    log, keyring, game = referee.log, referee.keyring, None
    if keyspace.is_game_id(id):
        bring_back(log, keyring, id)
        game = read_game_or_purge(log, keyring, id)
    if game and game.purged:  # A worker will remove it from both stores.
        return True
    if game is None:
        complain(f"There is no game {id[:64]}.")
    elif game.damage:
        complain(f"Game {id} is damaged. {game.damage.reason} After you repair it, run `rummy rebuild`.")
    return game is not None and not game.damage
