"""`rummy rebuild`"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from rummy.archive.inventory import compare_with_ledgers, games_in_redis
from rummy.backup.rebuild import clear_stale_entries, clear_vanished, clear_wrong_types, derive
from rummy.ledger.enter_game import enter_game
from rummy.ledger.stored import LedgerDamaged, apps_with_ledger
from rummy.referee import Referee
from rummy.server.store_access import data_dir_option, open_referee
from rummy.stats.counter import recount
from rummy.stats.generations import remove_old_generations
from rummy.store.game import Game
from rummy.store.keyspace import is_game_id
from rummy.text import complain, counted, progress_bar
from rummy.webhooks.endpoints import rebuild_hooked


@click.command("rebuild")
@data_dir_option
def command(data_dir: Path | None) -> None:
    """Recreate indexes, summaries, due work, tallies and leads from the logs, and remove what no log accounts for.

    It covers the archive, and adds to each app's ledger whatever entries it lacks.
    Safe to repeat, and safe while games are played: the old tallies and leads are served until the new ones are whole.
    Exits 1 if a ledger or a log is damaged, or a log is gone or lacks what the ledger shows; the rest is still rebuilt.
    """
    with open_referee(data_dir) as referee:
        store, log = referee.store, referee.log
        clear_wrong_types(store)
        rebuild_hooked(store)
        bad_ledgers: dict[str, str] = {}
        sound, lost = _rebuild_games(referee, bad_ledgers)
        _recount_apps(referee, bad_ledgers)
        for mismatch in compare_with_ledgers(log, referee.keyring):
            if mismatch.game is None:
                bad_ledgers.setdefault(mismatch.app, mismatch.sentence)
            elif mismatch.game not in lost:
                complain(mismatch.sentence)
                lost.add(mismatch.game)
        for id in clear_vanished(log):
            complain(f"Game {id} was listed, but its log is gone.")
            lost.add(id)
        stale = clear_stale_entries(log)
    for damage in bad_ledgers.values():
        complain(damage)
    click.echo(f"Rebuilt from {counted(sound, 'game')}. Stale entries removed: {stale:,}.")
    if lost:
        raise click.ClickException(f"{counted(len(lost), 'game')} could not be counted. See `rummy import --help`.")
    if bad_ledgers:
        raise click.ClickException(f"{counted(len(bad_ledgers), 'ledger')} could not be brought up to date.")


def _rebuild_games(referee: Referee, bad_ledgers: dict[str, str]) -> tuple[int, set[str]]:
    """Derives each game's data and enters it in its ledger. Returns how many are sound, and the ids of the others."""
    log, sound, damaged = referee.log, 0, set()
    database = log.archive.in_use()
    total = sum(1 for _ in games_in_redis(log)) + (database.count() if database else 0)
    with progress_bar("Rebuilding", total) as advance:
        for game in _each_game(referee):
            if game and game.damage and not game.purged:
                complain(f"Game {game.id} is damaged. {game.damage.reason}")
                damaged.add(game.id)
            elif game and not game.damage:
                sound += 1
                try:
                    enter_game(log, referee.keyring, game, referee.settings.min_replicas)
                except LedgerDamaged as damage:
                    bad_ledgers[game.state.app] = damage.detail
            advance()
    return sound, damaged


def _each_game(referee: Referee) -> Iterator[Game | None]:
    """Yields Redis's games and then the archive's, with None for an archived game that Redis has too."""
    log = referee.log
    for id in games_in_redis(log):
        yield derive(log, referee.keyring, id, referee.clock())
    if database := log.archive.in_use():
        for id in filter(is_game_id, chain.from_iterable(database.game_ids())):
            yield referee.games.read_listed(id) if log.missing([id]) else None


def _recount_apps(referee: Referee, bad_ledgers: dict[str, str]) -> None:
    """Recounts every app. One whose ledger is damaged keeps the counts that it has."""
    apps = [app for app in apps_with_ledger(referee.store) if app not in bad_ledgers]
    with progress_bar("Counting", len(apps)) as advance:
        for app in apps:
            try:
                recount(referee.log, referee.keyring, app, referee.clock())
            except LedgerDamaged as damage:
                bad_ledgers[app] = damage.detail
            advance()
    remove_old_generations(referee.store)
