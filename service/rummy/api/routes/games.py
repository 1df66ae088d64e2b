"""Routes that create, find and show games."""

import re
import secrets
from typing import Any

from flask import Response, jsonify

from rummy.api.auth.callers import READERS
from rummy.api.auth.guard import current_caller, load_game, requires
from rummy.api.auth.tokens import issue_token
from rummy.api.blueprint import Blueprint
from rummy.api.fairness.reuse import reply_from_log
from rummy.api.idempotency import caller_made, request_key, submit_once
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY
from rummy.api.rendering import render_view
from rummy.api.request_body import narrowed_to
from rummy.api.schemas.disputes import AsSeatQuery
from rummy.api.schemas.games import CreatedGame, GamePage, GameSearch, NewToken, View
from rummy.api.schemas.requests import Draft, NewGame, ViewQuery
from rummy.api.schemas.rules import ScoreSheet
from rummy.api.service import current_referee
from rummy.game_lists import find_games
from rummy.listing.search import Cursor, Search
from rummy.pacing import paced
from rummy.reports.scores import scores
from rummy.rules.table.commands import CreateGame, ReissueToken
from rummy.rules.table.refusal import Refusal, invalid
from rummy.store.game import Game
from rummy.store.games import require_sound

blp = Blueprint("games", __name__, description="Create, find and look at games.")


@blp.route("/v1/games", methods=["POST"])
@requires("create")
@blp.arguments(NewGame)
@blp.response(201, CreatedGame)
@blp.reads_header(IDEMPOTENCY_KEY)
def create_game(draft: Draft[CreateGame]) -> Response:
    """Create a game

    The first round is dealt at once, unless the game waits for `ready`. Give each player their seat's token.
    A repeat under another API key gets the same game, but no `tokens`.
    """
    referee, caller = current_referee(), current_caller()
    command = draft.command(app=caller.app, key_id=caller.id, seed=secrets.token_hex(32))
    if command.stacked_rounds and not referee.settings.sandbox:
        raise Refusal("forbidden", "Only a service started with --sandbox takes stacked_rounds.")
    game = referee.create(command, request_key(draft.fields))

    reply, keyring, state = render_view(game, caller.visibility(game)), referee.keyring, game.state
    if caller_made(game, draft.fields):
        reply["tokens"] = {
            "seats": [None if each.bot else issue_token(keyring, game.id, state, each.seat) for each in state.players],
            "spectator": issue_token(keyring, game.id, state, None),
        }
    response = jsonify(reply)
    response.status_code = 201
    response.headers["Location"] = f"/v1/games/{game.id}"
    return response


@blp.route("/v1/games/<id>")
@requires(*READERS)
@blp.arguments(ViewQuery, location="query", as_kwargs=True)
@blp.response(200, View)
def get_game(id: str, at: int | None = None, seat: int | None = None) -> Response:
    """See the table

    Now, or just after any event; as the caller may see it, or as one seat did.
    """
    if at is None:
        return _view(load_game(id), None, seat)
    return reply_from_log(id, lambda game: _view(game, at, seat))


def _view(game: Game, at: int | None, seat: int | None) -> Response:
    visibility = current_caller().visibility(game)
    if at is not None:
        if at > game.state.version:
            raise invalid("at", f"This game has {game.state.version} events.")
        game = current_referee().games.as_it_was(game, at)
    if seat is not None:
        require_sound(game)
    return jsonify(render_view(game, narrowed_to(seat, visibility, game)))


@blp.route("/v1/games/<id>/scores")
@requires(*READERS)
@blp.arguments(AsSeatQuery, location="query", as_kwargs=True)
@blp.response(200, ScoreSheet)
def get_scores(id: str, seat: int | None = None) -> Response:
    """Read the score sheet

    Each hand comes with its arrangement, the cards that counted, and any cap or penalty.
    """
    game = load_game(id)
    require_sound(game)
    visibility = narrowed_to(seat, current_caller().visibility(game), game)
    # A round may need the solver, so even a few are paced. `paced` would pass a short tuple straight through.
    return jsonify(scores(game.state, visibility, paced(iter(game.state.scored))))


@blp.route("/v1/games/<id>/seats/<seat>/token", methods=["POST"])
@requires("seats")
@blp.response(200, NewToken)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses("limit_reached")
def reissue_token(id: str, seat: str) -> dict[str, str]:
    """Replace a token

    `seat` is a number or `spectator`. The old token stops working, and the table sees that it happened.
    A repeat under another API key gets no `token`.
    """
    if not re.fullmatch(r"[0-9]|spectator", seat):
        raise Refusal("not_found", "Name a seat by its number, or spectator.")
    command = ReissueToken(None if seat == "spectator" else int(seat), current_caller().id)
    game = submit_once(id, lambda _: command, body={})
    if not caller_made(game, {}, scope=id):
        return {}
    return {"token": issue_token(current_referee().keyring, id, game.state, command.seat)}


@blp.route("/v1/games")
@requires("read")
@blp.arguments(GameSearch, location="query", as_kwargs=True)
@blp.response(200, GamePage)
def list_games(limit: int, cursor: str | None = None, **filters: Any) -> Response:
    """Find the app's games

    Filters combine. Games come newest first; follow `next_cursor` until it is null.
    """
    filters["status"] = filters.get("status", []) + filters.pop("statuses", [])
    referee, after = current_referee(), _read_cursor(cursor) if cursor else None
    referee.catch_up.run_where_due()
    games, last = find_games(referee.log, referee.keyring, current_caller().app, Search(**filters), after, limit)
    return jsonify({"games": games, "next_cursor": f"{last.time}-{last.game}" if last else None})


def _read_cursor(cursor: str) -> Cursor:
    if match := re.fullmatch(r"([0-9]{1,15})-([0-9a-f]{24})", cursor):
        return Cursor(int(match[1]), match[2])
    raise invalid("cursor", "Must be the next_cursor of an earlier page.")
