"""After a purge, the tallies and leads are those of a rebuild."""

import pytest

from benchmarks.leads import Club
from rummy.stats import leads
from rummy.stats.generations import current_generation
from rummy.stats.tallies import is_bot, leaderboard
from tests.support.archived import finished, rule
from tests.support.backups import Site
from tests.support.purging import purge, run_workers, traces
from tests.support.signs import solve_each_game_once  # noqa: F401
from tests.support.table import Table


def counts_of(site):
    boards = [leaderboard(site.store, "default", variant, 1000) for variant in (None, "points", "deals", "pool")]
    start = current_generation(site.store, "default").key("")
    keys = {key.removeprefix(start) for key in site.store.scan(f"{start}*")}
    return boards, leads.find_leads(site.store, "default", None, 0, 100), keys


def assert_as_rebuilt(site):
    counts = counts_of(site)
    assert site.run("rebuild").exit_code == 0
    assert counts == counts_of(site)


@pytest.mark.slow
def test_a_club_loses_its_latest_games_and_then_a_player(redis_server):
    club, site = Club("store", ordinary=2, friendships=1, hard_share=0), Site(redis_server.url)
    club.regulars, club.people[0].feeds = club.regulars[:1], 1
    games = list(club.games(22, 22))
    for game in games:
        site.put(game)
    site.count()
    [lead] = leads.find_leads(site.store, "default", None, 4, 20)
    cited = lead["signs"][0]["events"]
    assert lead["signs"][0]["seen"] > len(cited) + 10

    purge(site, cited[0]["game"])
    run_workers(site)
    assert_as_rebuilt(site)
    assert purge(site, *(game.id for game in games if "player-05" in game.state.player_ids))
    run_workers(site)
    assert traces(site, "player-05") == []
    assert_as_rebuilt(site)


@pytest.mark.parametrize("counted_first", [True, False])
def test_a_game_is_purged_after_a_ruling_on_it(redis_server, counted_first, monkeypatch):
    monkeypatch.setattr("rummy.stats.counter.PAGE_ENTRIES", 2)
    site = Site(redis_server.url)
    _, table = (finished(site, players=[{"id": id}, {"id": "regular"}]) for id in ("kept", "erased"))
    if counted_first:
        site.count()
    rule(site, table.id, "void")
    purge(site, table.id)
    run_workers(site)
    assert [(row["id"], row["games"], row["aborted"]) for row in counts_of(site)[0][0]] == [
        ("regular", 1, 0),
        ("kept", 1, 0),
    ]
    assert traces(site, "erased") == []
    assert_as_rebuilt(site)


def test_an_id_is_marked_as_a_bot_until_its_last_game_as_one_is_purged(redis_server):
    site, seats = Site(redis_server.url), [{"id": "both"}, *[{"id": "both", "bot": "easy"}] * 2]
    _, first, last = tables = [Table("points", [{"id": "p0"}, seat], seed=n).play_out() for n, seat in enumerate(seats)]
    for table in tables:
        site.put(table)
    site.count()
    rule(site, last.id, "void")
    site.count()
    for table, is_marked in ((first, True), (last, False)):
        purge(site, table.id)
        run_workers(site)
        assert is_bot(site.store, "default", "both") == is_marked
    assert_as_rebuilt(site)
