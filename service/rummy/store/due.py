"""Due work: for each kind and shard, a sorted set of names by the time at which each needs a job."""

from collections.abc import Sequence
from typing import NamedTuple

from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import Script, Store

PLAY = "play"  # scoring, clocks and bots
TALLIES = "tallies"
WEBHOOKS = "webhooks"

# Dispatchers look at every shard more often than this, so only work that is due sooner needs a notice.
NOTICE_MS = 900

_CLAIM = Script("claim")
_SETTLE = Script("settle")


class Claim(NamedTuple):
    names: list[str]
    next_due: int | None


def due_key(kind: str, shard: str) -> str:
    return keyspace.in_shard(shard, f"due:{kind}")


def notice(kind: str, shard: str) -> str:
    return f"{kind} {shard}"


def claim(store: Store, kind: str, shards: Sequence[str], now: int, lease_ms: int, most: int) -> list[Claim | None]:
    """Leases up to `most` names in each shard. A shard that is away gives None and holds up no other."""
    replies = store.try_batch([_CLAIM([due_key(kind, shard)], [now, now + lease_ms, most]) for shard in shards])
    return [
        None
        if isinstance(reply, Exception)
        else Claim([name.decode(errors="replace") for name in reply[0]], int(float(reply[1])) if reply[1] else None)
        for reply in replies
    ]


def settle(store: Store, kind: str, game: Game, next_due: int | None, now: int) -> None:
    """Records that nothing of this kind is owed to the game, as it was read, until `next_due`."""
    keys = [due_key(kind, game.id[0]), keyspace.of_game(game.id, "head")]
    store.call(*_SETTLE(keys, [game.id, game.stored_head, next_due or "", now, notice(kind, game.id[0])]))


def forget(store: Store, kind: str, game: str) -> None:
    store.call("ZREM", due_key(kind, game[0]), game)
