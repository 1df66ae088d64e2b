"""The ended games that are still in Redis: for each shard, a sorted set by the time of each game's last event."""

from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write


def waiting_key(shard: str) -> str:
    return keyspace.in_shard(shard, "archive:waiting")


def archive_writes(game: Game) -> list[Write]:
    """The delay is not in the score, so that a new RUMMY_ARCHIVE_AFTER holds for games that have already ended."""
    return [Write("ZADD", [waiting_key(game.id[0])], [read_time(game.state.at), game.id])] if game.state.ended else []


def stop_waiting(game: str) -> Write:
    return Write("ZREM", [waiting_key(game[0])], [game])


def put_off(store: Store, game: str, as_if_at: int) -> None:
    store.call("ZADD", waiting_key(game[0]), "XX", "GT", as_if_at, game)


def count_waiting(store: Store, latest: int) -> int:
    return sum(store.batch([("ZCOUNT", waiting_key(shard), "-inf", latest) for shard in keyspace.SHARDS]))


def waiting_since(store: Store, shard: str, latest: int, limit: int, skip: int = 0) -> list[str]:
    """The games whose last event was no later than that, oldest first."""
    key = waiting_key(shard)
    while True:
        members = store.call("ZRANGE", key, "-inf", latest, "BYSCORE", "LIMIT", skip, limit)
        ids = {member: member.decode(errors="replace") for member in members}
        if not (strays := [member for member, id in ids.items() if not keyspace.is_game_id(id) or id[0] != shard]):
            return list(ids.values())
        store.call("ZREM", key, *strays)


def add_from_indexes(store: Store) -> None:
    """Adds the games that release 1.0 ended, since it kept no such set. Safe to repeat."""
    for key in store.scan(keyspace.in_shard("?", "index:*:ended")):
        cursor = None
        while cursor != b"0":
            cursor, page = store.call("ZSCAN", key, cursor or 0, "COUNT", 1000)
            ended = ((id.decode(errors="replace"), time) for id, time in in_pairs(page))
            store.batch([("ZADD", waiting_key(id[0]), "NX", time, id) for id, time in ended if keyspace.is_game_id(id)])
