"""`rummy rebuild`"""

from pathlib import Path

import click

from rummy.referee import Referee
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store.projections.rebuild import clearing
from rummy.store.projections.rebuild.deriving import derive
from rummy.store.scan import every_game, require_the_stores_secret
from rummy.store.webhooks.endpoints import rebuild_hooked
from rummy.text.plurals import counted
from rummy.text.progress import complain, progress_bar


@click.command("rebuild")
@data_dir_option
def command(data_dir: Path | None) -> None:
    """Recreate indexes, summaries, due work, tallies and leads from the logs, and remove what no log accounts for.

    Safe to repeat, and safe while games are played, though tallies and leads read low until it ends.
    Exits 1 if a log is damaged or gone; all the rest is still rebuilt.
    """
    with open_referee(data_dir) as referee:
        store, log = referee.store, referee.log
        require_the_stores_secret(log, referee.keyring)
        clearing.clear_wrong_types(store)
        clearing.clear_counts(store)
        try:
            rebuild_hooked(store)
            sound, lost = _derive_all(referee)
        except BaseException:
            complain("Tallies and leads are incomplete. Run `rummy rebuild` again.")
            raise
        for id in clearing.clear_vanished(log):
            complain(f"Game {id} was listed, but its log is gone.")
            lost += 1
        stale = clearing.clear_stale_entries(log)
    click.echo(f"Rebuilt from {counted(sound, 'game')}. Stale entries removed: {stale:,}.")
    if lost:
        raise click.ClickException(f"{counted(lost, 'game')} could not be counted. See `rummy import --help`.")


def _derive_all(referee: Referee) -> tuple[int, int]:
    """The number of sound games, and of damaged ones."""
    sound = damaged = 0
    with progress_bar("Rebuilding", sum(1 for _ in every_game(referee.log))) as advance:
        for id in every_game(referee.log):
            game = derive(referee.log, referee.keyring, id, referee.clock())
            if game and game.damage:
                complain(f"Game {id} is damaged. {game.damage.reason}")
                damaged += 1
            elif game:
                sound += 1
            advance()
    return sound, damaged
