"""`rummy rebuild`"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from rummy.archive.inventory import games_in_redis
from rummy.backup.rebuild import clearing
from rummy.backup.rebuild.deriving import derive
from rummy.backup.rebuild.recounting import Recount
from rummy.ledger.entering import enter_game
from rummy.ledger.stored import LedgerDamaged
from rummy.listing.query import archived_games
from rummy.referee import Referee
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store.game import Game
from rummy.store.keyspace import is_game_id
from rummy.text import complain, counted, progress_bar
from rummy.webhooks.endpoints import rebuild_hooked


@click.command("rebuild")
@data_dir_option
def command(data_dir: Path | None) -> None:
    """Recreate indexes, summaries, due work, tallies and leads from the logs, and remove what no log accounts for.

    It covers the archive, and adds to each app's ledger whatever entries it lacks.
    Safe to repeat, and safe while games are played, though tallies and leads read low until it ends.
    Exits 1 if a log or a ledger is damaged, or a log is gone; all the rest is still rebuilt.
    """
    with open_referee(data_dir) as referee:
        store, log = referee.store, referee.log
        clearing.clear_wrong_types(store)
        archived, database = archived_games(log), log.archive.in_use()
        recount = Recount(store, archived.apps() if archived else ())
        total = sum(1 for _ in games_in_redis(log)) + (database.count() if database else 0)
        try:
            recount.begin()
            rebuild_hooked(store)
            sound, lost, bad_ledgers = _go_through(referee, _rebuilt_games(referee, recount), total)
            recount.finish()
        except BaseException:
            complain("Tallies and leads are incomplete, and no game is archived meanwhile. Run `rummy rebuild` again.")
            raise
        for id in clearing.clear_vanished(log):
            complain(f"Game {id} was listed, but its log is gone.")
            lost += 1
        stale = clearing.clear_stale_entries(log)
    click.echo(f"Rebuilt from {counted(sound, 'game')}. Stale entries removed: {stale:,}.")
    if lost:
        raise click.ClickException(f"{counted(lost, 'game')} could not be counted. See `rummy import --help`.")
    if bad_ledgers:
        raise click.ClickException(f"{counted(len(bad_ledgers), 'ledger')} could not be brought up to date.")


def _rebuilt_games(referee: Referee, recount: Recount) -> Iterator[Game | None]:
    """Redis's games and then the archive's, with None for one that is met in the other place."""
    log, keyring = referee.log, referee.keyring
    for id in games_in_redis(log):
        yield derive(log, keyring, id, referee.clock())
    if database := log.archive.in_use():
        for id in filter(is_game_id, chain.from_iterable(database.game_ids())):
            game = referee.games.read_listed(id)
            recount.count_archived(game)
            yield game if game.archived else None


def _go_through(referee: Referee, games: Iterator[Game | None], total: int) -> tuple[int, int, set[str]]:
    """Enters each in its ledger. Gives the number of sound games and of damaged ones, and the apps with bad ledgers."""
    sound = damaged = 0
    bad_ledgers: set[str] = set()
    with progress_bar("Rebuilding", total) as advance:
        for game in games:
            if game and game.damage:
                complain(f"Game {game.id} is damaged. {game.damage.reason}")
                damaged += 1
            elif game:
                sound += 1
                if game.state.app not in bad_ledgers and not _enter(referee, game):
                    bad_ledgers.add(game.state.app)
            advance()
    return sound, damaged, bad_ledgers


def _enter(referee: Referee, game: Game) -> bool:
    try:
        enter_game(referee.log, referee.keyring, game, referee.settings.min_replicas)
    except LedgerDamaged as damage:
        complain(damage.detail)
        return False
    return True
