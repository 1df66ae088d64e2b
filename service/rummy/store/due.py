"""Due work: for each kind and shard, a sorted set of names by the time at which each needs a job.

The work that players wait for has a set for each app, so that the workers can share their time among apps.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rummy.rules.table.clock import next_due_work
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.connection import RedisCommand, Store, in_pairs
from rummy.store.redis.scripts import Script, Write

PLAY = "play"  # scoring and clocks. Release 1.0 kept these and bots in one set for all apps, which is still read
BOTS = "bots"
TALLIES = "tallies"
WEBHOOKS = "webhooks"

# Dispatchers look at every shard more often than this, so only work that is due sooner needs a notice.
NOTICE_MS = 900

_CLAIM = Script("claim")


class Claim(NamedTuple):
    names: list[str]
    next_due: int | None


def due_key(kind: str, shard: str, app: str = "") -> str:
    return keyspace.in_shard(shard, f"due:{kind}:app:{app}" if app else f"due:{kind}")


def notice(kind: str, shard: str) -> str:
    return f"{kind} {shard}"


def lease_end(time: int) -> str:
    """The half millisecond tells a lease from a time at which work is due."""
    return f"{time}.5"


def play_writes(game: Game, now: int, not_before: int = 0) -> list[Write]:
    """Sets when the game next needs scoring, a bot's move or its clock."""
    id, shard, app, work = game.id, game.id[0], game.state.app, next_due_work(game.state)
    kind = None if work is None else BOTS if work.work == "bot" else PLAY
    writes = [Write("ZREM", [due_key(other, shard, app)], [id]) for other in (PLAY, BOTS) if other != kind]
    writes.append(Write("ZREM", [due_key(PLAY, shard)], [id]))
    if work and kind:
        when = max(work.due, not_before)
        writes.append(Write("ZADD", [due_key(kind, shard, app)], [when, id]))
        writes.append(Write("ZADD", [_apps_key(kind, shard)], ["LT", when, app]))
        if when < now + NOTICE_MS:
            writes.append(Write("PUBLISH", [], [keyspace.DUE_CHANNEL, notice(kind, shard)]))
    return writes


def play_writes_after_append(before: Game, after: Game, now: int) -> list[Write]:
    """As `play_writes`. A game with no clock is in no set from one human's move to the next, and needs none."""
    return play_writes(after, now) if next_due_work(after.state) or next_due_work(before.state) else []


def due_time(store: Store, game: Game) -> int | None:
    """When a worker will next look at the game's scoring, bot or clock."""
    keys = [due_key(kind, game.id[0], app) for kind in (PLAY, BOTS) for app in (game.state.app, "")]
    return min(map(_time, filter(None, store.batch([("ZSCORE", key, game.id) for key in keys]))), default=None)


def due_apps(store: Store, kind: str, shards: Sequence[str], by: int) -> dict[str, dict[str, int]]:
    """For each shard that answers, the apps that may have work due by then, and from when. "" is the shared set."""
    commands: list[RedisCommand] = [
        ("ZRANGEBYSCORE", key, "-inf", by, "WITHSCORES", "LIMIT", 0, limit)
        for shard in shards
        for key, limit in ((_apps_key(kind, shard), -1), (due_key(kind, shard), 1))
    ]
    replies, found = store.try_batch(commands), {}
    for shard, apps, shared in zip(shards, replies[::2], replies[1::2], strict=True):
        if isinstance(apps, list) and isinstance(shared, list):
            found[shard] = {app.decode(errors="replace"): _time(score) for app, score in in_pairs(apps)}
            if shared:
                found[shard][""] = _time(shared[1])
    return found


def claim(
    store: Store, kind: str, shards: Sequence[str], now: int, lease_ms: int, limit: int, app: str = ""
) -> list[Claim | None]:
    """Leases up to `limit` names in each shard. A shard that is away gives None and holds up no other."""
    args = (now, lease_end(now + lease_ms), limit, app)
    replies = store.try_batch([_CLAIM([due_key(kind, shard, app), _apps_key(kind, shard)], args) for shard in shards])
    return [
        None
        if isinstance(reply, Exception)
        else Claim([name.decode(errors="replace") for name in reply[0]], _time(reply[1]) if reply[1] else None)
        for reply in replies
    ]


def settle(log: EventLog, kind: str, game: Game, now: int) -> None:
    """Ends a lease in a shared set. If the game's log has grown meanwhile, it is due again now."""
    shard, key = game.id[0], due_key(kind, game.id[0])
    done = [Write("ZREM", [key], [game.id])]
    # A game that has left for the archive has no head in Redis, and its work was done before it left.
    if not (log.write_if_unmoved(game.id, game.stored_head, done) or log.write_if_unmoved(game.id, b"", done)):
        log.store.call("ZADD", key, now, game.id)
        announce(log.store, kind, shard)


def announce(store: Store, kind: str, shard: str) -> None:
    """Wakes the dispatchers for work that is due now."""
    store.call("PUBLISH", keyspace.DUE_CHANNEL, notice(kind, shard))


def _apps_key(kind: str, shard: str) -> str:
    """Each app that has a set, with a time no later than that of its first entry. A claim makes the time exact."""
    return keyspace.in_shard(shard, f"due:{kind}:apps")


def _time(score: bytes) -> int:
    return math.ceil(float(score))
