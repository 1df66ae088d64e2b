"""Scoring a round, then dealing on or finishing the game."""

from rummy.rules.table.dealing import deal
from rummy.rules.table.decision import Decision
from rummy.rules.table.refusal import Refusal


def score_round(decision: Decision) -> None:
    state, variant = decision.state, decision.state.rules
    if state.status != "scoring":
        raise Refusal("wrong_phase", "No round is waiting to be scored.")

    decision.emit("round_scored", "referee", variant.score(decision))

    players = variant.next_to_be_dealt(state)
    if len(players) > 1:
        deal(decision, players)
    else:
        decision.emit("game_finished", "referee", variant.finish(state))
