"""Decides what a player's move leads to."""

from collections import Counter
from collections.abc import Sequence
from typing import assert_never

from rummy.rules.cards import best_arrangement, judge_groups
from rummy.rules.cards.notation import Card, without
from rummy.rules.table.commands import Move
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.legal_moves import refusal_of
from rummy.rules.table.payloads import WrongHand
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.seating import mark_ready, reveal
from rummy.rules.table.state import Player
from rummy.rules.table.timeouts import resume_for
from rummy.rules.table.turns import pass_turn, remove_player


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


def declare(
    decision: Decision, player: Player, actor: Actor, card: Card, groups: Sequence[Sequence[Card]] | None
) -> None:
    hand, rules = without(player.hand, card), decision.hand_rules
    if groups is None:
        judged = best_arrangement(hand, rules)
    else:
        _require_whole_hand(groups, hand, card)
        judged = judge_groups(groups, rules)

    if judged.can_declare:
        decision.emit(
            "hand_declared",
            actor,
            {"seat": player.seat, "card": card, "verdict": "valid", "melds": judged.shown_melds()},
        )
        return
    melds, loose, reasons = [meld.as_json() for meld in judged.melds], list(judged.loose), list(judged.reasons)
    if not decision.variant.false_declaration_stands:
        detail = f"This hand cannot go out. {' '.join(reasons)}"
        raise Refusal("invalid_declaration", detail, melds=melds, loose=loose, reasons=reasons)
    secret: WrongHand = {"melds": melds, "loose": loose, "reasons": reasons, "melds_sent": groups is not None}
    decision.emit("hand_declared", actor, {"seat": player.seat, "card": card, "verdict": "wrong"}, secret)


def _require_whole_hand(groups: Sequence[Sequence[Card]], hand: Sequence[Card], discard: Card) -> None:
    sent, held = Counter(card for group in groups for card in group), Counter(hand)
    if extra := " ".join((sent - held).elements()):
        raise Refusal("card_not_in_hand", f"The melds use {extra}, which you do not hold after discarding {discard}.")
    if missing := " ".join((held - sent).elements()):
        raise Refusal("invalid_declaration", f"The melds leave out {missing}. Send every card but the discard.")
