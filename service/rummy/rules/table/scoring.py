"""Scoring a round, then dealing on or finishing the game."""

from rummy.rules.cards import best_arrangement
from rummy.rules.table.dealing import deal
from rummy.rules.table.decision import Decision
from rummy.rules.table.payloads import HandScore, Outcome, RoundScored
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import Player, State


def score_round(decision: Decision) -> None:
    state, variant = decision.state, decision.variant
    if state.status != "scoring":
        raise Refusal("wrong_phase", "No round is waiting to be scored.")

    rows = {player.seat: _score_hand(decision, player) for player in state.players if player.hand}
    winner = _winner(state, rows)
    if not variant.winners_hand_counts:
        rows[winner]["points"] = 0
    totals = variant.totals_after(state, winner, {seat: row["points"] for seat, row in rows.items()})
    data: RoundScored = {
        "round": state.round.number,
        "winner": winner,
        "players": [{**row, "total": totals[seat]} for seat, row in rows.items()],
        "eliminated": variant.eliminated(state, totals),
    }
    decision.emit("round_scored", "referee", data)

    players = variant.next_to_be_dealt(state)
    if len(players) > 1:
        deal(decision, players)
    else:
        decision.emit("game_finished", "referee", {"winners": variant.winners(state), "totals": state.totals})


def _score_hand(decision: Decision, player: Player) -> HandScore:
    state, variant = decision.state, decision.variant
    outcome: Outcome = player.outcome or ("last_left" if state.is_last_in_round(player) else "shown")
    row: HandScore = {"seat": player.seat, "outcome": outcome, "points": 0, "melds": [], "loose": []}

    if outcome == "declared":
        row["melds"] = list(player.declared_melds)
    elif (penalty := variant.penalty(state, player, outcome)) is not None:
        row["points"] = penalty
    elif outcome != "last_left" or variant.winners_hand_counts:
        best = best_arrangement(player.hand, decision.hand_rules)
        row["points"] = best.points
        if outcome != "removed":
            row["melds"], row["loose"] = best.shown_melds(), list(best.loose)
    return row


def _winner(state: State, rows: dict[int, HandScore]) -> int:
    if state.round.first_out is not None:
        return state.round.first_out
    # `min` keeps the first of equals, which is the earliest from the dealer's left.
    standing = [player.seat for player in state.clockwise_from(state.round.dealer) if player.in_round]
    return min(standing, key=lambda seat: rows[seat]["points"])
