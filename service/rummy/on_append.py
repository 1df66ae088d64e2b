"""The writes that are made atomically with an append. Each projection supplies its own."""

from rummy.ledger.enter_game import ledger_writes
from rummy.listing import index
from rummy.store import due
from rummy.store.game import Game
from rummy.store.redis.scripts import Write
from rummy.webhooks import messages

# Events that can change a game's result without changing its status.
_MILESTONES = frozenset(("game_created", "round_scored", "ruling_made", "game_finished", "game_aborted"))
# Events that change nothing in a game's row but its turn, unless they end the round.
_PLAIN_PLAY = frozenset(("card_drawn", "card_discarded", "stock_reshuffled"))


def projection_writes(before: Game, after: Game, now: int) -> list[Write]:
    types = {event["type"] for event in after.events}
    writes = due.play_writes_after_append(before, after, now) + due.archive_writes(after)
    if types <= _PLAIN_PLAY and after.state.status == "playing":
        writes += index.turn_writes(after, before.state)
    else:
        writes += index.index_writes(after, before.state)
    if types & _MILESTONES:
        writes += ledger_writes(before, after, now)
    return writes + messages.webhook_writes(after, now)
