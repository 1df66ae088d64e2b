"""The one write path: load, decide, append. Players, bots, clocks, scoring and rulings all come through here."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rummy import metrics
from rummy.proofs.chain import link
from rummy.proofs.keyring import Keyring
from rummy.rules.commands import Command, CreateGame, Move
from rummy.rules.decide import decision_on
from rummy.rules.refusal import Refusal
from rummy.settings import Settings, SetupError
from rummy.store import keyspace, log
from rummy.store.entries import pack_head
from rummy.store.game import Game
from rummy.store.games import Games, no_such_game, require_sound
from rummy.store.idempotency import Done, IdempotencyKey
from rummy.store.redis.connection import Command as StoreCommand
from rummy.store.redis.connection import Store, StoreUnavailable, connect

_MAX_TRIES = 50


def now_ms() -> int:
    return time.time_ns() // 1_000_000


@dataclass(slots=True)
class CommandRequest:
    """One command for one game. `admit` and `command` may refuse, and are asked again if the game moves on."""

    game: str
    command: Callable[[Game], Command]
    admit: Callable[[Game], None] | None = None
    once: IdempotencyKey | None = None


@dataclass(slots=True)
class _Errand:
    """An order on its way."""

    order: CommandRequest
    known: Game | None = None
    is_fresh: bool = False  # `known` has just come from Redis, rather than from the cache
    command: Command | None = None
    proposed: Game | None = None
    tries: int = 0
    result: Game | Exception | None = None


class Referee:
    def __init__(self, settings: Settings, store: Store, clock: Callable[[], int] = now_ms) -> None:
        self.settings, self.store, self.clock = settings, store, clock
        self.keyring = Keyring(settings.secret, settings.retired_secrets)
        self.games = Games(store, self.keyring, settings.cached_games)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Referee":
        if not settings.secret:
            raise SetupError("RUMMY_SECRET is not set. Give every process the same long random text.")
        if not settings.redis_url:
            raise SetupError("RUMMY_REDIS_URL is not set. Name a Redis, or use `rummy serve`, which brings its own.")
        return cls(settings, connect(settings.redis_url))

    def create(self, command: CreateGame, once: IdempotencyKey | None = None) -> Game:
        # A repeat must find the first request's record, so the key picks the shard.
        before = log.empty_game(keyspace.new_game_id(once.name[0] if once else None))
        game, append = self._propose(before, command, once)
        if self.store.call(*append) > 0:
            self.games.remember(game)
        elif once and (record := self.store.call("GET", once.key(game.id[0]))):
            game = self._repeat(once.recall(record))
        else:
            raise StoreUnavailable("The new game could not be stored")
        return self._acknowledge(game)

    def submit(self, order: CommandRequest) -> Game:
        """The game just after the order, with the order's own events as its `events`."""
        [result] = self.submit_all([order])
        if isinstance(result, Exception):
            raise result
        return result

    def submit_all(self, orders: Sequence[CommandRequest]) -> list[Game | Exception]:
        """Shares round trips, but each is judged alone and fails alone. One game's are taken in the order given."""
        waiting = errands = [_Errand(order) for order in orders]
        while waiting:
            first_of_each_game = {errand.order.game: errand for errand in reversed(waiting)}
            # An errand has a next step unless it has its result.
            replies = self.store.try_as_made(filter(None, map(self._next_step, first_of_each_game.values())))
            sent = [errand for errand in first_of_each_game.values() if errand.result is None]
            for errand, reply in zip(sent, replies, strict=True):
                try:
                    self._take_reply(errand, reply)
                except Exception as failure:
                    errand.result = failure
            waiting = [errand for errand in waiting if errand.result is None]
        return [errand.result for errand in errands if errand.result is not None]

    def _next_step(self, errand: _Errand) -> StoreCommand | None:
        """An append if the order looks good, else a read. Nothing is refused on the word of the cache."""
        order = errand.order
        errand.tries += 1
        if errand.tries > _MAX_TRIES:
            errand.result = StoreUnavailable("Too many writers want this game at once")
            return None
        if errand.tries == 1:
            errand.known = self.games.cached(order.game)
        if errand.known and (errand.is_fresh or errand.tries == 1):
            try:
                if order.admit:
                    order.admit(errand.known)
                errand.command = order.command(errand.known)
                errand.proposed, append = self._propose(errand.known, errand.command, order.once)
                return append
            except Refusal as refusal:
                if errand.is_fresh:
                    errand.result = refusal
                    return None
            except Exception as fault:
                errand.result = fault
                return None
        if not keyspace.is_game_id(order.game):
            errand.result = no_such_game()
            return None
        errand.proposed = None
        return log.read_command(order.game, errand.known.state.version if errand.known else 0, order.once)

    def _take_reply(self, errand: _Errand, reply: Any) -> None:
        order = errand.order
        if isinstance(reply, Exception):
            errand.result = reply
        elif errand.proposed is None:
            reading = log.Reading(*reply)
            errand.known = game = self.games.catch_up(errand.known or log.empty_game(order.game), reading)
            errand.is_fresh = True
            if order.admit:
                order.admit(game)
            require_sound(game)
            if order.once and reading.record:
                errand.result = self._acknowledge(self._repeat(order.once.recall(reading.record)))
        elif reply < 0:
            detail = "Events were deleted from the end of this game's log. Restore it from a backup."
            raise Refusal("log_damaged", detail, first_bad_seq=errand.proposed.events[0]["seq"])
        elif reply:
            self.games.remember(errand.proposed, errand.known)
            if isinstance(errand.command, Move):
                metrics.count("moves", errand.command.type)
            errand.result = self._acknowledge(errand.proposed)
        else:
            errand.is_fresh = False

    def _propose(
        self, before: Game, command: Command | CreateGame, once: IdempotencyKey | None
    ) -> tuple[Game, StoreCommand]:
        now = self.clock()
        decision = decision_on(before.state, command, now)
        events, state = decision.events, decision.state
        link(before.id, events, before.head["hash"] if before.head else None, state.seed)
        head = self.keyring.sign_head(before.id, state.version, events[-1]["hash"])
        after = Game(before.id, state, head, pack_head(head, self.keyring), events)
        return after, log.append_command(before, after, once, now)

    def _repeat(self, done: Done) -> Game:
        """The first answer again."""
        whole = self.games.load_whole(done.game)
        require_sound(whole)
        if done.last_seq > whole.state.version:
            detail = "This request's events were taken out of the game's log. Restore it from a backup."
            raise Refusal("log_damaged", detail, first_bad_seq=whole.state.version + 1)
        game = self.games.as_it_was(whole, done.last_seq)
        game.events = game.events[done.first_seq - 1 :]
        return game

    def _acknowledge(self, game: Game) -> Game:
        if self.settings.min_replicas:
            log.await_replicas(self.store, game.id, game.events[-1], self.settings.min_replicas)
        return game
