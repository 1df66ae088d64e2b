"""Reading games, through a bounded cache of folded states. Every read asks Redis whether the log has moved on."""

import logging
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from rummy import metrics
from rummy.proofs.keyring import Keyring
from rummy.rules.events import Event
from rummy.rules.evolve import replay
from rummy.rules.refusal import Refusal
from rummy.store import keyspace, log
from rummy.store.game import Game
from rummy.store.redis.connection import Store

logger = logging.getLogger(__name__)

_EVENTS_KEPT = 12


def no_such_game() -> Refusal:
    return Refusal("not_found", "There is no such game for this credential. Check the id.")


def require_sound(game: Game) -> None:
    if game.damage:
        detail = f"This game's log is damaged. {game.damage.reason} A key can still read it; restore it from a backup."
        raise Refusal("log_damaged", detail, first_bad_seq=game.damage.first_bad_seq)


class Games:
    def __init__(self, store: Store, keyring: Keyring, capacity: int) -> None:
        self._store, self._keyring, self._capacity = store, keyring, capacity
        self._cache: OrderedDict[str, Game] = OrderedDict()

    def load(self, id: str) -> Game:
        """The game as it is now, which may be damaged."""
        if known := self.cached(id):
            return self.catch_up(known, log.Reading(*self._store.call(*log.read_command(id, known.state.version))))
        return self.load_whole(id)

    def load_whole(self, id: str) -> Game:
        """As `load`, but with every event, each read and checked afresh."""
        game = log.read_whole(self._store, id, self._keyring) if keyspace.is_game_id(id) else None
        if game and not game.damage:
            self.remember(game)
            return game
        self._cache.pop(id, None)
        if game is None:
            raise no_such_game()
        logger.error("A log is damaged", extra={"fields": {"game": id, "cause": game.damage and game.damage.reason}})
        return game

    def as_it_was(self, whole: Game, seq: int) -> Game:
        """A game from `load_whole`, just after that event. Nothing is signed for a damaged one."""
        events = whole.events[:seq]
        if whole.damage:
            return replace(whole, state=replay(events), events=events)
        head = whole.head if seq == len(whole.events) else self._keyring.sign_head(whole.id, seq, events[-1]["hash"])
        return Game(whole.id, replay(events), head, b"", events)

    def events_after(self, game: Game, seq: int) -> tuple[Game, Sequence[Event]]:
        """Also gives the game that they lead to, which is another if the log has changed beneath this one."""
        events = game.events_after(seq)
        if events is None:
            events = log.read_tail(self._store, game, seq)
        if events is None:
            game = self.load_whole(game.id)
            events = game.events[seq:]
        return game, events

    def catch_up(self, known: Game, reading: log.Reading) -> Game:
        game = log.caught_up(known, reading, self._keyring)
        if game is None or game.head is None:
            if known.head:
                facts = {"game": known.id, "cached_seq": known.state.version, "stored_seq": reading.length}
                metrics.count("log_rollbacks")
                logger.warning("A log no longer holds what this process saw in it", extra={"fields": facts})
            return self.load_whole(known.id)
        self.remember(game, known)
        return game

    def cached(self, id: str) -> Game | None:
        """Good only as a guess, for an append or a read to confirm."""
        return self._cache.get(id)

    def remember(self, game: Game, before: Game | None = None) -> None:
        if game is not before:
            events = (*before.events, *game.events[-_EVENTS_KEPT:]) if before else game.events
            game = Game(game.id, game.state, game.head, game.stored_head, events[-_EVENTS_KEPT:])
        self._cache.pop(game.id, None)
        self._cache[game.id] = game
        if len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
