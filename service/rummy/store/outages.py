"""What an outage is, and the record of when there was one.

An outage is any time in which an API process is not ready, or is silent without having signed off. `require_ready` is
the one test of readiness. `/readyz` answers with it, and a process sends a heartbeat only after passing it. So every
outage, whatever its cause, shows as a gap in some process's heartbeats.
"""

from contextlib import suppress
from typing import Literal, NamedTuple

from rummy.disk import disk_problem
from rummy.rules.table.clock import deadline, deadline_after, starts_afresh
from rummy.rules.table.commands import NoteOutage
from rummy.rules.table.options import WEEK
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.times import read_time
from rummy.settings import Settings
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.games import CatchingUp
from rummy.store.redis.connection import Store, StoreUnavailable, in_pairs
from rummy.store.redis.scripts import Script, Write

HEARTBEAT_MS = 200
MAX_STEADY_GAP_MS = 500
MIN_OUTAGE_MS = 1000  # a shorter gap is a blip, unless it was a restart
# A process that has been silent for this long counts as gone. Our own server replaces one well before that.
GONE_MS = 30_000
_WORKER_HEARTBEAT_MS = 3000  # how long a worker's heartbeat lasts

_HEARTBEAT = Script("heartbeat")
_KEYS = _LATEST, _PROCESSES, _ALL_SILENT, _ONE_SILENT = [
    keyspace.in_shard(keyspace.SHARDS[0], name) for name in ("heartbeat", "processes", "outages", "silences")
]


class Heartbeats(NamedTuple):
    """The times of the API processes' last heartbeats. The first two are 0 if all have signed off."""

    newest: int
    oldest: int
    steady_since: int  # the end of the last outage or blip


class Outage(NamedTuple):
    since: int
    until: int


def require_ready(store: Store, settings: Settings, catch_up: CatchingUp) -> None:
    """Raises unless this process could store a move in any game, and a worker would score it."""
    if problem := disk_problem(settings.data_dir):
        raise Refusal("store_unavailable", problem)
    counters = [keyspace.in_shard(shard, "confirmations") for shard in keyspace.SHARDS]
    for counter in {store.topology.pool_for(key.encode()): key for key in counters}.values():  # one on each primary
        if settings.min_replicas:
            store.call_and_replicate(("INCR", counter), settings.min_replicas)
        else:
            # The key never exists, so there is nothing to sync. Yet a Redis that takes no writes refuses this.
            store.call("SET", f"{counter}:probe", 1, "XX")
    if not catch_up.wait(MIN_OUTAGE_MS / 1000):
        raise Refusal("store_unavailable", "Moves wait while this process compares Redis with the archive.")
    if not is_served(store, "games"):
        if is_served(store, "games:stuck"):
            problem = "The worker is stuck in a job that is past its timeout, so rounds wait to be scored. Restart it."
        raise Refusal("no_worker", problem or "No worker is running, so rounds wait to be scored. Start rummy-worker.")


def is_served(store: Store, queue: str) -> bool:
    """Whether the queue has a worker that is running and not stuck."""
    return bool(store.call("EXISTS", keyspace.worker_heartbeat(queue)))


def send_worker_heartbeat(store: Store, queue: str, *, is_stuck: bool) -> None:
    """Says that a worker is running. A stuck one has a key of its own, so that it does not hide one that is well."""
    key = keyspace.worker_heartbeat(f"{queue}:stuck" if is_stuck else queue)
    store.call("SET", key, 1, "PX", _WORKER_HEARTBEAT_MS)


def send_api_heartbeat(store: Store, process: str, step: Literal["start", "beat", "stop"]) -> None:
    store.call(*_HEARTBEAT(_KEYS, (process, step, MAX_STEADY_GAP_MS, MIN_OUTAGE_MS, GONE_MS)))


def ask_for_heartbeats(store: Store) -> None:
    with suppress(StoreUnavailable):  # on a Cluster, the channel may be on a node that is away
        store.call("PUBLISH", keyspace.HEARTBEAT_CHANNEL, "")


def read_heartbeats(store: Store) -> Heartbeats:
    processes, steady_since = store.batch(
        [("ZRANGE", _PROCESSES, 0, -1, "WITHSCORES"), ("HGET", _LATEST, "steady_since")]
    )
    times = [int(at) for _, at in in_pairs(processes)]
    return Heartbeats(max(times, default=0), min(times, default=0), int(steady_since or 0))


def read_outages(store: Store, game: str, ended_after: int, *, partial: bool = True) -> list[Outage]:
    """Returns the outages that a game met, oldest first. In a partial one, some API process was still answering."""
    keys = [_ALL_SILENT, restored_key(game), *([_ONE_SILENT] if partial else [])]
    found = store.batch([("ZRANGEBYSCORE", key, f"({ended_after}", "+inf", "WITHSCORES") for key in keys])
    outages = [Outage(int(since), int(until)) for each in found for since, until in in_pairs(each)]
    return sorted(outages, key=lambda outage: outage.until)


def outage_owed(store: Store, game: Game) -> NoteOutage | None:
    """Returns the note of an outage for which the game's clock is owed time, if there is one."""
    afresh, created_at = starts_afresh(game.state), read_time(game.state.created_at)
    outages = read_outages(store, game.id, ended_after=created_at, partial=afresh)
    # A fresh start makes up for every earlier outage too. Otherwise each is made up for in its turn.
    for outage in reversed(outages) if afresh else outages:
        if deadline_after(game.state, *outage):
            # The first heartbeat of all ends an outage that has no known start.
            return NoteOutage(max(outage.since, created_at), outage.until)
    return None


def restore_writes(game: Game, now: int) -> list[Write]:
    """Returns the writes that record an outage for one restored game, in which nobody could move while it was lost."""
    if deadline(game.state) is None:
        return []
    key = restored_key(game.id)
    # A turn lasts a week at most. The second week is for workers that come late.
    return [Write("ZADD", [key], [now, read_time(game.state.at)]), Write("EXPIRE", [key], [2 * WEEK])]


def restored_key(game: str) -> str:
    return keyspace.of_game(game, "outages")
