"""Passes the turn, removes a player from the game, and notices that a round is over."""

from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND, next_to_play
from rummy.rules.table.payloads import RemovalReason
from rummy.rules.table.state import State
from rummy.rules.table.times import seconds_after


def begin_turn(decision: Decision, seat: int, extra_seconds: int = 0) -> None:
    state = decision.state
    seconds = state.options["turn_seconds"]
    deadline = seconds_after(decision.at, seconds + extra_seconds) if seconds and not state.paused else None
    decision.set_turn({"number": state.turn.number + 1, "seat": seat, "phase": "draw", "deadline": deadline})


def pass_turn(decision: Decision) -> None:
    state = decision.state
    if state.round.first_out is not None and not decision.variant.final_turns:
        decision.end_round("declared")
    elif one_is_left(state):
        decision.end_round("last_left")
    elif (player := next(next_to_play(state), None)) is None:
        decision.end_round("declared")
    elif state.round.turns >= MAX_TURNS_IN_A_ROUND:
        decision.end_round("turn_limit")
    else:
        if not state.round.stock:
            _reshuffle(decision)
        begin_turn(decision, player.seat)


def one_is_left(state: State) -> bool:
    """Says whether only one player is left in the game, or in a round where nobody has gone out."""
    in_round = [player for player in state.players if player.in_round]
    return len(state.remaining) == 1 or (len(in_round) == 1 and state.round.first_out is None)


def discard_drawn_card(decision: Decision, actor: Actor) -> None:
    if card := decision.state.drawn:
        decision.emit("card_discarded", actor, {"seat": decision.state.turn.seat, "card": card})


def _reshuffle(decision: Decision) -> None:
    table = decision.state.round
    stock = decision.shuffler(f"reshuffle:{table.number}:{table.reshuffles + 1}").shuffled(table.discards[:-1])
    decision.emit("stock_reshuffled", "referee", {"count": len(stock)}, {"stock": stock})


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
