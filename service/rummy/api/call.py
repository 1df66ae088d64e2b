"""One request, once its caller is known and its query and body are read."""

from dataclasses import dataclass, field

from flask import Request

from rummy.api.callers import Caller
from rummy.api.reading import read_idempotency_key
from rummy.api.service import Service
from rummy.referee import CommandRequest, Referee
from rummy.rules.commands import Command
from rummy.rules.events import Json
from rummy.rules.refusal import invalid
from rummy.store.game import Game
from rummy.store.idempotency import IdempotencyKey


@dataclass(slots=True, repr=False)
class Call:
    service: Service
    request: Request
    caller: Caller
    query: Json = field(default_factory=dict)
    body: Json = field(default_factory=dict)

    @property
    def referee(self) -> Referee:
        return self.service.referee

    def game(self, id: str, *, whole: bool = False) -> Game:
        """The game as it is now, if it exists for this caller. Only a key is ever given a damaged one."""
        game = self.referee.games.load_whole(id) if whole else self.referee.games.load(id)
        self.caller.admit(game)
        return game

    def chosen_seat(self, game: Game) -> int | None:
        """The query's `seat`, which must be one of this table's."""
        seat: int | None = self.query.get("seat")
        if seat is not None and seat >= len(game.state.players):
            raise invalid("seat", f"This table has seats 0 to {len(game.state.players) - 1}.")
        return seat

    def once(self, game: str = "") -> IdempotencyKey | None:
        """This request's claim on its `Idempotency-Key`, which belongs to the caller and to any game named."""
        key = read_idempotency_key(self.request)
        if key is None:
            return None
        return IdempotencyKey.of(
            self.referee.keyring, f"key:{self.caller.id}:{game}", key, [self.request.path, self.body]
        )

    def submit(self, id: str, command: Command) -> Game:
        """An operator's command. Its key is recorded with the append, and again where the caller's other uses look."""
        self.recall_once()
        game = self.referee.submit(CommandRequest(id, lambda _: command, self.caller.admit, self.once(id)))
        self.claim_once()
        return game

    def recall_once(self) -> str | None:
        """The `result` that `claim_once` tied to this request. Refuses if its key is tied to another."""
        once = self.once()
        return once.find(self.referee.store) if once else None

    def claim_once(self, result: str = "") -> str:
        """For a request that is not one append: ties its key to it, and gives back the `result` that was tied first."""
        once = self.once()
        return once.claim(self.referee.store, result) if once else result
