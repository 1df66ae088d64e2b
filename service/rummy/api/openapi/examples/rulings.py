"""Examples of rulings."""

from rummy.api.openapi.examples.example import Example, Examples
from rummy.api.openapi.examples.game import KEY_ID, KEYRING, ExampleGame
from rummy.api.preview import render_preview
from rummy.api.rendering import render_ruling
from rummy.rules.table.commands import MakeRuling
from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time
from rummy.rules.table.visibility import Visibility, visibility_of

_REFUND: Json = {"kind": "adjust", "reason": "Refund for the outage.", "seat": 1, "amount": 20, "from_seat": 0}


def examples() -> Examples:
    live, ended = ExampleGame(), ExampleGame()
    finished = ended.play_out()
    preview = render_preview(
        finished, Visibility(everything=True), MakeRuling(key_id=KEY_ID, **_REFUND), read_time(finished.state.at)
    )
    return {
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
