"""The ledger of games that have left Redis."""

import pytest

from rummy.store import keyspace
from tests.support.backups import Site
from tests.support.http_game import HttpGame, ok
from tests.support.ledgers import entries_once_there_are
from tests.support.service import Api, Worker

pytestmark = pytest.mark.slow


def test_pages_proofs_and_late_rulings_are_as_they_were(redis_server, tmp_path):
    env = {"RUMMY_ARCHIVE_URL": f"sqlite:///{tmp_path}/archive.sqlite3"}
    site = Site(redis_server.url, env["RUMMY_ARCHIVE_URL"])
    with Worker(site.url, env=env), Api(site.url, env=env) as api, api.client() as client:
        game = HttpGame(client, "points")

        def archive():
            ran = site.run("archive")
            assert not site.contents(keyspace.of_game(game.id, "*")), ran.output

        game.move(0, "drop")
        game.wait_for("finished")
        ok(game.rule("adjust", seat=0, from_seat=1, amount=50))
        entries, proof = entries_once_there_are(client, 3), ok(game.get("/proof", 0))
        archive()
        assert (entries_once_there_are(client, 3), ok(game.get("/proof", 0))) == (entries, proof)

        result = ok(game.rule("void"))["result"]
        *earlier, last = entries_once_there_are(client, 4)
        assert (earlier, last["type"], last["result"]) == (entries, "amended", result)
        archive()
        assert site.run("rebuild").exit_code == 0
        assert entries_once_there_are(client, 4) == [*earlier, last]
