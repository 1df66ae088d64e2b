"""The whole service on a real Cluster of three primaries, some of whose slots move during play."""

from types import SimpleNamespace

import pytest

from rummy.store import keyspace
from rummy.store.redis.connection import connect
from tests.drill.checks import check_games, check_tallies
from tests.drill.crowd import Crowd
from tests.support.http_game import HttpGame, ok
from tests.support.receiver import Receiver
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ClusterSet, ask
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def played():
    with ClusterSet() as cluster, RedisServer() as queues, Receiver() as receiver:
        env = {"RUMMY_QUEUE_URL": queues.url, "RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"}
        with Worker(cluster.url, env=env) as worker, Api(cluster.url, env=env) as api, api.client() as client:
            webhook = ok(client.post("/v1/webhooks", json={"url": receiver.url, "events": ["game_finished"]}), 201)
            with Crowd(lambda: [api.port], "cluster") as crowd:
                crowd.await_moves(100)
                shard = next(table for table in reversed(crowd.apps[0].tables) if not table.ended).id[0]
                with cluster.migrating(keyspace.in_shard(shard, "")):
                    api.wait_for_output("slot is being moved")
                with cluster.migrating(keyspace.of_app("default", "")):
                    crowd.await_moves(50)
                crowd.await_moves(50)
                crowd.finish()
                yield SimpleNamespace(**locals(), store=connect(cluster.url))


def listed(client, **query):
    page = ok(client.get("/v1/games", params={"limit": 10, **query}))
    return page["games"] + (listed(client, cursor=page["next_cursor"]) if page["next_cursor"] else [])


def test_no_move_is_lost_or_doubled_when_slots_move_during_play(played):
    broken, _ = check_games(played.crowd, played.store)
    assert broken == {}
    assert all(ask(node, "KEYS", "rummy:{s?}:log:*") for node in played.cluster.nodes)


def test_lists_evidence_and_webhooks_cover_the_games_of_every_node(played):
    ids = {table.id for table in played.crowd.tables}
    assert ids <= {game["id"] for game in listed(played.client)}
    evidence = played.client.get("/v1/evidence").text
    assert all(id in evidence for id in ids)
    finished = [table.id.encode() for table in played.crowd.tables if table.view["status"] == "finished"]
    wait_until(lambda: all(any(id in each.body for each in played.receiver.received) for id in finished))


def test_tallies_equal_a_rebuild(played):
    assert check_tallies(played.crowd, played.store, played.api) == {}


def test_a_stream_hears_of_a_move_whichever_node_holds_its_game(played):
    games = {}
    while len(games) < 3:
        game = HttpGame(played.client, "points")
        games[played.cluster.owner(keyspace.of_game(game.id, "log"))] = game
    for game in games.values():
        with played.client.stream("GET", f"{game.path}/stream") as stream:
            lines = stream.iter_lines()
            next(line for line in lines if "round_dealt" in line)
            game.move(0, "drop")
            rest = "".join(lines)
        assert "game_finished" in rest
        assert "heartbeat" not in rest


def test_every_route_answers_and_no_job_fails(played):
    client, game = played.client, HttpGame(played.client, "points", [{"id": "player-1"}, {"id": "player-2"}])
    assert game.send(1, "draw_stock").status_code == 409
    game.move(0, "drop")
    game.wait_for("finished")
    ok(game.rule("note"))
    ok(client.post(f"{game.path}/seats/0/token"))
    assert len(ok(game.get("/attempts"))["attempts"]) == 1

    wait_until(lambda: played.api.answers("/v1/players/player-1") and played.api.answers("/readyz"))
    ids = {"games": game.id, "players": "player-1", "webhooks": played.webhook["id"]}
    for path, operations in ok(client.get("/openapi.json"))["paths"].items():
        if "get" in operations and "{" not in (path := path.replace("{id}", ids.get([*path.split("/"), ""][2], ""))):
            query = {"id": "player-1"} if path == "/v1/players" else {}
            # The socket is there too, but a plain GET is no handshake.
            assert client.get(path, params=query).status_code == (400 if path.endswith("/socket") else 200), path
    assert client.delete(f"/v1/webhooks/{played.webhook['id']}").status_code == 204
    assert '"error"' not in (played.worker.output + played.api.output).lower()


# This comes last, since workers rightly log errors about the games that are missing while it runs.
def test_a_backup_of_a_cluster_is_restored_to_it_once_it_is_emptied(played, tmp_path):
    def everything():
        return listed(played.client), ok(played.client.get("/v1/webhooks"))

    before = everything()
    assert played.api.command("export", tmp_path / "backup").returncode == 0
    played.store.on_each_primary("FLUSHALL")
    restore = played.api.command("import", tmp_path / "backup")
    assert restore.returncode == 0, restore.stderr
    assert everything() == before
    ended = [game for game in before[0] if game["result"]]
    audit = played.api.command("audit")
    assert audit.returncode == 0 and f"{len(before[0])} games: {len(ended)} sound" in audit.stdout
