"""Players that the service provides. A bot is given its own seat's view and nothing else."""

from rummy.rules.commands import Move
from rummy.rules.events import Json
from rummy.rules.hands import best_discard, least_points
from rummy.rules.variants import VARIANTS


def choose_move(level: str, view: Json) -> Move:
    seat, table = view["you"], view["round"]
    hand = tuple(view["players"][seat]["hand"])
    rules = VARIANTS[view["variant"]].hand_rules(view["options"], table["wild_rank"])
    if "discard" in view["legal_moves"]:
        card, kept = best_discard(hand, rules)
        return Move(seat, "declare" if kept.can_declare else "discard", card)
    if "draw_discard" in view["legal_moves"]:
        _, kept = best_discard((*hand, table["discards"][-1]), rules)
        if kept.can_declare or kept.uncapped_points < least_points(hand, rules):
            return Move(seat, "draw_discard")
    return Move(seat, "draw_stock")
