"""Routes that purge a game, or all the games of a player."""

from flask import Response

from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.players import PurgedGames
from rummy.api.schemas.requests import PlayerQuery
from rummy.api.service import current_referee
from rummy.purging.purge_games import purge_games, purge_player
from rummy.rules.table.refusal import Refusal
from rummy.store.games import no_such_game, require_sound

blp = Blueprint("purges", __name__, description="Delete ended games for good. The ledger records that you did.")


@blp.route("/v1/games/<id>", methods=["DELETE"])
@requires("purge")
@blp.response(204)
@blp.refuses("game_live", "ledger_damaged")
def purge_game(id: str) -> Response:
    """Purge an ended game

    It is never served again, and the ledger gains a `purged` entry. Workers then remove it from both stores, the
    tallies, the leads and the webhooks' deliveries. It is safe to repeat.
    """
    referee, app = current_referee(), current_caller().app
    game = referee.games.load(id)
    if game.state.app != app:
        raise no_such_game()
    if not game.damage and not game.state.ended:
        raise Refusal("game_live", "This game has not ended. Wait, or abort it.")
    if not [*purge_games(referee, app, [id])] and not (game := referee.games.load(id)).purged:
        require_sound(game)  # Its log is damaged, and the ledger does not show that it has ended.
    return Response(status=204)


@blp.route("/v1/players", methods=["DELETE"])
@requires("purge")
@blp.arguments(PlayerQuery, location="query", as_kwargs=True)
@blp.response(202, PurgedGames)
@blp.refuses("game_live", "ledger_damaged", "log_damaged")
def purge_players_games(id: str) -> dict[str, int]:
    """Purge all of a player's games

    Every game in which they ever held a seat is purged, for its other players too. Nothing is purged while one of them
    is live. It is safe to repeat.
    """
    return {"games": purge_player(current_referee(), current_caller().app, id)}
