"""`rummy replay`"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import click

from rummy.backup import records
from rummy.reports.transcript import TABLE_COLUMNS, Line, Teller, as_csv, as_text, csv_rows, table_as_text, table_rows
from rummy.rules.table.events import Event, secret_owner
from rummy.rules.table.visibility import Visibility
from rummy.text import for_terminal
from rummy.verify.bundles import Bundle, read_bundle
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.integrity import check_chain, check_seals, is_well_formed

_NOT_GAMES = (records.HEADER, records.API_KEY, records.WEBHOOK, records.END)
_MAX_CARDS = 1000  # more than any pack holds


@click.command("replay")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--at", type=click.IntRange(min=1), metavar="N", help="Show the table just after event N.")
@click.option("--seat", type=click.IntRange(min=0), metavar="S", help="Show only the cards that seat S saw.")
@click.option("--format", type=click.Choice(["text", "csv"], case_sensitive=False), default="text", show_default=True)
@click.option("--game", metavar="ID", help="The game to tell, if FILE holds many.")
def command(file: str, at: int | None, seat: int | None, format: str, game: str | None) -> None:
    """Tell a game in words, or show the table at one event. FILE is a game's evidence, or a backup. Needs no service.

    It tells what the file says; `rummy verify` says whether to believe it. Exits 2 if the file cannot be read.
    """
    try:
        bundle = _find_game(file, game and game.strip().lower())
        if at is not None and at > len(bundle["events"]):
            raise click.BadParameter(f"this game has {len(bundle['events'])} events.", param_hint="--at")
        output = _render(bundle["game"], bundle["events"][:at], seat, format, as_table=at is not None)
    except Unreadable as error:
        click.echo(f"Error: {for_terminal(str(error))}", err=True)
        raise SystemExit(2) from None
    # Written as bytes, so that the output is UTF-8 whatever the locale.
    click.echo(output.encode(), nl=False)
    _warn(bundle, bundle["events"][:at], seat)


def _find_game(file: str, wanted: str | None) -> Bundle:
    documents = (each for each in read_documents(file) if "heads" not in each and each.get("kind") not in _NOT_GAMES)
    bundles = (bundle for bundle in map(read_bundle, documents) if wanted in (None, bundle["game"]))
    found = list(islice(bundles, 1 if wanted else 2))
    if not found:
        raise Unreadable(f"The file holds no game{f' {wanted}' if wanted else ''}.")
    if len(found) > 1:
        raise click.UsageError(f"The file holds more than one game. Choose one, as in --game {found[0]['game']}.")
    if not found[0]["events"]:
        raise Unreadable("This game has no events.")
    return found[0]


def _render(game: str, events: list[Event], seat: int | None, format: str, *, as_table: bool) -> str:
    teller, visibility = Teller(), Visibility(seat, everything=seat is None)
    lines: list[Line] = []
    for seq, event in enumerate(events, 1):
        with _replaying(seq):
            _require_replayable(event, seq)
            lines.append(teller.tell(visibility.redact(event)))
    state = teller.state
    if seat is not None and seat >= len(state.players):
        raise click.BadParameter(f"this table has seats 0 to {len(state.players) - 1}.", param_hint="--seat")
    with _replaying(len(events)):
        if format == "csv":
            return as_csv(table_rows(game, state), TABLE_COLUMNS) if as_table else as_csv(csv_rows(game, lines))
        return f"{as_text(game, lines[-1:])}\n{table_as_text(state)}" if as_table else as_text(game, lines)


def _require_replayable(event: Event, seq: int) -> None:
    if not is_well_formed(event) or (seq == 1) != (event["type"] == "game_created"):
        raise ValueError
    # A forged count could exhaust memory, since each hidden card is held in a list.
    counts = (event["data"].get(name, 0) for name in ("count", "stock_count"))
    if not all(isinstance(count, int) and count <= _MAX_CARDS for count in counts):
        raise ValueError


@contextmanager
def _replaying(seq: int) -> Iterator[None]:
    """Turns any failure to replay event `seq` into one line. `evolve` checks nothing, so an edited file can raise."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, AssertionError):
        earlier = f" --at {seq - 1} shows the table before it." if seq > 1 else ""
        raise Unreadable(f"Event {seq} makes no sense where it stands; `rummy verify` says why.{earlier}") from None


def _warn(bundle: Bundle, events: list[Event], seat: int | None) -> None:
    for check in (check_chain(bundle["game"], events), check_seals(events)):
        if check.result == "failed":
            click.echo(f"Warning: this is not the game as it was logged. {for_terminal(check.detail)}", err=True)
    redacted = (event for event in events if event["seal"] and event["secret"] is None)
    if seat is not None and any(secret_owner(event) == seat for event in redacted):
        click.echo(f"Warning: the file lacks some of the cards that seat {seat} saw.", err=True)
