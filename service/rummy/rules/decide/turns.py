"""Passing the turn, and noticing that a round is over."""

from rummy.rules.decide.decision import Decision
from rummy.rules.events import Actor
from rummy.rules.play_left import MAX_TURNS_IN_A_ROUND, next_to_play
from rummy.rules.state import State
from rummy.rules.times import seconds_after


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
    """In the game, or in a round where nobody has gone out."""
    in_round = [player for player in state.players if player.in_round]
    return len(state.remaining) == 1 or (len(in_round) == 1 and state.round.first_out is None)


def discard_drawn_card(decision: Decision, actor: Actor) -> None:
    if card := decision.state.drawn:
        decision.emit("card_discarded", actor, {"seat": decision.state.turn.seat, "card": card})


def _reshuffle(decision: Decision) -> None:
    table = decision.state.round
    stock = decision.shuffler(f"reshuffle:{table.number}:{table.reshuffles + 1}").shuffled(table.discards[:-1])
    decision.emit("stock_reshuffled", "referee", {"count": len(stock)}, {"stock": stock})
