"""A game on a running service whose deals are the same in every run."""

from functools import partial
from hashlib import sha256

from rummy.api.auth.tokens import issue_token
from rummy.rules.table.commands import RULES_VERSION, CreateGame
from tests.support.apps import referee_of
from tests.support.http_game import HttpGame, ok


class SeededGame(HttpGame):
    """No request can choose a seed or older rules, so it is written straight to the store, and then played over HTTP.

    Unlike a stacked game, it counts in tallies and leads.
    """

    def __init__(self, service, client, *args, seed=0, rules=RULES_VERSION, **options):
        self._referee = referee_of(service)
        self._fixed = {"seed": sha256(f"seed {seed}".encode()).hexdigest(), "rules_version": rules}
        super().__init__(client, *args, **options)

    def create(self, body):
        app = ok(self.client.get("/v1/credential"))["app"]
        game = self._referee.create(CreateGame(app=app, **self._fixed, **body))
        token = partial(issue_token, self._referee.keyring, game.id, game.state)
        seats = [None if player.bot else token(player.seat) for player in game.state.players]
        return {**ok(self.client.get(f"/v1/games/{game.id}")), "tokens": {"seats": seats, "spectator": token(None)}}
