"""Judging a declaration."""

from collections import Counter
from collections.abc import Sequence

from rummy.rules.cards import Card, without
from rummy.rules.decide.decision import Decision
from rummy.rules.events import Actor
from rummy.rules.events.secrets import WrongHand
from rummy.rules.hands import best_arrangement, judge_groups
from rummy.rules.refusal import Refusal
from rummy.rules.state import Player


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
