import pytest

from rummy.stats import counting
from rummy.stats.counting import count_game
from tests.support.backups import Site
from tests.support.lists import counts
from tests.support.table import Table


@pytest.fixture
def site(redis_server):
    return Site(redis_server.url)


def rebuilt(site):
    assert site.run("rebuild").exit_code == 0
    return counts(site)


def test_a_void_game_counts_as_aborted_and_leaves_the_leads(site):
    site.put(Table("points", 2, seed=1).play_out())
    before, table = counts(site), Table("points", 3, seed=2).play_out()
    site.put(table)
    assert len(counts(site)["leads"]) > len(before["leads"]) > 0

    stale = site.game(table.id)
    table.rule("void")
    site.put(table)
    count_game(site.store, stale)

    after = counts(site)
    assert after["leads"] == before["leads"]
    was = before["players"][0]["variants"]["points"]
    assert after["players"][0]["variants"]["points"] == {**was, "aborted": 1}
    assert {name: count for name, count in after["players"][2]["variants"]["points"].items() if count} == {"aborted": 1}
    assert rebuilt(site) == after


def test_a_substituted_seat_counts_for_its_last_holder(site):
    table = Table("points")
    site.put(table)
    table.rule("substitute", seat=1, player={"id": "guest"})
    table.move("drop")
    table.score()
    site.put(table)
    after = counts(site)
    assert [tallies and tallies["wins"] for tallies in after["players"]] == [0, None, None, 1]
    assert rebuilt(site) == after


def test_two_workers_that_count_a_game_at_once_count_it_once(site, monkeypatch):
    table = Table("points").play_out()
    site.put(table)
    once, game, write = counts(site), site.game(table.id), counting.Record.write
    for key in site.contents("*{app:default}*"):
        site.store.call("DEL", key)

    def other_worker_first(*args):
        monkeypatch.undo()
        count_game(site.store, game)
        return write(*args)

    monkeypatch.setattr(counting.Record, "write", other_worker_first)
    count_game(site.store, game)
    assert counts(site) == once
