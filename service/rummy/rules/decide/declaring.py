"""Judging a declaration."""

from collections import Counter
from collections.abc import Sequence

from rummy.rules.cards import Card, without
from rummy.rules.decide.decision import Decision
from rummy.rules.events import Json
from rummy.rules.hands import Arrangement, best_arrangement, judge_groups
from rummy.rules.refusal import Refusal
from rummy.rules.state import Player


def declare(
    decision: Decision, player: Player, actor: str, card: Card, groups: Sequence[Sequence[Card]] | None
) -> None:
    hand, rules = without(player.hand, card), decision.hand_rules
    if groups is None:
        judged = best_arrangement(hand, rules)
    else:
        _require_whole_hand(groups, hand, card)
        judged = judge_groups(groups, rules)

    data = {"seat": player.seat, "card": card}
    if judged.can_declare:
        decision.emit("hand_declared", actor, {**data, "verdict": "valid", "melds": shown_melds(judged)})
        return
    verdicts: Json = {
        "melds": [meld.as_json() for meld in judged.melds],
        "loose": list(judged.loose),
        "reasons": list(judged.reasons),
    }
    if not decision.variant.false_declaration_stands:
        raise Refusal("invalid_declaration", f"This hand cannot go out. {' '.join(judged.reasons)}", **verdicts)
    verdicts["melds_sent"] = groups is not None
    decision.emit("hand_declared", actor, {**data, "verdict": "wrong"}, verdicts)


def shown_melds(arrangement: Arrangement) -> list[Json]:
    return [{"kind": meld.kind, "cards": list(meld.cards)} for meld in arrangement.melds]


def _require_whole_hand(groups: Sequence[Sequence[Card]], hand: Sequence[Card], discard: Card) -> None:
    sent, held = Counter(card for group in groups for card in group), Counter(hand)
    if extra := " ".join((sent - held).elements()):
        raise Refusal("card_not_in_hand", f"The melds use {extra}, which you do not hold after discarding {discard}.")
    if missing := " ".join((held - sent).elements()):
        raise Refusal("invalid_declaration", f"The melds leave out {missing}. Send every card but the discard.")
