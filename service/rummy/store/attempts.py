"""Refused moves. Each seat has a bounded list of its own, so that no seat can flush out another's."""

import orjson

from rummy.rules.events import Json
from rummy.store import keyspace
from rummy.store.connection import Script, Store

MOST_FOR_A_SEAT = 200

_RECORD = Script("attempt")


def attempts_key(game: str, seat: int) -> str:
    return keyspace.of_game(game, f"attempts:{seat}")


def record_attempt(store: Store, game: str, attempt: Json) -> None:
    store.call(*_RECORD([attempts_key(game, attempt["seat"])], [orjson.dumps(attempt), MOST_FOR_A_SEAT]))


def read_attempts(store: Store, game: str, seats: range | list[int]) -> list[Json]:
    """Oldest first, and with each seat's cards: redact before showing them."""
    lists = store.batch([("LRANGE", attempts_key(game, seat), 0, -1) for seat in seats])
    return sorted((orjson.loads(entry) for entries in lists for entry in entries), key=lambda attempt: attempt["at"])
