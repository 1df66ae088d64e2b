"""Creating, finding and looking at games."""

import re
import secrets

from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import ANYONE, KEYS, OPERATOR
from rummy.api.json_response import json_response
from rummy.api.rendering import render_view
from rummy.api.route import route
from rummy.api.schemas.games import CreatedGame, GamePage, NewToken, View
from rummy.api.schemas.hands import ScoreSheet
from rummy.api.schemas.requests import GameSearch, NewGame, ViewQuery
from rummy.api.tokens import issue_token
from rummy.rules.commands import CreateGame, ReissueToken
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal, invalid
from rummy.rules.score_sheet import score_sheet
from rummy.store.games import require_sound
from rummy.store.projections.index import Place, Search, find_games

blueprint = Blueprint("games", __name__, description="Create, find and look at games.")


@route(blueprint, "POST", "/v1/games", roles=OPERATOR, body=NewGame, reply=CreatedGame, status=201, idempotent=True)
def create_game(call: Call) -> Response:
    """Create a game

    The first round is dealt at once, unless the game waits for `ready`. Give each player their seat's token.
    """
    given = {name: value for name, value in call.body.items() if value is not None}
    if given.get("stacked_rounds") and not call.referee.settings.sandbox:
        raise Refusal("forbidden", "Only a service started with --sandbox takes stacked_rounds.")
    game = call.referee.create(CreateGame(app=call.caller.app, seed=secrets.token_hex(32), **given), call.once())

    keyring, state = call.referee.keyring, game.state
    tokens = {
        "seats": [None if each.bot else issue_token(keyring, game.id, state, each.seat) for each in state.players],
        "spectator": issue_token(keyring, game.id, state, None),
    }
    response = json_response({**render_view(game, call.caller.visibility(game)), "tokens": tokens}, 201)
    response.headers["Location"] = f"/v1/games/{game.id}"
    return response


@route(blueprint, "GET", "/v1/games", roles=KEYS, query=GameSearch, reply=GamePage)
def list_games(call: Call) -> Json:
    """Find the app's games

    Filters combine. Games come newest first; follow `next_cursor` until it is null.
    """
    cursor, limit = call.query.pop("cursor", None), call.query.pop("limit")
    after = _read_cursor(cursor) if cursor else None
    games, last = find_games(call.referee.store, call.caller.app, Search(**call.query), after, limit)
    return {"games": games, "next_cursor": f"{last.time}-{last.game}" if last else None}


def _read_cursor(cursor: str) -> Place:
    if match := re.fullmatch(r"([0-9]{1,15})-([0-9a-f]{24})", cursor):
        return Place(int(match[1]), match[2])
    raise invalid("cursor", "Must be the next_cursor of an earlier page.")


@route(blueprint, "GET", "/v1/games/<id>", roles=ANYONE, query=ViewQuery, reply=View)
def get_game(call: Call, id: str) -> Json:
    """See the table

    Now, or just after any event; as the caller may see it, or as one seat did.
    """
    at = call.query.get("at")
    game = call.game(id, whole=at is not None)
    visibility = call.caller.visibility(game)
    if at is not None:
        if at > game.state.version:
            raise invalid("at", f"This game has {game.state.version} events.")
        game = call.referee.games.as_it_was(game, at)
    if (seat := call.chosen_seat(game)) is not None:
        require_sound(game)
        visibility = visibility.as_seat(seat, game.state.version)
    return render_view(game, visibility)


@route(blueprint, "GET", "/v1/games/<id>/scores", roles=ANYONE, reply=ScoreSheet)
def get_scores(call: Call, id: str) -> Json:
    """Read the score sheet

    Each hand comes with its arrangement, the cards that counted, and any cap or penalty.
    """
    game = call.game(id)
    require_sound(game)
    return score_sheet(game.state, call.caller.visibility(game))


@route(
    blueprint,
    "POST",
    "/v1/games/<id>/seats/<seat>/token",
    roles=OPERATOR,
    reply=NewToken,
    idempotent=True,
    refusals=("limit_reached",),
)
def reissue_token(call: Call, id: str, seat: str) -> Json:
    """Replace a token

    `seat` is a number or `spectator`. The old token stops working, and the table sees that it happened.
    """
    if not re.fullmatch(r"[0-9]|spectator", seat):
        raise Refusal("not_found", "Name a seat by its number, or spectator.")
    command = ReissueToken(None if seat == "spectator" else int(seat), call.caller.id)
    game = call.submit(id, command)
    return {"token": issue_token(call.referee.keyring, id, game.state, command.seat)}
