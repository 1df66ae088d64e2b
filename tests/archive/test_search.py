import random

import pytest
from sqlalchemy import update

from rummy import game_lists
from rummy.archive import search as archive_search
from rummy.archive.restore_game import bring_back
from rummy.archive.tables import games
from rummy.game_lists import archived_games_of_bots, ended_games
from rummy.listing.search import Search
from rummy.store.redis.connection import StoreUnavailable
from tests.support.archived import finished
from tests.support.lists import LIVE, SEARCHES, expected, listed, mixed_tables
from tests.support.local_game import open_referee
from tests.support.table import START


@pytest.fixture
def tables(site, monkeypatch):
    monkeypatch.setattr(game_lists, "_BATCH", 4)
    monkeypatch.setattr(archive_search, "MAX_SORTED", 5)
    return mixed_tables(site, 48)


def ended(tables):
    return [table.id for table in sorted(tables, key=lambda table: (table.state.at, table.id)) if table.state.ended]


def test_every_search_runs_across_both_stores(site, tables):
    for leaving in (ended(tables)[::2], ended(tables)[1::2]):
        site.archive(*leaving)
        assert site.log.missing(leaving) == leaving
        for search in SEARCHES:
            assert listed(site.referee, search) == expected(tables, search), search
        assert [*ended_games(site.log, "default", None, None)] == ended(tables)
    in_period = [table for table in tables if START + 2 <= table.now < START + 6]
    assert [*ended_games(site.log, "default", START + 2, START + 6)] == ended(in_period)
    assert listed(site.referee, Search(), "another") == []


def test_games_that_move_between_any_two_reads_are_listed_once(site, tables, monkeypatch):
    rng, movers = random.Random(1), ended(tables)

    def after_a_move(read):
        def moved_and_read(*args):
            for id in rng.sample(movers, 2):
                bring_back(site.log, site.keyring, id) if site.log.missing([id]) else site.archive(id)
            return read(*args)

        return moved_and_read

    for name in ("_page_in_redis", "_archived_games", "read_summaries"):
        monkeypatch.setattr(game_lists, name, after_a_move(getattr(game_lists, name)))
    search = Search(status=["finished", "aborted"])
    assert listed(site.referee, search) == expected(tables, search)
    assert [*ended_games(site.log, "default", None, None)] == movers


def test_with_the_archive_away_only_lists_of_live_games_are_given(site, tables, tmp_path):
    site.archive()
    away = open_referee(site.url, archive_url=f"sqlite:///{tmp_path}/no/such/folder.sqlite3")
    for search in (Search(status=LIVE), Search(waiting_on="p0"), Search(player="p1", status=["playing"])):
        assert listed(away, search) == expected(tables, search)
    for search in (Search(), Search(player="nobody"), Search(status=["playing", "aborted"])):
        with pytest.raises(StoreUnavailable):
            listed(away, search)
    with pytest.raises(StoreUnavailable):
        next(ended_games(away.log, "default", None, None))


def test_an_edited_row_neither_changes_a_result_nor_shows_a_game_to_another_app(site, tables):
    site.archive()
    garbled, moved, *_ = ended(tables)
    for id, change in ((garbled, {"summary": b"junk"}), (moved, {"app": "another"})):
        edit = update(games).where(games.c.id == id).values(change)
        site.log.archive.database.engine.run(lambda connection, edit=edit: connection.execute(edit), writes=True)
    assert listed(site.referee, Search(), "another") == []
    assert listed(site.referee, Search()) == [row for row in expected(tables, Search()) if row["id"] != moved]


def test_each_bot_is_found_once_in_the_archive_for_the_leaderboards_marks(site):
    house = [{"id": "asha"}, {"id": "house", "bot": "easy"}]
    for table in (finished(site, players=house), finished(site, players=house), finished(site)):
        site.archive(table.id)
    [found] = archived_games_of_bots(site.log, site.keyring, "default")
    assert [player["id"] for player in found["players"]] == ["asha", "house"]
