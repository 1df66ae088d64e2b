"""What happens when time runs out."""

from rummy.rules.decide.decision import Decision
from rummy.rules.decide.leaving import remove_player
from rummy.rules.decide.turns import discard_drawn_card, pass_turn
from rummy.rules.due_work import deadline
from rummy.rules.events.data import TurnMissed
from rummy.rules.refusal import Refusal

MAX_MISSES = 3


def call_time(decision: Decision) -> None:
    state = decision.state
    ends_at = deadline(state)
    if ends_at is None or decision.at < ends_at:
        raise Refusal("wrong_phase", "No deadline has passed.")
    if state.status == "waiting":
        decision.emit("game_aborted", "clock", {"reason": "not_ready"})
        return

    player = state.players[state.turn.seat]
    data: TurnMissed = {"seat": player.seat, "misses": player.misses + 1, "phase": state.phase, "deadline": ends_at}
    decision.emit("turn_missed", "clock", data)
    discard_drawn_card(decision, "clock")

    humans = [other for other in state.remaining if not other.bot]
    if decision.variant.misses_remove and player.misses >= MAX_MISSES:
        remove_player(decision, player.seat, "clock", "misses")
    elif humans and all(human.misses >= MAX_MISSES for human in humans):
        decision.emit("game_aborted", "clock", {"reason": "abandoned"})
    else:
        pass_turn(decision)
