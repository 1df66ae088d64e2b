"""A game on a real store, played through a referee in the test's own process."""

import math
from contextlib import suppress
from secrets import token_hex

from rummy.migrations import LAYOUT, LAYOUT_KEY
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.commands import CreateGame, Move
from rummy.settings import Settings
from rummy.store import due
from rummy.store.idempotency import IdempotencyKey
from rummy.store.redis.connection import StoreUnavailable, connect
from tests.support.service import SECRET
from tests.support.waiting import now_ms, wait_until


def due_time(store, game):
    """Returns when a worker will next look at the game's scoring, bot or clock."""
    keys = [due.DueSet.of_game(kind, game.id, game.state.app).key for kind in (due.PLAY, due.BOTS)]
    scores = store.batch([("ZSCORE", key, game.id) for key in keys])
    return min((math.ceil(float(score)) for score in scores if score), default=None)


def open_referee(url, clock=now_ms, **settings):
    return Referee(Settings(**{"secret": SECRET, **settings}), connect(url), clock)


def once_available(action):
    """The result of the first try that the store answers."""

    def attempt():
        with suppress(StoreUnavailable):
            return [action()]

    return wait_until(attempt, timeout=120, what="the store")[0]


class LocalGame:
    """Seat 0 plays first. `shard` is the first character of the game's id."""

    def __init__(self, referee, variant="points", players=2, *, shard=None, app="default", **options):
        seats = [{"id": f"p{seat}"} for seat in range(players)]
        command = CreateGame(app, variant, seats, "5e" * 32, {"first_dealer": players - 1, **options})
        idempotency_key = shard and IdempotencyKey(referee.keyring, shard + token_hex(), b"create")
        self.referee, self.id = referee, referee.create(command, idempotency_key).id
        # Or a process that starts later would take the store for an earlier release's. On a Cluster it may be away.
        referee.store.try_batch([("SET", LAYOUT_KEY, LAYOUT)])

    def request(self, seat, kind, card=None, *, key=None):
        idempotency_key = key and IdempotencyKey.of(self.referee.keyring, self.id, key.encode(), [seat, kind, card])
        return CommandRequest(self.id, lambda _: Move(seat, kind, card), idempotency_key=idempotency_key)

    def move(self, seat, kind, card=None, *, key=None):
        return self.referee.submit(self.request(seat, kind, card, key=key))

    @property
    def state(self):
        return self.referee.games.load(self.id).state

    @property
    def due_at(self):
        return due_time(self.referee.store, self.referee.games.load(self.id))

    def events(self, *types):
        return [event for event in self.referee.games.load_whole(self.id).events if event["type"] in types]
