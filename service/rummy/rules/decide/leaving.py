"""Removing a player, whether they left, missed three turns or were ruled out."""

from rummy.rules.decide.decision import Decision
from rummy.rules.decide.turns import discard_drawn_card, one_is_left, pass_turn
from rummy.rules.events import Actor
from rummy.rules.events.data import RemovalReason


def remove_player(decision: Decision, seat: int, actor: Actor, reason: RemovalReason) -> None:
    state = decision.state
    has_turn = state.status == "playing" and state.turn.seat == seat
    if has_turn:
        discard_drawn_card(decision, "referee")
    decision.emit("player_removed", actor, {"seat": seat, "reason": reason})

    if state.status == "waiting":
        decision.emit("game_aborted", "referee", {"reason": "left_before_deal"})
    elif has_turn:
        pass_turn(decision)
    elif state.status == "playing" and one_is_left(state):
        # The hand of the player whose turn is cut short must be its dealt size when it is scored.
        discard_drawn_card(decision, "referee")
        decision.end_round("last_left")
