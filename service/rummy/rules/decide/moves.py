"""A player's moves."""

from typing import assert_never

from rummy.rules.cards import Card
from rummy.rules.commands import Move
from rummy.rules.decide.decision import Decision
from rummy.rules.decide.declaring import declare
from rummy.rules.decide.leaving import remove_player
from rummy.rules.decide.pausing import resume_for
from rummy.rules.decide.readying import mark_ready, reveal
from rummy.rules.decide.turns import pass_turn
from rummy.rules.events import Actor
from rummy.rules.legal_moves import refusal_of
from rummy.rules.refusal import Refusal
from rummy.rules.state import Player


def play(decision: Decision, move: Move) -> None:
    state, seat = decision.state, move.seat
    if refusal := refusal_of(state, move, decision.at):
        raise refusal
    player = state.players[seat]
    actor: Actor = "bot" if player.bot else "player"
    match move.type:
        case "draw_stock":
            decision.emit("card_drawn", actor, {"seat": seat, "from": "stock"}, {"card": state.round.stock[0]})
        case "draw_discard":
            decision.emit("card_drawn", actor, {"seat": seat, "from": "discard", "card": state.round.discards[-1]})
        case "discard":
            decision.emit("card_discarded", actor, {"seat": seat, "card": _held(player, move.card)})
            pass_turn(decision)
        case "declare":
            declare(decision, player, actor, _held(player, move.card), move.melds)
            pass_turn(decision)
        case "drop":
            points = decision.variant.penalty(state, player, "dropped")
            decision.emit("player_dropped", actor, {"seat": seat, "points": points})
            pass_turn(decision)
        case "leave":
            remove_player(decision, seat, actor, "left")
        case "ready" if state.paused:
            resume_for(decision, seat)
        case "ready":
            mark_ready(decision, move)
        case "reveal":
            reveal(decision, player, move.entropy)
        case _:
            assert_never(move.type)


def _held(player: Player, card: Card | None) -> Card:
    if card is None or card not in player.hand:
        raise Refusal("card_not_in_hand", f"You do not hold {card}. Choose a card from your hand.")
    return card
