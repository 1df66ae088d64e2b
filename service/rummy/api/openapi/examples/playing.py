"""Examples of creating, playing, following and finding games, and of rulings."""

from hashlib import sha256

import orjson

from rummy.api.auth.callers import Caller
from rummy.api.auth.tokens import Token, issue_token
from rummy.api.openapi.examples.game import GAME_ID, KEY_ID, KEYRING, NEW_GAME, Example, ExampleGame, Examples
from rummy.api.openapi.examples.problems import general_examples
from rummy.api.rendering import render_outcome, render_ruling, render_view
from rummy.api.routes.credentials import describe
from rummy.api.routes.rules import evaluation, variant_list
from rummy.api.routes.rulings import render_preview
from rummy.api.schemas.rules import VariantList
from rummy.listing.rows import row_of
from rummy.reports.how_to_play import how_to_play
from rummy.reports.legal_rulings import legal_rulings
from rummy.reports.scores import scores
from rummy.rules.table.commands import RULING_KINDS, MakeRuling, Move, ReissueToken
from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time
from rummy.rules.table.visibility import Visibility, visibility_of
from rummy.store.game import Game
from rummy.store.permissions import ROLES

_PUBLIC, _SEAT = Visibility(), Visibility(0)


def playing_examples() -> Examples:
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
        "get_game": [
            Example("A seat, on its turn", render_view(new, _SEAT)),
            Example("A spectator, at the end", render_view(finished, _PUBLIC)),
        ],
        "get_scores": [Example("After one deal", scores(finished.state, _PUBLIC))],
        "get_how_to_play": [Example("One deal with a clock", how_to_play(new.state))],
        "reissue_token": [Example("For seat 0", {"token": _token(reissued, 0)})],
        "make_move": _moves() + _sealed_entropy(),
        "make_moves": [_batch()],
        "list_events": [Example("The first turn, as its seat sees it", {"events": draw, "version": draw[-1]["seq"]})],
        "stream_events": [Example("The first turn, as its seat sees it", frames, media="text/event-stream")],
        "evaluate_hand": [
            _evaluation("The best discard", cards=["3S", "4S", "5S", "7D", "9H", "9C", "KD"], discard=True),
            _evaluation("Groups as sent", melds=[["3S", "4S", "5S"], ["9H", "9C", "KD"]]),
        ],
        "get_credential": [
            Example("An operator key", describe(Caller("operator", KEY_ID, "default", None, ROLES["operator"]))),
            Example("A seat token", describe(Caller("seat", "", token=Token(GAME_ID, 0, 0, KEYRING.key_id)))),
        ],
        "list_variants": [Example("Every variant", VariantList().dump(variant_list()))],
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


def _sealed_entropy() -> list[Example]:
    game = ExampleGame(players=[{"id": "asha"}, {"id": "house", "bot": "hard"}], options={"sealed_entropy": True})
    entropy = "9f2c41d07be35a68c1e4f7a0b39d8265"
    ready: Json = {"type": "ready", "commitment": sha256(entropy.encode()).hexdigest()}
    reveal: Json = {"type": "reveal", "entropy": entropy}
    return [
        Example(title, render_outcome(game.do(Move(0, **move)), _SEAT), move)
        for title, move in (("Ready, with sealed entropy", ready), ("Reveal", reveal))
    ]


def _batch() -> Example:
    game = ExampleGame().do(Move(0, "draw_stock"))
    moves = [
        {"game": GAME_ID, "token": _token(game, seat), "move": {"type": "draw_stock"}, "idempotency_key": f"m{seat}"}
        for seat in (0, 1)
    ]
    refused = general_examples()["not_your_turn"]["value"]
    results = [{"status": 200, "body": render_outcome(game, _SEAT)}, {"status": refused["status"], "body": refused}]
    return Example("One is made and one is refused", {"results": results}, {"moves": moves})


def _evaluation(title: str, **hand: object) -> Example:
    request = {"variant": "three_thirteen", "wild_rank": "7", **hand}
    return Example(title, evaluation(request), request)


def _token(game: Game, seat: int | None) -> str:
    return issue_token(KEYRING, GAME_ID, game.state, seat)


def search_examples() -> Examples:
    row = {"id": GAME_ID, **row_of(ExampleGame().play_out().state)}
    return {"list_games": [Example("The last page", {"games": [row], "next_cursor": None})]}


_REFUND: Json = {"kind": "adjust", "reason": "Refund for the outage.", "seat": 1, "amount": 20, "from_seat": 0}


def rulings_examples() -> Examples:
    live, ended = ExampleGame(), ExampleGame()
    finished = ended.play_out()
    preview = render_preview(
        finished, Visibility(everything=True), MakeRuling(key_id=KEY_ID, **_REFUND), read_time(finished.state.at)
    )
    legal = legal_rulings(finished.state, RULING_KINDS, read_time(finished.state.at))
    return {
        "list_legal_rulings": [Example("After the end", {"version": finished.state.version, "rulings": legal})],
        "preview_ruling": [Example("Moving chips after the end", preview, _REFUND)],
        "make_ruling": [
            _made("A note", ended, kind="note", reason="Seat 1 reported a lost connection."),
            _made("Moving chips after the end", ended, **_REFUND),
            _made("Voiding a result", ended, kind="void", reason="Both seats were one person."),
            _made("More time", live, kind="extend", reason="A screen reader is slow.", seconds=60),
            _made("A substitute", live, kind="substitute", reason="Bo had to go.", seat=1, player={"id": "cy"}),
            _made("A pause", live, kind="pause", reason="Dinner."),
        ],
    }


def _made(title: str, game: ExampleGame, /, **fields: object) -> Example:
    request: Json = fields
    ruling = MakeRuling(key_id=KEY_ID, **request)
    after = game.do(ruling)
    return Example(title, render_ruling(after, visibility_of("operator", None, after.state), ruling, KEYRING), request)
