"""The bots for Three Thirteen, Points, Deals and Pool."""

from rummy.bots.classic import easy, hard
from rummy.bots.classic.position import Position, cheapest_discard
from rummy.rules.table.commands import BotLevel, Move
from rummy.rules.table.views import View

_LEVELS = {"easy": easy, "hard": hard}


def choose_move(level: BotLevel, view: View) -> Move:
    """Returns the bot's move."""
    position = Position(view)
    # The easy bot can get stuck on a cheap hand that no one card improves.
    bot = hard if position.is_long_round else _LEVELS[level]
    if not position.may("discard"):
        return Move(position.seat, bot.choose_draw(position))
    # Only the referee's own solver says when to declare, so no declaration is wrong.
    cheapest, kept = cheapest_discard(position, position.hand)
    if kept.can_declare:
        return Move(position.seat, "declare", cheapest)
    return Move(position.seat, "discard", bot.choose_discard(position, cheapest))
