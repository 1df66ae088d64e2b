import copy
import random

import pytest
from sqlalchemy import update

from rummy.archive.restore_game import bring_back
from rummy.archive.tables import logs
from rummy.backup.rebuild.recounting import Recount
from rummy.stats import counting
from rummy.stats.counting import count_game
from rummy.store.redis.connection import StoreUnavailable
from tests.support.backups import Site
from tests.support.lists import counts
from tests.support.redis_server import RedisServer
from tests.support.signs import solve_each_game_once  # noqa: F401
from tests.support.table import Table


@pytest.fixture(scope="module")
def played():
    return sorted((Table("points", 3, seed=seed).play_out() for seed in range(5)), key=lambda table: table.id)


@pytest.fixture
def tables(site, played):
    tables = copy.deepcopy(played)
    for table in tables:
        site.put(table)
    return tables


def never_archived(tables):
    with RedisServer("--appendfsync", "no") as server:
        site = Site(server.url)
        for table in tables:
            site.put(table)
        return counts(site)


def rule_late(site, table, kind, **more):
    bring_back(site.log, site.keyring, table.id)
    table.rule(kind, **more)
    site.put(table)


def damage(site, id):
    edit = update(logs).where(logs.c.game == id).values(head=b"junk")
    site.log.archive.database.engine.run(lambda connection: connection.execute(edit), writes=True)


def traces(site, tables):
    """The keys that still name one of the games, but for the ledger."""
    kept = {key: value for key, value in site.contents().items() if ":ledger" not in key}
    return [key for key, value in kept.items() if any(table.id in f"{key} {value}" for table in tables)]


def test_games_leave_nothing_behind_and_come_back_with_no_count_changed(site, tables):
    before = counts(site)
    for _ in range(2):
        site.archive()
        assert (traces(site, tables), counts(site)) == ([], before)
        assert site.run("rebuild").stdout == "Rebuilt from 5 games. Stale entries removed: 0.\n"
        assert (traces(site, tables), counts(site)) == ([], before)
        for table in tables:
            bring_back(site.log, site.keyring, table.id)
        assert counts(site) == before
        assert site.run("rebuild").stdout == "Rebuilt from 5 games. Stale entries removed: 0.\n"
        assert counts(site) == before


def test_a_late_ruling_replaces_what_an_archived_game_added(site, tables):
    site.archive()
    rule_late(site, tables[0], "void")
    [winner] = tables[1].state.winners
    rule_late(site, tables[1], "adjust", seat=(winner + 1) % 3, amount=500, from_seat=winner)
    right = never_archived(tables)
    assert counts(site) == right
    site.archive()
    assert site.run("rebuild").exit_code == 0
    assert counts(site) == right


def test_a_slow_worker_does_not_count_a_game_that_was_counted_and_archived_meanwhile(site, monkeypatch):
    table, write = Table("points").play_out(), counting.Record.write

    def overtaken(*args):
        monkeypatch.undo()
        site.archive(table.id)
        return write(*args)

    monkeypatch.setattr(counting.Record, "write", overtaken)
    site.put(table)
    assert site.log.missing([table.id])
    assert counts(site) == never_archived([table])


def test_games_that_move_and_take_rulings_during_a_rebuild_are_counted_once(site, tables, monkeypatch):
    rng, count_archived = random.Random(3), Recount.count_archived
    site.archive(*(table.id for table in tables[1:]))

    def stir():
        table = rng.choice(tables)
        match rng.randrange(4):
            case 0:
                bring_back(site.log, site.keyring, table.id)
            case 1:
                rule_late(site, table, "adjust", seat=rng.randrange(2), amount=300, from_seat=2)
            case _:
                site.archive(table.id)

    def between_the_read_and_the_count(*args):
        stir()
        count_archived(*args)
        stir()

    monkeypatch.setattr(Recount, "count_archived", between_the_read_and_the_count)
    for _ in range(6):
        assert site.run("rebuild").exit_code == 0
    assert counts(site) == never_archived(tables)


def test_a_rebuild_that_was_cut_short_holds_games_in_redis_and_yields_to_the_next(site, tables):
    before = counts(site)
    site.archive(*(table.id for table in tables[1:]))
    first = Recount(site.store, ["default"])
    first.begin()
    first.count_archived(site.game(tables[1].id))
    bring_back(site.log, site.keyring, tables[4].id)
    site.archive(tables[4].id)
    assert not site.log.missing([tables[4].id])

    assert site.run("rebuild").exit_code == 0
    with pytest.raises(StoreUnavailable, match="Another rebuild"):
        first.count_archived(site.game(tables[2].id))
    site.archive()
    assert (traces(site, tables), counts(site)) == ([], before)


def test_a_game_that_comes_back_damaged_is_not_counted_again_once_it_is_restored(site, tables, tmp_path):
    before, backup, id = counts(site), site.export(tmp_path / "backup"), tables[2].id
    site.archive()
    damage(site, id)
    bring_back(site.log, site.keyring, id)
    assert site.run("import", backup, "--replace-damaged", id).exit_code == 0
    count_game(site.store, site.game(id))
    assert counts(site) == before


def test_a_damaged_archived_game_is_left_out_by_a_rebuild_and_counted_once_it_is_restored(site, tables, tmp_path):
    before, backup, id = counts(site), site.export(tmp_path / "backup"), tables[2].id
    site.archive()
    damage(site, id)
    result = site.run("rebuild")
    assert (result.exit_code, f"{id} is damaged" in result.stderr) == (1, True)
    assert counts(site) == never_archived(tables[:2] + tables[3:])

    assert site.run("import", backup, "--replace-damaged", id).exit_code == 0
    count_game(site.store, site.game(id))
    assert counts(site) == before
