"""The writes that are made atomically with an append. Each projection supplies its own."""

from rummy.store import due
from rummy.store.game import Game
from rummy.store.projections import index, tallies
from rummy.store.redis.scripts import Write
from rummy.store.webhooks import messages

# Events that can change a game's summary or result without changing its status.
_MILESTONES = frozenset(("game_created", "round_scored", "ruling_made", "game_finished", "game_aborted"))


def projection_writes(before: Game, after: Game, now: int) -> list[Write]:
    has_milestone = any(event["type"] in _MILESTONES for event in after.events)
    writes = due.play_writes(after, now)
    if has_milestone or after.state.status != before.state.status:
        writes += index.index_writes(after.id, after.state, is_new=before.head is None)
    if has_milestone:
        writes += tallies.tally_writes(after, now)
    if has_milestone or after.state.turn.number != before.state.turn.number:
        writes += messages.webhook_writes(after, now)
    return writes
