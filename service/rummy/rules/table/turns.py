"""The steps of a turn that every family has: beginning it, drawing, cutting it short, and removing a player."""

from rummy.rules.cards.notation import Card
from rummy.rules.table.commands import Move
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.payloads import Phase, RemovalReason
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import Player, State
from rummy.rules.table.times import read_time, write_time


def begin_turn(decision: Decision, seat: int, phase: Phase = "draw", extra_seconds: int = 0) -> None:
    state = decision.state
    seconds = state.options["turn_seconds"]
    deadline = None
    if seconds and not state.paused:
        allowed = 1000 * (seconds + extra_seconds) + state.players[seat].time_bank_ms
        deadline = write_time(read_time(decision.at) + allowed)
    decision.set_turn({"number": state.turn.number + 1, "seat": seat, "phase": phase, "deadline": deadline})


def one_is_left(state: State) -> bool:
    """Says whether only one player is left in the game, or in a round where nobody has gone out."""
    in_round = [player for player in state.players if player.in_round]
    return len(state.remaining) == 1 or (len(in_round) == 1 and state.round.first_out is None)


def cut_turn_short(decision: Decision, actor: Actor) -> None:
    """Has a player who has drawn discard, so that their hand is its dealt size when it is scored."""
    if decision.state.drawn:
        decision.state.rules.discard_for_player(decision, actor)


def draw(decision: Decision, move: Move, actor: Actor) -> None:
    table = decision.state.round
    if move.type == "draw_stock":
        decision.emit("card_drawn", actor, {"seat": move.seat, "from": "stock"}, {"card": table.stock[0]})
    else:
        decision.emit("card_drawn", actor, {"seat": move.seat, "from": "discard", "card": table.discards[-1]})


def held_card(player: Player, card: Card | None) -> Card:
    if card is None or card not in player.hand:
        raise Refusal("card_not_in_hand", f"You do not hold {card}. Choose a card from your hand.")
    return card


def remove_player(decision: Decision, seat: int, actor: Actor, reason: RemovalReason) -> None:
    state = decision.state
    has_turn = state.status == "playing" and state.turn.seat == seat
    if has_turn:
        cut_turn_short(decision, "referee")
    decision.emit("player_removed", actor, {"seat": seat, "reason": reason})

    if state.in_break:
        if len(state.remaining) == 1:
            decision.emit("game_finished", "referee", state.rules.finish(state))
    elif state.status == "waiting":
        decision.emit("game_aborted", "referee", {"reason": "left_before_deal"})
    elif has_turn:
        state.rules.pass_turn(decision)
    elif state.status == "playing" and one_is_left(state):
        cut_turn_short(decision, "referee")
        decision.end_round("last_left")
