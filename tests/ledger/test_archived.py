"""The ledger of games that have left Redis."""

from rummy.store import keyspace
from rummy.store.redis.connection import connect
from tests.support.http_game import HttpGame, ok
from tests.support.ledgers import entries_once_there_are
from tests.support.service import Service


def test_pages_proofs_and_late_rulings_are_as_they_were():
    with Service() as service, service.client() as client:
        store, game = connect(service.redis_url), HttpGame(client, "points")

        def archive():
            ran = service.command("archive", env={"RUMMY_ARCHIVE_AFTER": "0"})
            assert not list(store.scan(keyspace.of_game(game.id, "*"))), ran.stdout + ran.stderr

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
        assert service.command("rebuild").returncode == 0
        assert entries_once_there_are(client, 4) == [*earlier, last]
