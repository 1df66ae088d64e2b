"""Due work: what needs a job and when, and the leases under which workers take it.

Taking work never removes it from its set. It only moves the work's time on, so work that is lost comes back by itself.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rummy.rules.table.clock import next_due_work
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.log import EventLog
from rummy.store.redis.connection import RedisCommand, Store, in_pairs
from rummy.store.redis.scripts import Script, Write, even_if_full

PLAY = "play"  # scoring and clocks
BOTS = "bots"
TALLIES = "tallies"
WEBHOOKS = "webhooks"
ARCHIVE = "archive"  # a game is due when it ends or is amended, and again when it is to leave Redis

# Dispatchers look at every shard more often than this, so only work that is due sooner needs a notice.
NOTICE_MS = 900
# Long enough to outlast a renewal that comes late. One that ends too soon costs only a job that finds nothing to do.
LEASE_MS = 3000
MIN_DELAY_MS, MAX_DELAY_MS = 5000, 300_000
# Work that hangs waits this many times as long as it ran, so that the worker's time goes to the rest.
_DELAY_FOR_EACH_MS_SPENT = 10

_CLAIM = Script("claim")
_RENEW = Script("lease_renew")
_RETRY_LATER = Script("lease_retry")
_WAKE = Script("wake")


class DueSet(NamedTuple):
    """A sorted set of names, usually games' ids, by the time in whole milliseconds at which each needs a job.

    The work that players wait for has a set for each app, so that the workers can share their time among apps.
    """

    kind: str
    shard: str
    app: str = ""  # empty for a set that all apps share

    @classmethod
    def of_game(cls, kind: str, game: str, app: str = "") -> "DueSet":
        return cls(kind, game[0], app)

    @classmethod
    def in_every_shard(cls, kind: str) -> list["DueSet"]:
        return [cls(kind, shard) for shard in keyspace.SHARDS]

    @property
    def key(self) -> str:
        return keyspace.in_shard(self.shard, f"due:{self.kind}:app:{self.app}" if self.app else f"due:{self.kind}")

    @property
    def apps_key(self) -> str:
        """The apps that have a set of this kind, each with a time no later than that of its first entry."""
        return keyspace.in_shard(self.shard, f"due:{self.kind}:apps")

    @property
    def failing_key(self) -> str:
        """The work of this kind that failed when it was last tried."""
        return keyspace.in_shard(self.shard, f"failing:{self.kind}")

    @property
    def notice(self) -> str:
        """The message on `DUE_CHANNEL` that sends the dispatchers to this set."""
        return f"{self.kind} {self.shard}"

    def add(self, name: str, when: int, *flags: str) -> Write:
        """Returns the write that makes `name` due. The flags are ZADD's, such as NX to keep a time that it has."""
        return Write("ZADD", [self.key], [*flags, when, name])

    def remove(self, name: str) -> Write:
        return Write("ZREM", [self.key], [name])

    def announce(self, store: Store) -> None:
        """Wakes the dispatchers for work that is due now."""
        store.call("PUBLISH", keyspace.DUE_CHANNEL, self.notice)

    def wake(self, store: Store, name: str) -> None:
        """Makes `name` due now, unless a worker has it. So its job must look for more work after it ends its lease."""
        store.call(*_WAKE([self.key], [name, keyspace.DUE_CHANNEL, self.notice]))


# The apps whose tallies and leads follow their ledgers.
TALLIED_APPS = DueSet(TALLIES, keyspace.SHARDS[0])


class Lease(NamedTuple):
    """One name that a dispatcher has claimed. It is flat, since a job's arguments are stored as JSON."""

    kind: str
    shard: str
    app: str
    name: str

    @property
    def due_set(self) -> DueSet:
        return DueSet(self.kind, self.shard, self.app)


class Claim(NamedTuple):
    names: list[str]
    next_due: int | None


def lease_end(time: int) -> str:
    """Returns the score for a lease. Its half millisecond tells it from a time at which work is due."""
    return f"{time}.5"


def play_writes(game: Game, now: int, not_before: int = 0) -> list[Write]:
    """Returns the writes that set when the game next needs scoring, a bot's move or its clock."""
    id, shard, app, work = game.id, game.id[0], game.state.app, next_due_work(game.state)
    kind = None if work is None else BOTS if work.work == "bot" else PLAY
    writes = [DueSet(other, shard, app).remove(id) for other in (PLAY, BOTS) if other != kind]
    if work and kind:
        due_set, when = DueSet(kind, shard, app), max(work.due, not_before)
        writes.append(due_set.add(id, when))
        writes.append(Write("ZADD", [due_set.apps_key], ["LT", when, app]))
        if when < now + NOTICE_MS:
            writes.append(Write("PUBLISH", [], [keyspace.DUE_CHANNEL, due_set.notice]))
    return writes


def play_writes_after_append(before: Game, after: Game, now: int) -> list[Write]:
    """Returns `play_writes`, or none for a human's move in a game with no clock, which is in no due set."""
    return play_writes(after, now) if next_due_work(after.state) or next_due_work(before.state) else []


def archive_writes(game: Game) -> list[Write]:
    """Makes an ended game due for the archive."""
    return [DueSet.of_game(ARCHIVE, game.id).add(game.id, read_time(game.state.at))] if game.state.ended else []


def games_in(store: Store, due_set: DueSet, by: int | str, limit: int) -> list[str]:
    """Returns the first games that are due by then, and leases none of them."""
    names = store.call("ZRANGEBYSCORE", due_set.key, "-inf", by, "LIMIT", 0, limit)
    ids = (name.decode(errors="replace") for name in names)
    return [id for id in ids if keyspace.is_game_id(id) and id[0] == due_set.shard]


def bring_forward(store: Store, due_set: DueSet, now: int, later_than: int) -> None:
    """Makes due now the work whose time is later than that."""
    while names := store.call("ZRANGEBYSCORE", due_set.key, f"({later_than}", "+inf", "LIMIT", 0, 500):
        store.batch([even_if_full("ZADD", due_set.key, "XX", now, name) for name in names])


def due_apps(store: Store, kind: str, shards: Sequence[str], by: int) -> dict[str, dict[str, int]]:
    """Returns, by shard, the apps that may have work due by then, and from when. "" stands for the shared set."""
    commands: list[RedisCommand] = [
        ("ZRANGEBYSCORE", key, "-inf", by, "WITHSCORES", "LIMIT", 0, limit)
        for shard in shards
        for key, limit in ((DueSet(kind, shard).apps_key, -1), (DueSet(kind, shard).key, 1))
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
    sets = [DueSet(kind, shard, app) for shard in shards]
    replies = store.try_batch([_CLAIM([each.key, each.apps_key], args) for each in sets])
    return [
        None
        if isinstance(reply, Exception)
        else Claim([name.decode(errors="replace") for name in reply[0]], _time(reply[1]) if reply[1] else None)
        for reply in replies
    ]


def end_lease(log: EventLog, kind: str, game: Game, now: int) -> None:
    """Ends a lease in a shared set. If the game's log has grown meanwhile, it is due again now."""
    due_set = DueSet.of_game(kind, game.id)
    done = [due_set.remove(game.id)]
    # A game that has left for the archive has no head in Redis, and its work was done before it left.
    if not (log.write_if_unmoved(game.id, game.stored_head, done) or log.write_if_unmoved(game.id, b"", done)):
        log.store.call("ZADD", due_set.key, now, game.id)
        due_set.announce(log.store)


def renew(store: Store, leases: Iterable[Lease], now: int) -> None:
    store.try_batch([_RENEW([lease.due_set.key], [lease.name, lease_end(now + LEASE_MS)]) for lease in leases])


def retry_later(store: Store, lease: Lease, now: int, spent_ms: int) -> None:
    """Ends the lease of work that has failed, with a delay that doubles at each failure."""
    failures = keyspace.in_shard(lease.shard, f"failures:{lease.kind}:{keyspace.digest(lease.name)}")
    first_delay = max(MIN_DELAY_MS, _DELAY_FOR_EACH_MS_SPENT * spent_ms)
    keys = [lease.due_set.key, failures, lease.due_set.failing_key]
    store.call(*_RETRY_LATER(keys, [lease.name, now, first_delay, MAX_DELAY_MS, spent_ms + MIN_DELAY_MS]))


def count_as_failing(store: Store, lease: Lease, now: int) -> None:
    """Counts the work as failing, with no delay: an outage is not its fault, so it comes back when its lease ends."""
    key, until = lease.due_set.failing_key, now + LEASE_MS + MIN_DELAY_MS
    store.batch([("ZADD", key, "GT", until, lease.name), ("ZREMRANGEBYSCORE", key, "-inf", now)])
    store.call("PEXPIRE", key, 2 * MAX_DELAY_MS)


def drop(store: Store, lease: Lease) -> None:
    store.call("ZREM", lease.due_set.key, lease.name)


def count_failing(store: Store, kind: str, now: int) -> int:
    """Counts the work that failed when it was last tried, and has not had time to be tried again."""
    return sum(store.batch([("ZCOUNT", each.failing_key, now, "+inf") for each in DueSet.in_every_shard(kind)]))


def _time(score: bytes) -> int:
    return math.ceil(float(score))
