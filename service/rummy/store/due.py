"""Due work: for each kind and shard, a sorted set of names by the time at which each needs a job."""

from collections.abc import Sequence
from typing import NamedTuple

from rummy.rules.due_work import next_due_work
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script, Write

PLAY = "play"  # scoring, clocks and bots
TALLIES = "tallies"
WEBHOOKS = "webhooks"

# Dispatchers look at every shard more often than this, so only work that is due sooner needs a notice.
NOTICE_MS = 900

_CLAIM = Script("claim")


class Claim(NamedTuple):
    names: list[str]
    next_due: int | None


def due_key(kind: str, shard: str) -> str:
    return keyspace.in_shard(shard, f"due:{kind}")


def notice(kind: str, shard: str) -> str:
    return f"{kind} {shard}"


def play_writes(game: Game, now: int) -> list[Write]:
    """Sets when the game next needs scoring, a bot's move or its clock."""
    work = next_due_work(game.state)
    return _due_writes(PLAY, game.id, work.due if work else None, notify=bool(work and work.due < now + NOTICE_MS))


def claim(store: Store, kind: str, shards: Sequence[str], now: int, lease_ms: int, limit: int) -> list[Claim | None]:
    """Leases up to `limit` names in each shard. A shard that is away gives None and holds up no other."""
    replies = store.try_batch([_CLAIM([due_key(kind, shard)], [now, now + lease_ms, limit]) for shard in shards])
    return [
        None
        if isinstance(reply, Exception)
        else Claim([name.decode(errors="replace") for name in reply[0]], int(float(reply[1])) if reply[1] else None)
        for reply in replies
    ]


def settle(log: EventLog, kind: str, game: Game, next_due: int | None, now: int) -> None:
    """Ends a job's lease: the game is next due at `next_due`, or now if its log has grown since the job read it."""
    if not log.write_if_unmoved(game.id, game.stored_head, _due_writes(kind, game.id, next_due, notify=True)):
        log.store.call("ZADD", due_key(kind, game.id[0]), now, game.id)
        log.store.call("PUBLISH", keyspace.DUE_CHANNEL, notice(kind, game.id[0]))


def forget(store: Store, kind: str, game: str) -> None:
    store.call("ZREM", due_key(kind, game[0]), game)


def _due_writes(kind: str, game: str, when: int | None, *, notify: bool) -> list[Write]:
    key = due_key(kind, game[0])
    if when is None:
        return [Write("ZREM", [key], [game])]
    writes = [Write("ZADD", [key], [when, game])]
    return [*writes, Write("PUBLISH", [], [keyspace.DUE_CHANNEL, notice(kind, game[0])])] if notify else writes
