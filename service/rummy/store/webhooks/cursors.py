"""How far each game's log has been turned into messages. An ended game keeps its cursor: it still takes rulings."""

from rummy.store import keyspace
from rummy.store.redis.connection import Store


def read_cursor(store: Store, game: str) -> int:
    return int(store.call("HGET", _key(game), game) or 0)


def move_cursor(store: Store, game: str, seq: int) -> None:
    store.call("HSET", _key(game), game, seq)


def _key(game: str) -> str:
    return keyspace.in_shard(game[0], "webhook-cursors")
