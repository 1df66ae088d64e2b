"""What a support agent asks of a disputed game."""

from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import ANYONE, KEYS, SEAT
from rummy.api.route import route
from rummy.api.schemas.disputes import Attempts, AttemptsQuery, Declarations, Transcript, TranscriptQuery
from rummy.reports.declarations import declarations
from rummy.reports.transcript import as_csv, as_text, csv_rows, transcript
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.store.attempts import read_attempts
from rummy.store.game import Game
from rummy.store.games import require_sound

blueprint = Blueprint("disputes", __name__, description="Answer a player's complaint.")


@route(blueprint, "GET", "/v1/games/<id>/attempts", roles=KEYS + SEAT, query=AttemptsQuery, reply=Attempts)
def list_attempts(call: Call, id: str) -> Json:
    """List the moves that were refused

    In a live game a seat gets its own. A key gets everyone's, without the cards of the round in play.
    """
    game = call.game(id)
    visibility, seats = call.caller.visibility(game), _seats_open_to(call, game)
    if (seat := call.chosen_seat(game)) is not None:
        if seat not in seats:
            raise Refusal("forbidden", "Until the game ends, a seat may see only its own refused moves.")
        seats = [seat]
    attempts = read_attempts(call.referee.store, id, seats)
    for attempt in attempts:
        if not visibility.sees(attempt["seat"], attempt["version"]):
            attempt.update(move=None, detail=None)
    return {"attempts": attempts}


@route(blueprint, "GET", "/v1/games/<id>/declarations", roles=ANYONE, reply=Declarations)
def list_declarations(call: Call, id: str) -> Json:
    """Explain each declaration

    Valid, wrong or refused: the verdict on each meld, and whether another arrangement would have won.
    """
    game = call.game(id, whole=True)
    require_sound(game)
    attempts = read_attempts(call.referee.store, id, _seats_open_to(call, game))
    return {"declarations": declarations(game.events, attempts, call.caller.visibility(game))}


@route(
    blueprint,
    "GET",
    "/v1/games/<id>/transcript",
    roles=ANYONE,
    query=TranscriptQuery,
    reply=Transcript,
    media={"text/plain": "Each event in words.", "text/csv": "A row for each event, safe to open in a spreadsheet."},
)
def get_transcript(call: Call, id: str) -> Json | Response:
    """Tell the game in words

    It names the cards that the caller may see, and says when a bot, the clock or the referee acted.
    """
    game = call.game(id, whole=True)
    require_sound(game)
    visibility = call.caller.visibility(game)
    if (seat := call.chosen_seat(game)) is not None:
        visibility = visibility.as_seat(seat, game.state.version)
    lines = transcript(map(visibility.redact, game.events))
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    match call.query["format"]:
        case "json":
            return {"lines": [line.as_json() for line in lines]}
        case "csv":
            headers["Content-Disposition"] = f'attachment; filename="{game.id}.csv"'
            return Response(as_csv(csv_rows(game.id, lines)), mimetype="text/csv", headers=headers)
    return Response(as_text(game.id, lines), mimetype="text/plain", headers=headers)


def _seats_open_to(call: Call, game: Game) -> list[int]:
    """Whose refused moves the caller may know of. That an opponent tried to declare is itself a tell."""
    visibility = call.caller.visibility(game)
    everyones = call.caller.role in KEYS or visibility.everything
    return [player.seat for player in game.state.players if everyones or player.seat == visibility.seat]
