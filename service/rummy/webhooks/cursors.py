"""How far each game's log has been turned into messages.

An ended game still takes rulings, so it has a cursor for as long as its log is in Redis. Whatever puts a log back must
first move the cursor to its end, or the whole history would be sent again.
"""

from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write


def read_cursor(store: Store, game: str) -> int:
    return int(store.call("HGET", _key(game), game) or 0)


def move_cursor(store: Store, game: str, seq: int) -> None:
    store.call("HSET", _key(game), game, seq)


def all_queued(store: Store, game: str) -> bool:
    """Whether every message of the game is in its outbox, from where it is sent with no need of the log."""
    return store.call("ZSCORE", DueSet.of_game(due.WEBHOOKS, game).key, game) is None


def drop_cursor(game: str) -> Write:
    """For the step that takes a log out of Redis, once `all_queued`."""
    return Write("HDEL", [_key(game)], [game])


def restore_cursor(game: str, last_seq: int) -> Write:
    """For the step that brings that log back."""
    return Write("HSETNX", [_key(game)], [game, last_seq])


def _key(game: str) -> str:
    return keyspace.in_shard(game[0], "webhook-cursors")
