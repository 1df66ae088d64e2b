"""The leads' keys, and their plain values."""

from collections import Counter

import orjson

from rummy.reports.leads import Pair
from rummy.store import keyspace
from rummy.store.redis.connection import in_pairs


def leads_key(app: str, name: str, *about: str) -> str:
    suffix = f":{keyspace.digest(orjson.dumps(about).decode())}" if about else ""
    return keyspace.of_app(app, f"leads:{name}{suffix}")


def partners_key(app: str, player: str) -> str:
    return leads_key(app, "partners", player)


def players_key(app: str) -> str:
    """Everyone who has had a partner."""
    return leads_key(app, "players")


def scores_key(app: str) -> str:
    return leads_key(app, "scores")


def counts_in(hash: list[bytes]) -> Counter[str]:
    return Counter({name.decode(): int(count) for name, count in in_pairs(hash)})


def pairs_in(members: list[bytes]) -> list[Pair]:
    return [(first, second) for first, second in map(orjson.loads, members)]
