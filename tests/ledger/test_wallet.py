"""A wallet follows the ledger on a Cluster, through killed workers, voids and late rulings."""

import random
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

from rummy.ledger.enter_game import LEDGER
from rummy.store import keyspace
from rummy.store.due import DueSet
from rummy.store.redis.connection import connect
from tests.ledger.dying_worker import STEPS
from tests.support.http_game import HttpGame, ok
from tests.support.ledgers import entries_once_there_are, their_checkpoint, their_tree
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ClusterSet
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until
from tests.support.wallet import Wallet

DYING_WORKER = (sys.executable, Path(__file__).with_name("dying_worker.py"))
PLAYERS = ("asha", "bo", "chen", "dev")

pytestmark = pytest.mark.slow


class App:
    """Plays games, and keeps its own account of them from the rules alone."""

    def __init__(self, client):
        self.client, self.rng = client, random.Random(3)
        self.nets, self.types, self.open_to_rulings = {}, {}, []

    def play(self):
        dropper, winner = self.rng.sample(PLAYERS, 2)
        game = HttpGame(self.client, "points", [{"id": dropper}, {"id": winner}])
        self.types[game.id] = ["created", "ended"]
        if self.rng.random() < 0.2:
            ok(game.rule("abort"))
            return
        game.move(0, "drop")
        game.wait_for("finished")
        self.nets[game.id] = {dropper: -20, winner: 20}
        self.open_to_rulings.append(game)

    def rule(self, kind):
        game = self.rng.choice(self.open_to_rulings)
        ok(game.rule("note"))
        if kind == "void":
            ok(game.rule("void"))
            self.open_to_rulings.remove(game)
            del self.nets[game.id]
        else:
            ok(game.rule("adjust", seat=0, from_seat=1, amount=35))
            dropper, winner = self.nets[game.id]
            self.nets[game.id][dropper] += 35
            self.nets[game.id][winner] -= 35
        self.types[game.id].append("amended")

    def play_and_rule(self):
        for _ in range(5):
            self.play()
        for kind in ("adjust", "void", "adjust"):
            self.rule(kind)


def end_leases(store):
    """Spares the test the wait for them. It also hands one game to two workers at once."""
    for key in (DueSet(LEDGER, shard).key for shard in keyspace.SHARDS):
        for id in store.call("ZRANGE", key, 0, -1):
            store.call("ZADD", key, "XX", 0, id)


def test_the_balances_end_exactly_right():
    with ClusterSet() as cluster, RedisServer() as queues:
        env, store = {"RUMMY_QUEUE_URL": queues.url}, connect(cluster.url)
        scorer = Worker(cluster.url, "--queue", "games", env=env)
        with scorer, Api(cluster.url, env=env) as api, api.client() as client:
            app, wallet, notes = App(client), Wallet(POINT=1), []
            for step in STEPS:
                with Worker(cluster.url, step, "--queue", "tallies", env=env, program=DYING_WORKER) as dying:
                    app.play_and_rule()
                    assert dying.process.wait(120) == -signal.SIGKILL
                end_leases(store)
                wallet.follow(client)
                notes.append(client.get("/v1/ledger/checkpoint").text)
            assert wallet.follow(client) > 0

            one, other = (Worker(cluster.url, "--queue", "tallies", env=env) for _ in range(2))
            with one, other:
                app.play_and_rule()
                size = sum(map(len, app.types.values()))
                wait_until(lambda: end_leases(store) or wallet.follow(client, wait=1) >= size, timeout=120)
                waiting = [("ZCARD", DueSet(LEDGER, shard).key) for shard in keyspace.SHARDS]
                wait_until(lambda: not any(store.batch(waiting)))
            entries, jwks = entries_once_there_are(client, size), ok(client.get("/.well-known/jwks.json"))

    assert {id: [entry["type"] for entry in entries if entry["game"] == id] for id in app.types} == app.types
    owed = Counter()
    for nets in app.nets.values():
        owed.update(nets)
    assert wallet.balances == owed
    assert any(owed.values())
    for checkpoint in (their_checkpoint(note, jwks) for note in notes):
        assert checkpoint.root_hash == their_tree(entries[: checkpoint.size]).get_root()
