"""The names of keys in Redis. The part in braces picks a Cluster slot, so what one script touches shares it."""

import re
import secrets
from collections.abc import Iterable, Iterator
from hashlib import sha256

SHARDS = "0123456789abcdef"
APPENDED_CHANNEL = "rummy:appended"
DUE_CHANNEL = "rummy:due"
HEARTBEAT_CHANNEL = "rummy:heartbeat"  # a message asks the API for one now
METRICS = "rummy:{metrics}:totals"
API_KEYS = "rummy:{apps}:keys"

_GAME_ID = re.compile(r"[0-9a-f]{24}")


def new_game_id(shard: str | None = None) -> str:
    """Makes a random id, whose first character names its shard."""
    random = secrets.token_hex(12)
    return (shard or random[0]) + random[1:]


def is_game_id(text: str) -> bool:
    return _GAME_ID.fullmatch(text) is not None


def digest(text: str) -> str:
    """Users' text enters a key's name only this way, so that it cannot hold a brace, a colon or a pattern."""
    return sha256(text.encode()).hexdigest()[:32]


def in_shard(shard: str, name: str) -> str:
    return f"rummy:{{s{shard}}}:{name}"


def of_game(game: str, name: str) -> str:
    return f"rummy:{{s{game[0]}}}:{name}:{game}"


def of_any_game(name: str) -> str:
    """Returns a SCAN pattern that matches every game's key of this name."""
    return in_shard("?", f"{name}:*")


def game_ids_in(keys: Iterable[str]) -> Iterator[str]:
    return filter(is_game_id, (key.rpartition(":")[2] for key in keys))


def of_app(app: str, name: str) -> str:
    return f"rummy:{{app:{app}}}:{name}"


def hooked_apps(shard: str) -> str:
    """The apps that have a webhook. Each shard has a copy, so that an append can ask."""
    return in_shard(shard, "hooked")


def worker_heartbeat(queue: str) -> str:
    return f"rummy:{{workers}}:{queue}"
