"""Games made through the referee in this process: the real write path, without HTTP."""

import os
from collections.abc import Callable, Sequence

from rummy.batching import submit_all
from rummy.ledger.enter_game import enter_game
from rummy.referee import CommandRequest, Referee
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import Command, CreateGame, Move
from rummy.stats.counter import LedgerCounter
from rummy.store.game import Game
from rummy.store.idempotency import IdempotencyKey


def create(referee: Referee, variant: str, players: Sequence[str] = (), seed: str = "") -> Game:
    """With no players named, it seats as few new ones as the variant allows."""
    ids = players or [os.urandom(6).hex() for _ in range(VARIANTS[variant].seats[0])]
    return referee.create(CreateGame("default", variant, [{"id": id} for id in ids], seed or os.urandom(32).hex()))


def step(
    referee: Referee, games: Sequence[Game], command: Callable[[Game], Command], keyed: bool = False
) -> list[Game]:
    """One command for each game, in one round trip."""
    keys = [IdempotencyKey.of(referee.keyring, game.id, os.urandom(16), {}) if keyed else None for game in games]
    requests = [CommandRequest(game.id, command, idempotency_key=key) for game, key in zip(games, keys, strict=True)]
    results = submit_all(referee, requests)
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def count_all(referee: Referee, ended: Sequence[str]) -> None:
    """Enters the games in the ledger and counts it to its end, as the workers would."""
    for id in ended:
        enter_game(referee.log, referee.keyring, referee.games.load_whole(id), replicas=0)
    counter = LedgerCounter.of_app(referee.log, referee.keyring, "default")
    while counter.count_page(referee.clock()):
        pass


def draw_or_throw(game: Game) -> Move:
    state = game.state
    return Move(state.turn.seat, "discard", state.drawn) if state.drawn else Move(state.turn.seat, "draw_stock")
