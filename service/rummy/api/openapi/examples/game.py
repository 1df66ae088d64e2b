"""The game that the examples show, which is played in memory and is the same every time."""

from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple, TypeAlias

from rummy.proofs.chain import link
from rummy.proofs.keyring import Keyring
from rummy.rules.cards import best_discard
from rummy.rules.decider import decide, evolve
from rummy.rules.table.commands import Command, CreateGame, Move, ScoreRound
from rummy.rules.table.events import Event, Json
from rummy.rules.table.state import State
from rummy.rules.table.times import read_time
from rummy.store.game import Game


class Example(NamedTuple):
    summary: str
    reply: Mapping[str, object] | str
    request: Mapping[str, object] | None = None
    media: str = "application/json"


Examples: TypeAlias = dict[str, list[Example]]  # by operation id


GAME_ID = "7c1e5a90b3d24f68a1c0e9d2"
KEY_ID = "default"
# No service runs under this secret, so the tokens in the examples open nothing.
KEYRING = Keyring("examples")
NEW_GAME: Json = {
    "variant": "deals",
    "players": [{"id": "asha"}, {"id": "bo"}],
    "options": {"deals": 1, "turn_seconds": 30, "first_dealer": 1},
    "reference": "table-17",
}

# Under this seed seat 0 can declare on its second turn, which keeps the examples short.
_SEED = sha256(b"example 15").hexdigest()
_SECONDS_A_COMMAND = 4


class ExampleGame:
    """A game in memory, created from `NEW_GAME` with `changes` to its fields."""

    def __init__(self, **changes: object) -> None:
        self.state, self._now = State(), read_time("2030-01-31T18:00:00.000Z")
        self.events: list[Event] = []
        self.created = self.do(CreateGame(app="default", key_id=KEY_ID, seed=_SEED, **{**NEW_GAME, **changes}))

    def do(self, command: Command | CreateGame) -> Game:
        """Carries out a command, and returns the game with the events that it led to."""
        events = decide(self.state, command, self._now)
        self.state, self._now = self.state.copy(), self._now + 1000 * _SECONDS_A_COMMAND
        for event in events:
            evolve(self.state, event)
        link(GAME_ID, events, self.events[-1]["hash"] if self.events else None, self.state.seed)
        self.events += events
        return self._holding(events)

    def play_out(self) -> Game:
        """Plays to the end, and returns the game with its whole log."""
        while not self.state.ended:
            self.do(ScoreRound() if self.state.status == "scoring" else self.next_move())
        return self._holding(list(self.events))

    def next_move(self) -> Move:
        state, seat = self.state, self.state.turn.seat
        if not state.drawn:
            return Move(seat, "draw_stock")
        rules = state.hand_rules
        card, kept = best_discard(state.players[seat].hand, rules)
        if kept.can_declare:
            return Move(seat, "declare", card, [meld.cards for meld in kept.melds])
        return Move(seat, "discard", card)

    def _holding(self, events: list[Event]) -> Game:
        head = KEYRING.sign_head(GAME_ID, self.state.version, events[-1]["hash"])
        return Game(GAME_ID, self.state, head, b"", events)
