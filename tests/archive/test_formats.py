"""What release 1.0 stored is archived whole, and what the archive has stored must open for ever.

`fixtures/archive-1/` is format 1's Redis data after `rummy archive`: the SQLite file, and what was left in Redis.
Never edit it or record it again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import redis
from sqlalchemy import delete, insert

from rummy.archive import tables
from rummy.game_lists import find_games
from rummy.listing import rows
from rummy.listing.search import Search
from rummy.rules.table.result import result_of
from rummy.server.data_dir import DataDir
from rummy.server.private_redis import private_redis
from tests.support.archived import sql
from tests.support.backups import Site
from tests.support.http_game import bearer, ok
from tests.support.results import as_in_1_1
from tests.support.service import Api, Service
from tests.support.table import Table
from tests.support.waiting import wait_until

FIXTURES = Path(__file__).parents[1] / "fixtures"
FACTS = json.loads((FIXTURES / "format-1/facts.json").read_bytes())
# The recorded secret is retired, so that the MACs of rows are checked under another than the current one.
RETIRED = {"RUMMY_RETIRED_SECRETS": FACTS["secret"].replace(",", r"\,")}


def put_back(url, commands):
    with redis.from_url(url) as client:
        for line in commands.read_bytes().splitlines():
            client.execute_command(*(part.encode("latin-1") for part in json.loads(line)))


def assert_all_is_there(server):
    with server.client(FACTS["api_key"]) as client:
        for variant, game in FACTS["games"].items():
            path, seats = f"/v1/games/{game['id']}", game["tokens"]["seats"]
            evidence = json.loads((FIXTURES / f"format-1/{variant}.json").read_bytes())
            assert ok(client.get(f"{path}/evidence", headers=bearer(seats[1]))) == evidence
            assert ok(client.get(f"{path}/attempts"))["attempts"][0]["code"] == "not_your_turn"
            assert [entry["type"] for entry in ok(client.get(f"{path}/proof"))["entries"]][:2] == ["created", "ended"]
            again = bearer(seats[0]) | {"Idempotency-Key": "first draw"}
            [drawn] = ok(client.post(f"{path}/moves", json={"type": "draw_stock"}, headers=again))["events"]
            assert drawn in evidence["events"]
            [row] = ok(client.get(f"/v1/games?reference={variant}-1"))["games"]
            assert (row["id"], row["winners"]) == (game["id"], game["winners"])
            assert row["result"] == ok(client.get(path))["result"]
        assert len(ok(client.get("/v1/games?player=p0"))["games"]) == len(FACTS["games"])
        assert FACTS["tallies"].items() <= ok(client.get("/v1/players/p0")).items()


def test_a_data_directory_from_1_0_is_archived_whole_with_no_manual_step(tmp_path):
    directory = DataDir(tmp_path / "data")
    directory.run.mkdir(parents=True)
    with private_redis(directory):
        put_back(directory.redis_url, FIXTURES / "format-1/redis.ndjson")
    with (
        Service(data_dir=directory.path, env=RETIRED | {"RUMMY_ARCHIVE_AFTER": 0}) as service,
        redis.from_url(service.redis_url) as store,
    ):
        wait_until(lambda: not store.keys("*:log:*"), timeout=120, what="every game to be archived")
        assert_all_is_there(service)
        assert not [key for game in FACTS["games"].values() for key in store.keys(f"*{game['id']}*")]
        assert (directory.path / "archive.sqlite3").stat().st_mode & 0o777 == 0o600
        audited = service.command("audit", "--format", "json")
        assert audited.returncode == 0 and len(json.loads(audited.stdout)["games"]) == len(FACTS["games"])


@pytest.fixture
def recorded(site, archive_url, tmp_path):
    """The recorded archive, or on PostgreSQL a copy of its rows."""
    file = shutil.copy(FIXTURES / "archive-1/archive.sqlite3", tmp_path / "archive.sqlite3")

    def copy_rows(connection):
        connection.execute(delete(tables.identity))
        with closing(sqlite3.connect(file)) as source:
            source.row_factory = sqlite3.Row
            for name, table in tables.metadata.tables.items():
                if rows := [dict(row) for row in source.execute(f"SELECT * FROM {name}")]:
                    connection.execute(insert(table), rows)

    if not site.log.archive.file:
        with closing(Site(site.url, f"sqlite:///{file}").log.archive) as migrated:
            assert migrated.id_in_database()
        site.log.archive.database.upgrade(create=True)
        site.log.archive.database.engine.run(copy_rows, writes=True)
    put_back(site.url, FIXTURES / "archive-1/redis.ndjson")
    return archive_url


def test_the_recorded_archive_opens(site, recorded):
    assert not site.contents("*:log:*")
    with Api(site.url, env=RETIRED | {"RUMMY_ARCHIVE_URL": recorded}) as api:
        assert_all_is_there(api)
    totals = sql(recorded, "SELECT variant, total FROM games JOIN seats ON game = id ORDER BY variant, seat")
    assert totals == [(variant, total) for variant, game in sorted(FACTS["games"].items()) for total in game["totals"]]


def test_a_row_that_release_1_1_archived_is_listed_with_todays_result(site, monkeypatch):
    played, void, stood_in = games = [Table("points", seed=f"old row {number}") for number in range(3)]
    stood_in.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"})
    for table in games:
        table.move("drop")
        table.score()
    void.rule("void")
    for table in games:
        site.put(table)
    row_of = rows.row_of
    with monkeypatch.context() as patch:
        patch.setattr(rows, "row_of", lambda state: {**row_of(state), "result": as_in_1_1(result_of(state))})
        site.archive()
    assert not site.contents("*:log:*")
    listed, _ = find_games(site.log, site.keyring, played.state.app, Search(), None, 10)
    assert {row["id"]: row["result"] for row in listed} == {table.id: result_of(table.state) for table in games}
