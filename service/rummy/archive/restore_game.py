"""Brings archived games back to Redis. Their rows stay: where both stores have a game, Redis's counts."""

from collections.abc import Iterator
from contextlib import contextmanager

from rummy.archive.handle import RESTORING, id_key, returns_key
from rummy.archive.waiting import archive_writes
from rummy.proofs.keyring import Keyring
from rummy.stats.archiving import damaged_restore_writes, restore_writes
from rummy.stats.counting import count_game
from rummy.store import keyspace
from rummy.store.attempts import merge_attempts, readable
from rummy.store.checking import caught_up
from rummy.store.game import Game, empty_game
from rummy.store.log import EventLog, only_if
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Write
from rummy.webhooks.cursors import restore_cursor

_MAX_ATTEMPTS = 25


def bring_back(log: EventLog, keyring: Keyring, id: str, from_backup: Game | None = None) -> None:
    """Does nothing if Redis has the game. A damaged log comes back as it is, and is listed as `from_backup` says."""
    store, returns = log.store, returns_key(id[0])
    for _ in range(_MAX_ATTEMPTS):
        # If the game came back, took a ruling and left again while we held this copy, the count would show it.
        returns_seen = store.call("GET", returns) or b""
        if log.read_in_redis(id, limit=1).exists or (copy := log.archive.read(id)) is None:
            return
        page = log.page_of(copy)
        # The plain columns stay behind, so it does not matter if they were edited.
        sound = caught_up(empty_game(id), page._replace(fault=None), keyring)
        writes = [Write("INCR", [returns])]
        if game := sound or from_backup:
            writes += [*restore_writes(game), restore_cursor(id, game.state.version), *archive_writes(game)]
        else:
            writes += damaged_restore_writes(id)
        merge_attempts(store, id, readable(copy.attempts))
        if log.put_back(id, page, [only_if(returns_seen, "GET", returns)], writes):
            if sound:
                count_game(store, sound)
            return
    raise StoreUnavailable("Too many games are coming back from the archive at once")


@contextmanager
def giving_up(store: Store, archive_id: str) -> Iterator[None]:
    """No game leaves Redis during the block. If it reaches its end, Redis no longer names an archive."""
    keys = [id_key(shard) for shard in keyspace.SHARDS]
    store.batch([("SET", key, archive_id + RESTORING) for key in keys])
    yield
    # The first shard last, since it is the one that says whether a restore has yet to finish.
    store.batch([("DEL", key) for key in keys[1:]])
    store.call("DEL", keys[0])
