"""What the projections do as a game leaves Redis for the archive, and as it comes back."""

from rummy.listing import index
from rummy.stats import counting, tallies
from rummy.store import due
from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.scripts import Write


def hand_over(log: EventLog, game: Game) -> bool:
    """Sees that the game is counted, and frees what the tallies keep for it. Call it before the game is copied.

    Safe to repeat. False if the game must wait, since its log has moved on or a rebuild has yet to recount it.
    """
    if not tallies.is_counted(game.state):
        return True
    store, app = log.store, game.state.app
    counting.count_game(store, game)
    if not log.write_if_unmoved(game.id, game.stored_head, counting.note_writes(game)):
        return False
    for record in counting.records(store, app, game.id):
        if record.awaits_recount or record.counted != counting.Contribution.of(game.state):
            break
        if record.write(store, counting.unmark_writes(app, game.id)):
            return True
    return False


def removal_writes(game: Game) -> list[Write]:
    """For the step that deletes the log."""
    return [
        *index.removal_writes(game),
        Write("DEL", [counting.note_key(game.id)]),
        DueSet.of_game(due.TALLIES, game.id).remove(game.id),
    ]


def restore_writes(game: Game) -> list[Write]:
    """For the step that puts the log back. Then call `count_game`, in case a rebuild is under way."""
    return index.index_writes(game) + counting.note_writes(game)


def damaged_restore_writes(game: str) -> list[Write]:
    """For a damaged log, which cannot say what the game added to the tallies, only that it did."""
    return counting.damaged_note_writes(game)
