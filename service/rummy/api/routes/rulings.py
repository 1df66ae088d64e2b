"""Routes that make an operator's ruling, or show what it would do."""

from flask import Response, jsonify

from rummy.api.auth.guard import current_caller, load_game, permit, requires
from rummy.api.blueprint import Blueprint
from rummy.api.fairness.reads import only_reads
from rummy.api.idempotency import caller_made, submit_once
from rummy.api.openapi.parameters import IDEMPOTENCY_KEY
from rummy.api.rendering import render_outcome, render_ruling
from rummy.api.schemas.games import View, ViewWithEvents
from rummy.api.schemas.requests import Draft
from rummy.api.schemas.rulings import LegalRulings, NewRuling
from rummy.api.service import current_referee
from rummy.reports.legal_rulings import legal_rulings
from rummy.reports.scores import cannot_win
from rummy.rules.decider import decision_on
from rummy.rules.table.commands import MakeRuling, RulingKind, ScoreRound
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game
from rummy.store.games import require_sound
from rummy.store.permissions import Permission

blp = Blueprint("rulings", __name__, description="Put a game right without rewriting it.")

_REFUSALS = ("game_over", "game_paused", "stale_turn", "wrong_phase", "limit_reached")
_PERMISSION_FOR: dict[RulingKind, Permission] = {
    "note": "clock",
    "pause": "clock",
    "resume": "clock",
    "extend": "clock",
    "adjust": "results",
    "void": "results",
    "abort": "results",
    "remove": "results",
    "substitute": "seats",
}


@blp.route("/v1/games/<id>/rulings", methods=["POST"])
@requires("clock", "results", "seats")
@blp.arguments(NewRuling)
@blp.response(200, ViewWithEvents)
@blp.reads_header(IDEMPOTENCY_KEY)
@blp.refuses(*_REFUSALS)
def make_ruling(draft: Draft[MakeRuling], id: str) -> Response:
    """Make a ruling

    Add a note, adjust a total, remove or replace a player, extend a turn, or pause, resume, abort or void the game.
    A ruling is a new event that names the key behind it. Totals, winners, the result and tallies follow.

    `note`, `pause`, `resume` and `extend` take the permission `clock`, `substitute` takes `seats`, and the others
    take `results`.
    """
    ruling = _permitted_ruling(draft)
    game = submit_once(id, lambda now: _unless_stale(ruling, draft, now.state), draft.fields)
    visibility = current_caller().visibility(game)
    if not caller_made(game, draft.fields, scope=id):
        return jsonify(render_outcome(game, visibility))
    return jsonify(render_ruling(game, visibility, ruling, current_referee().keyring))


@blp.route("/v1/games/<id>/rulings/preview", methods=["POST"])
@requires("clock", "results", "seats")
@only_reads
@blp.arguments(NewRuling)
@blp.response(200, View)
@blp.refuses(*_REFUSALS)
def preview_ruling(draft: Draft[MakeRuling], id: str) -> Response:
    """See what a ruling would do

    Nothing is appended, and a ruling that would be refused is refused here too. The reply is the present view, with
    the `status`, `paused`, `paused_for`, `turn`, `ready_by`, `winners` and `result`, and each player's `id`,
    `bot`, `state` and `total`, that would follow. `head` is null, and `cannot_win` is added.
    """
    ruling, game, caller = _permitted_ruling(draft), load_game(id), current_caller()
    require_sound(game)
    _unless_stale(ruling, draft, game.state)
    return jsonify(render_preview(game, caller.visibility(game), ruling, current_referee().clock()))


@blp.route("/v1/games/<id>/legal-rulings")
@requires("clock", "results", "seats")
@blp.response(200, LegalRulings)
def list_legal_rulings(id: str) -> Response:
    """List the rulings that can be made now

    These are the kinds that this key may make and that the game would take, with the seats that each may name.
    """
    game = load_game(id)
    require_sound(game)
    kinds = [kind for kind, permission in _PERMISSION_FOR.items() if current_caller().has((permission,))]
    rulings = legal_rulings(game.state, kinds, current_referee().clock())
    return jsonify({"version": game.state.version, "rulings": rulings})


def _permitted_ruling(draft: Draft[MakeRuling]) -> MakeRuling:
    fields = {name: value for name, value in draft.given.items() if name not in ("expected_version", "expected_turn")}
    ruling = MakeRuling(**fields, key_id=current_caller().id)
    permit(current_caller(), (_PERMISSION_FOR[ruling.kind],))
    return ruling


def _unless_stale(ruling: MakeRuling, draft: Draft[MakeRuling], state: State) -> MakeRuling:
    """Returns the ruling, or refuses it if the game is no longer as its sender saw it."""
    version, turn = draft.given.get("expected_version"), draft.given.get("expected_turn")
    if version not in (None, state.version):
        raise Refusal("stale_turn", f"The game is at version {state.version}. Fetch it and decide again.")
    if turn is not None and (state.status != "playing" or turn != state.turn.number):
        raise Refusal("stale_turn", f"Turn {turn} is not being played. Fetch the game and decide again.")
    return ruling


def render_preview(game: Game, visibility: Visibility, ruling: MakeRuling, now: int) -> dict[str, object]:
    """Returns the view as it is, with the standings that the ruling would give.

    A ruling can open cards, discard one or deal. A preview leaves no trace in the log, so it must show none of that.
    """
    ruled = _state_after(game.state, ruling, now)
    before, after = view(game.state, visibility), view(ruled, Visibility())
    players = [
        {**old, "id": new["id"], "bot": new["bot"], "state": new["state"], "total": new["total"]}
        for old, new in zip(before["players"], after["players"], strict=True)
    ]
    return {
        "id": game.id,
        **before,
        "status": after["status"],
        "paused": after["paused"],
        "paused_for": after["paused_for"],
        "turn": after["turn"] if before["round"] else None,
        "ready_by": after["ready_by"],
        "players": players,
        "winners": after["winners"],
        "result": after["result"],
        "cannot_win": cannot_win(ruled),
        "head": None,
    }


def _state_after(before: State, ruling: MakeRuling, now: int) -> State:
    """Applies the ruling to a copy, and scores a round that it ends unless the points would give away hidden cards."""
    after = decision_on(before, ruling, now).state
    ends_round = before.status == "playing" and after.status == "scoring"
    is_walkover = sum(player.in_round for player in after.players) == 1
    if ends_round and is_walkover and not after.rules.winners_hand_counts:
        return decision_on(after, ScoreRound(), now).state
    return after
