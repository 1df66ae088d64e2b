"""Players that the service provides. A bot is given its own seat's view and nothing else."""

from rummy.bots import classic, gin
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BotLevel, Move
from rummy.rules.table.views import View

_FAMILIES = {"classic": classic.choose_move, "gin": gin.choose_move}


def choose_move(level: BotLevel, view: View) -> Move:
    """Returns the bot's move. The same view always gives the same move."""
    return _FAMILIES[VARIANTS[view["variant"]].family](level, view)
