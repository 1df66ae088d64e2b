"""Routes for looking into a disputed game: refused moves, declarations and the transcript."""

from flask import Response, jsonify

from rummy.api.auth.callers import READERS
from rummy.api.auth.guard import current_caller, load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.fairness.reuse import reply_from_log
from rummy.api.request_body import check_seat, narrowed_to
from rummy.api.schemas.disputes import AsSeatQuery, Attempts, AttemptsQuery, Declarations, Transcript, TranscriptQuery
from rummy.api.schemas.fields import plain_text
from rummy.api.service import current_referee
from rummy.pacing import paced
from rummy.reports.declarations import declarations
from rummy.reports.transcript import as_csv, as_text, csv_rows, transcript
from rummy.rules.table.holders import holder_at
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.store.attempts import Attempt, attempts_of
from rummy.store.game import Game
from rummy.store.games import require_sound

blp = Blueprint("disputes", __name__, description="Answer a player's complaint.")

_CSV = plain_text("A row for each event, safe to open in a spreadsheet.")


@blp.route("/v1/games/<id>/attempts")
@requires("read", "seat")
@blp.arguments(AttemptsQuery, location="query", as_kwargs=True)
@blp.response(200, Attempts)
def list_attempts(id: str, seat: int | None = None) -> Response:
    """List the moves that were refused

    In a live game a seat gets its own. A key gets everyone's, without the cards of the round in play.
    """
    game = load_game(id)
    visibility, seats = current_caller().visibility(game), _seats_open_to(game)
    if seat is not None:
        check_seat(game, seat)
        if seat not in seats:
            raise Refusal("forbidden", "Until the game ends, a seat may see only its own refused moves.")
        seats = [seat]
    attempts = attempts_of(current_referee().log, id, seats)
    for attempt in attempts:
        if not visibility.sees(attempt["seat"], attempt["version"]):
            attempt.update({"move": None, "detail": None})
    return jsonify({"attempts": [_in_context(attempt, game.state) for attempt in attempts]})


@blp.route("/v1/games/<id>/declarations")
@requires(*READERS)
@blp.arguments(AsSeatQuery, location="query", as_kwargs=True)
@blp.response(200, Declarations)
def list_declarations(id: str, seat: int | None = None) -> Response:
    """Explain each declaration

    Valid, wrong or refused: the verdict on each meld, and whether another arrangement would have won. In Gin these
    are the knocks.
    """
    seats = [each for each in _seats_open_to(load_game(id)) if seat in (None, each)]
    attempts = attempts_of(current_referee().log, id, seats)

    def render(game: Game) -> Response:
        require_sound(game)
        visibility = narrowed_to(seat, current_caller().visibility(game), game)
        return jsonify({"declarations": declarations(game.events, attempts, visibility)})

    return reply_from_log(id, render, also=attempts)


@blp.route("/v1/games/<id>/transcript")
@requires(*READERS)
@blp.arguments(TranscriptQuery, location="query", as_kwargs=True)
@blp.response(200, Transcript)
@blp.alt_response(200, schema=plain_text("Each event in words."), content_type="text/plain", success=True)
@blp.alt_response(200, schema=_CSV, content_type="text/csv", success=True)
def get_transcript(id: str, format: str, seat: int | None = None) -> Response:
    """Tell the game in words

    It names the cards that the caller may see, and says when a bot, the clock or the referee acted.
    """
    return reply_from_log(id, lambda game: _transcript(game, format, seat))


def _transcript(game: Game, format: str, seat: int | None) -> Response:
    require_sound(game)
    visibility = narrowed_to(seat, current_caller().visibility(game), game)
    lines = transcript(map(visibility.redact, game.events))
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    match format:
        case "json":
            return jsonify({"lines": [line.as_json() for line in paced(lines)]})
        case "csv":
            headers["Content-Disposition"] = f'attachment; filename="{game.id}.csv"'
            return Response(as_csv(csv_rows(game.id, lines)), mimetype="text/csv", headers=headers)
    return Response(as_text(game.id, lines), mimetype="text/plain", headers=headers)


def _in_context(attempt: Attempt, state: State) -> dict[str, object]:
    """Adds who made a refused move, and in which round."""
    version = attempt["version"]
    number = next((scored.data["round"] for scored in state.scored if version < scored.seq), state.round.number)
    return {**attempt, "player": holder_at(state, attempt["seat"], version)["id"], "round": number or 1}


def _seats_open_to(game: Game) -> list[int]:
    """Returns the seats whose refused moves the caller may see. Even a refused declaration says much of a hand."""
    visibility = current_caller().visibility(game)
    everyones = current_caller().token is None or visibility.everything
    return [player.seat for player in game.state.players if everyones or player.seat == visibility.seat]
