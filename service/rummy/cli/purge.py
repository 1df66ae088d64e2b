"""`rummy purge`"""

import time
from pathlib import Path

import click

from rummy.api.schemas.fields import read_moment
from rummy.game_lists import ended_games
from rummy.ledger.comparison import apps_with_key
from rummy.ledger.stored import Ledger, LedgerDamaged
from rummy.purging.purge_games import count_unpurged, purge_games
from rummy.purging.removal import has_work
from rummy.referee import Referee
from rummy.rules.table.times import write_time
from rummy.server.store_access import data_dir_option, open_referee
from rummy.stats.counter import CountsDamaged, LedgerCounter
from rummy.store.outages import is_served
from rummy.text import counted, for_terminal, progress_bar


def _read_date(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> int | None:
    try:
        return None if typed is None else max(read_moment(typed), 0)
    except (ValueError, OverflowError):
        raise click.BadParameter("Give a date such as 2030-01-31, or a time such as 2030-01-31T18:00:00Z.") from None


@click.command("purge")
@click.option("--app", required=True, metavar="NAME", help="The app whose games are purged.")
@click.option(
    "--before",
    metavar="DATE",
    callback=_read_date,
    help="Purge the games that ended before this date or time. It is in UTC unless it has an offset.",
)
@click.option("--yes", is_flag=True, help="Purge them. Without it, they are only counted.")
@click.option("--wait", is_flag=True, help="Wait until the workers have removed every game that the app has purged.")
@data_dir_option
def command(app: str, before: int | None, yes: bool, wait: bool, data_dir: Path | None) -> None:
    """Purge an app's games that ended before a date. It cannot be undone, and the ledger records it.

    The games are no longer served once it returns, and the workers then remove them from both stores.
    Safe to repeat, and safe while games are played.
    """
    if before is None and (yes or not wait):
        raise click.UsageError("Give --before DATE, or only --wait.")
    with open_referee(data_dir) as referee:
        if before is not None and before > referee.clock():
            raise click.BadParameter(f"{write_time(before)} is in the future.", param_hint="'--before'")
        try:
            _require_app(referee, app := app.strip())
            if before is not None:
                _purge(referee, app, before, is_meant=yes)
            if wait:
                _await_removal(referee, app)
        except LedgerDamaged as damage:
            raise click.ClickException(damage.detail) from None
        except CountsDamaged:
            raise click.ClickException("Damaged tallies hold up the removal. Run `rummy rebuild`.") from None


def _require_app(referee: Referee, app: str) -> None:
    apps = apps_with_key(referee.store, referee.keyring)
    if app not in apps and not Ledger(referee.store, referee.keyring, app).size:
        raise click.BadParameter(
            for_terminal(f"There is no app {app[:64]}. Choose from {', '.join(sorted(apps))}."), param_hint="'--app'"
        )


def _await_removal(referee: Referee, app: str) -> None:
    store, size = referee.store, Ledger(referee.store, referee.keyring, app).size
    # The position is read first, since the counter hands a game over for removal in the write that moves it.
    while LedgerCounter.of_app(referee.log, referee.keyring, app).position() < size or has_work(store, app):
        if not is_served(store, "tallies"):
            raise click.ClickException("No worker is serving the queue `tallies`. Start one, and wait again.")
        time.sleep(0.2)
    click.echo(f"Neither store holds any game that app {app} has purged.")


def _purge(referee: Referee, app: str, before: int, *, is_meant: bool) -> None:
    referee.catch_up.run_where_due()
    total = count_unpurged(referee, app, ended_games(referee.log, app, None, before))
    which = f"of app {app} that ended before {write_time(before)}"
    if not is_meant:
        click.echo(f"Would purge {counted(total, 'game')} {which}. Nothing was changed: add --yes to do it.")
        return
    purged = 0
    with progress_bar("Purging", total) as advance:
        for _ in purge_games(referee, app, ended_games(referee.log, app, None, before)):
            purged += 1
            advance()
    removal = " The workers remove them from both stores." if purged else ""
    click.echo(f"Purged {counted(purged, 'game')} {which}.{removal}")
    if left := count_unpurged(referee, app, ended_games(referee.log, app, None, before)):
        raise click.ClickException(f"{counted(left, 'listed game')} could not be purged. Run `rummy audit`.")
