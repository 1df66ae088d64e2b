"""Examples of creating, playing and following a game."""

import orjson

from rummy.api.callers import Caller
from rummy.api.examples.example import Example, Examples
from rummy.api.examples.game import GAME_ID, KEY_ID, KEYRING, NEW_GAME, ExampleGame
from rummy.api.examples.problems import general_examples
from rummy.api.rendering import render_outcome, render_view
from rummy.api.routes.credentials import describe
from rummy.api.routes.rules import evaluation, variant_list
from rummy.api.tokens import Token, issue_token
from rummy.rules.commands import MakeRuling, Move, ReissueToken
from rummy.rules.events import Json
from rummy.rules.score_sheet import score_sheet
from rummy.rules.views import summary
from rummy.rules.visibility import Visibility
from rummy.store.game import Game

_PUBLIC, _SEAT, _EVERYTHING = Visibility(), Visibility(0), Visibility(everything=True)


def examples() -> Examples:
    new, finished = ExampleGame().created, ExampleGame().play_out()
    reissued = ExampleGame().do(ReissueToken(0, KEY_ID))
    stacked = {"stacked_rounds": [{"hands": [["3S", "4S", "5S"], ["KH", "KD"]], "cut": "7D", "stock": ["6S"]}]}
    with_bot = {"variant": "points", "players": [{"id": "asha"}, {"id": "house", "bot": "hard"}], "options": {}}
    draw = [_SEAT.redact(event) for event in finished.events[4:6]]
    frames = "".join(f"id: {event['seq']}\ndata: {orjson.dumps(event).decode()}\n\n" for event in draw)
    return {
        "create_game": [
            _creation("One deal with a clock"),
            _creation("Against a bot", **with_bot),
            _creation("Staged, in the sandbox", **stacked),
        ],
        "list_games": [
            Example("The last page", {"games": [{"id": GAME_ID, **summary(finished.state)}], "next_cursor": None})
        ],
        "get_game": [
            Example("A seat, on its turn", render_view(new, _SEAT)),
            Example("A spectator, at the end", render_view(finished, _PUBLIC)),
        ],
        "get_scores": [Example("After one deal", score_sheet(finished.state, _PUBLIC))],
        "reissue_token": [Example("For seat 0", {"token": _token(reissued, 0)})],
        "make_move": _moves(),
        "make_moves": [_batch()],
        "list_events": [Example("The first turn, as its seat sees it", {"events": draw, "version": draw[-1]["seq"]})],
        "stream_events": [Example("The first turn, as its seat sees it", frames, media="text/event-stream")],
        "make_ruling": _rulings(),
        "evaluate_hand": [
            _evaluation("The best discard", cards=["3S", "4S", "5S", "7D", "9H", "9C", "KD"], discard=True),
            _evaluation("Groups as sent", melds=[["3S", "4S", "5S"], ["9H", "9C", "KD"]]),
        ],
        "get_credential": [
            Example("An operator key", describe(Caller("operator", KEY_ID, "default"))),
            Example("A seat token", describe(Caller("seat", "", token=Token(GAME_ID, 0, 0)))),
        ],
        "list_variants": [Example("Every variant", variant_list())],
    }


def _creation(title: str, **changes: object) -> Example:
    game = ExampleGame(**changes).created
    seats = [None if player.bot else _token(game, player.seat) for player in game.state.players]
    reply = {**render_view(game, _PUBLIC), "tokens": {"seats": seats, "spectator": _token(game, None)}}
    return Example(title, reply, NEW_GAME | changes)


def _moves() -> list[Example]:
    game, firsts = ExampleGame(), dict[str, Example]()
    while game.state.status == "playing":
        move = game.next_move()
        sent = {"type": move.type, "card": move.card, "melds": move.melds, "expected_turn": game.state.turn.number}
        request = {name: value for name, value in sent.items() if value}
        reply = render_outcome(game.do(move), Visibility(move.seat))
        firsts.setdefault(move.type, Example(move.type.replace("_", " ").capitalize(), reply, request))
    return list(firsts.values())


def _batch() -> Example:
    game = ExampleGame().do(Move(0, "draw_stock"))
    moves = [
        {"game": GAME_ID, "token": _token(game, seat), "move": {"type": "draw_stock"}, "idempotency_key": f"m{seat}"}
        for seat in (0, 1)
    ]
    refused = general_examples()["not_your_turn"]["value"]
    results = [{"status": 200, "body": render_outcome(game, _SEAT)}, {"status": refused["status"], "body": refused}]
    return Example("One is made and one is refused", {"results": results}, {"moves": moves})


def _rulings() -> list[Example]:
    game = ExampleGame()
    game.play_out()
    note: Json = {"kind": "note", "reason": "Seat 1 reported a lost connection."}
    refund: Json = {"kind": "adjust", "reason": "Refund for the outage.", "seat": 1, "amount": 20, "from_seat": 0}
    return [
        Example(title, render_outcome(game.do(MakeRuling(key_id=KEY_ID, **ruling)), _EVERYTHING), ruling)
        for title, ruling in (("A note", note), ("Moving chips after the end", refund))
    ]


def _evaluation(title: str, **hand: object) -> Example:
    request = {"variant": "three_thirteen", "wild_rank": "7", **hand}
    return Example(title, evaluation(request), request)


def _token(game: Game, seat: int | None) -> str:
    return issue_token(KEYRING, GAME_ID, game.state, seat)
