"""A request that is sent before a backup, and again after the store was restored from it."""

import time

import pytest

from rummy.backup.export import export_records
from rummy.backup.idempotency import IDEMPOTENCY
from rummy.backup.records import with_mac
from rummy.backup.restore import Repair, import_record
from rummy.store.idempotency import KEEP_SECONDS
from tests.support.apps import api_keys
from tests.support.backups import Site, read_records
from tests.support.http_game import HttpGame, bearer, ok
from tests.support.redis_server import RedisServer
from tests.support.service import Api

NEW_GAME = {"variant": "points", "players": [{"id": "asha"}, {"id": "ben"}], "reference": "table-7"}
ADJUST = {"seat": 0, "from_seat": 1, "amount": 25}

pytestmark = pytest.mark.slow


@pytest.fixture
def api(redis_server):
    with Api(redis_server.url) as api:
        yield api


def test_a_creation_and_a_ruling_take_effect_once(api, tmp_path):
    def send(client, game):
        created = ok(client.post("/v1/games", json=NEW_GAME, headers={"Idempotency-Key": "create"}), 201)
        game.client = client
        return created, ok(game.rule("adjust", key="adjust", **ADJUST))

    other_key = api_keys(api).create("default", "operator")
    with api.client() as client:
        game = HttpGame(client, "points")
        game.move(0, "draw_stock", key="move")
        first = send(client, game)
    backup = Site(api.redis_url).export(tmp_path / "backup.ndjson")
    assert sum(bool(each["hash"]) for each in read_records(backup) if each["kind"] == IDEMPOTENCY) == 2

    with RedisServer() as redis:
        new = Site(redis.url)
        assert new.run("import", backup).exit_code == 0
        assert all(0 < new.store.call("TTL", key) <= KEEP_SECONDS for key in new.store.scan("*:once:*"))
        with Api(redis.url) as restored, restored.client() as client:
            assert send(client, game) == first
            client.headers.update(bearer(other_key))
            created, ruled = send(client, game)
            assert (created["id"], "tokens" in created, ruled) == (first[0]["id"], False, first[1])
            assert len(ok(client.get("/v1/games"))["games"]) == 2


def test_a_record_is_left_out_if_it_has_expired_or_its_ruling_came_after_the_game_was_read(api):
    old, now = Site(api.redis_url), int(time.time() * 1000)
    with api.client() as client:
        game = HttpGame(client, "points")
        records = export_records(old.log, old.keyring, [game.id])
        the_game = next(each for each in records if each["kind"] == "game")
        ok(game.rule("adjust", key="late", **ADJUST))
        [late] = [each for each in records if each.get("hash")]

    def result(site, record, now):
        return import_record(site.log, site.keyring, with_mac(record, site.keyring), Repair(), now)

    assert [result(old, late, at) for at in (now, late["expires"])] == ["present", "lapsed"]
    with RedisServer() as redis:
        new = Site(redis.url)
        assert [result(new, each, now) for each in (the_game, late)] == ["restored", "lapsed"]
        assert list(new.store.scan("*:once:*")) == []
