"""The bots for Gin."""

from rummy.rules.cards.notation import without
from rummy.rules.games.gin.melds import least_deadwood
from rummy.rules.table.commands import BotLevel, Move
from rummy.rules.table.views import View


def choose_move(level: BotLevel, view: View) -> Move:
    """Makes whichever move leaves the least deadwood, and knocks as soon as it can."""
    table, seat, legal = view["round"], view["you"], view["legal_moves"]
    assert table and seat is not None
    hand = view["players"][seat]["hand"] or ()
    if "discard" not in legal:
        top = table["discards"][-1]
        if "draw_discard" in legal and top not in least_deadwood((*hand, top)).loose:
            return Move(seat, "draw_discard")
        return Move(seat, "pass" if "pass" in legal else "draw_stock")
    if not least_deadwood(hand).deadwood:
        return Move(seat, "knock")
    deadwood, card = min(
        (least_deadwood(without(hand, card)).deadwood, card) for card in hand if card != table["just_taken"]
    )
    return Move(seat, "knock" if deadwood <= table["knock_limit"] else "discard", card)
