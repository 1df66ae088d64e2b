"""Games of every kind, and a brute force that says what a search should find among them. Also an app's counts."""

import hashlib
import random

import orjson

from rummy.game_lists import find_games
from rummy.listing.rows import row_of
from rummy.listing.search import Search
from rummy.rules.table.commands import CreateGame
from rummy.rules.table.state import State
from rummy.rules.table.times import read_time
from rummy.stats.leads import find_leads
from rummy.stats.tallies import leaderboard, player_tallies
from tests.support.table import START, Table

LIVE = ["waiting", "playing", "scoring"]
SEARCHES = [
    Search(),
    Search(since=START + 2, until=START + 7),
    Search(status=LIVE),
    Search(status=["finished"]),
    Search(status=["playing", "aborted"]),
    Search(status=["finished", "waiting"], variant="points"),
    Search(variant="deals"),
    Search(player="p2"),
    Search(player="p2", status=LIVE),
    Search(player="p1", status=["aborted"]),
    Search(reference="club-1"),
    Search(reference_prefix="cl"),
    Search(reference_prefix="club-1", since=START + 1),
    Search(reference_prefix="cup_%é"),
    Search(reference_prefix="cup", until=START + 3),
    Search(reference_prefix="c", player="p3", status=["playing", "finished"]),
    Search(waiting_on="p0"),
    Search(waiting_on="p1", status=["playing", "finished"]),
    Search(waiting_on="p2", player="p1"),
]


def mixed_tables(site, count, *, substitutes=True):
    """Stored in the site. Many share a millisecond, and the first is p0's turn in the cup."""
    rng, tables = random.Random(count), []
    for number in range(count):
        players = ["p0", "p1"] if number == 0 else rng.sample(["p0", "p1", "p2", "p3"], 2)
        reference = f"cup_%é\0{number}" if number % 21 == 0 else rng.choice([None, "Club", f"club-{number % 3}"])
        table = table_of(number, rng.choice(["points", "deals"]), players, reference, wait_for_ready=number % 8 == 1)
        site.put(table)
        _play(table, number % 8)
        if substitutes and number % 5 == 4 and table.state.status == "playing":
            table.rule("substitute", seat=0, player={"id": "guest"})
        if len(table.events) > site.game(table.id).state.version:
            site.put(table)
        tables.append(table)
    return tables


def table_of(number, variant, players, reference, **options):
    table, seed = Table(seed=f"list {number}"), hashlib.sha256(b"%d" % number).hexdigest()
    table.now, table.state, table.events = START + number % 9, State(), []
    options |= {"first_dealer": 1} | ({"deals": 1} if variant == "deals" else {})
    table.do(CreateGame("default", variant, [{"id": id} for id in players], seed, options, reference=reference))
    return table


def _play(table, stage):
    if stage == 2:
        table.draw_and_throw()
    elif stage == 3:
        table.rule("pause")
    elif stage == 4:
        table.rule("abort")
    elif stage > 4:
        table.move("leave")
        if stage > 5:
            table.score()


def row(table):
    return orjson.loads(orjson.dumps({"id": table.id, **row_of(table.state)}))


def listed(referee, search, app="default", between_pages=lambda: None):
    """Every page, three games at a time."""
    rows, after = [], None
    while True:
        page, after = find_games(referee.log, referee.keyring, app, search, after, 3)
        rows += page
        if after is None:
            return orjson.loads(orjson.dumps(rows))
        between_pages()


def expected(tables, search):
    newest_first = sorted(tables, key=lambda table: (table.state.created_at, table.id), reverse=True)
    return [row(table) for table in newest_first if _fits(table, search)]


def counts(site):
    """Returns the default app's tallies and leads, once all that is due has been counted."""
    site.count()
    return {
        "players": [player_tallies(site.store, "default", id) for id in ("p0", "p1", "p2", "guest")],
        "board": leaderboard(site.store, "default", "points", 9),
        "leads": find_leads(site.store, "default", None, 0, 9),
    }


def _fits(table, search):
    state, created = table.state, read_time(table.state.created_at)
    first_holders = [player["id"] for player in table.events[0]["data"]["players"]]
    to_move = [each.id for each in state.players if {*table.view(each.seat)["legal_moves"]} - {"leave"}]
    return (
        (not search.status or state.status in search.status)
        and search.variant in (None, state.variant)
        and search.reference in (None, state.reference)
        and (state.reference or "").startswith(search.reference_prefix or "")
        and search.player in (None, *first_holders, *(each.id for each in state.players))
        and search.waiting_on in (None, *to_move)
        and (search.since or 0) <= created < (search.until or 2**53)
    )
