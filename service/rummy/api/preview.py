"""What a ruling would do, worked out without appending it."""

from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import MakeRuling, ScoreRound
from rummy.rules.table.decider import decision_on
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game


def render_preview(game: Game, visibility: Visibility, ruling: MakeRuling, now: int) -> dict[str, object]:
    """The view as it is, with the standings that the ruling would give.

    A ruling can open cards, discard one or deal. A preview leaves no trace in the log, so it must show none of that.
    """
    before, after = view(game.state, visibility), view(_state_after(game.state, ruling, now), Visibility())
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
        "players": players,
        "winners": after["winners"],
        "result": after["result"],
        "head": None,
    }


def _state_after(before: State, ruling: MakeRuling, now: int) -> State:
    """A round that the ruling ends is scored too, unless its points would tell of hidden cards."""
    after = decision_on(before, ruling, now).state
    ends_round = before.status == "playing" and after.status == "scoring"
    is_walkover = sum(player.in_round for player in after.players) == 1
    if ends_round and is_walkover and not VARIANTS[after.variant].winners_hand_counts:
        return decision_on(after, ScoreRound(), now).state
    return after
