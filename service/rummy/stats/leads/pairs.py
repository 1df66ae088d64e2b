"""What is kept for each pair who have met. An app has about as many pairs as games, so a pair has no key of its own.

Each player has one hash, with a field for each partner. The first of a pair holds its record, and the second's field is
empty. Redis stores such a hash with next to no overhead, for as long as its values are short.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgpack

from rummy.reports.leads import Favour, Pair, favours_of
from rummy.reports.signs import GAVE_UP, ODDS, PASSED_UP_AGAIN, PASSED_UP_WIN, USEFUL_DISCARD
from rummy.rules.games import VARIANTS
from rummy.stats.leads.keys import partners_key, players_key
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

EVENTS_KEPT = 20

# A count is stored under its name's place in `_NAMES`, so new names must come last.
_SETTINGS = [f"{USEFUL_DISCARD}:{odds}" for odds in ODDS]
_SETTINGS += [f"{kind}:{variant}" for variant in VARIANTS for kind in (PASSED_UP_WIN, PASSED_UP_AGAIN, GAVE_UP)]
_ROLES = ("0", "0-all", "1", "1-all")
_NAMES = ["games", *(f"{role}:{each}:{what}" for each in _SETTINGS for role in _ROLES for what in ("chances", "seen"))]


class CitedEvent(NamedTuple):
    at: int
    game: str
    seq: int


class PairRecord(NamedTuple):
    counts: Counter[str]
    events: dict[Favour, set[CitedEvent]]  # for each of the pair's favours


def pack(pair: Pair, record: PairRecord) -> bytes:
    """The counts, and then each favour's latest events."""
    counts = {number: count for number, name in enumerate(_NAMES) if (count := record.counts.get(name))}
    events = [
        (number, at, bytes.fromhex(game), seq)
        for number, favour in enumerate(favours_of(pair))
        for at, game, seq in sorted(record.events[favour])[-EVENTS_KEPT:]
    ]
    packed: bytes = msgpack.packb([counts, *events])
    return packed


def unpack(pair: Pair, stored: bytes) -> PairRecord:
    counts, *events = msgpack.unpackb(stored, strict_map_key=False) if stored else [{}]
    favours = list(favours_of(pair))
    record = PairRecord(Counter({_NAMES[number]: counts[number] for number in counts}), {f: set() for f in favours})
    for number, at, game, seq in events:
        record.events[favours[number]].add(CitedEvent(at, game.hex(), seq))
    return record


def read_packed(store: Store, app: str, pairs: Sequence[Pair]) -> dict[Pair, bytes]:
    """Empty for a pair with no record."""
    replies = store.batch([("HGET", partners_key(app, first), second) for first, second in pairs])
    return {pair: reply or b"" for pair, reply in zip(pairs, replies, strict=True)}


def record_writes(app: str, pair: Pair, record: PairRecord) -> list[Write]:
    first, second = pair
    if not record.counts["games"]:
        return [Write("HDEL", [partners_key(app, player)], [partner]) for player, partner in (pair, pair[::-1])]
    return [
        Write("HSET", [partners_key(app, first)], [second, pack(pair, record)]),
        Write("HSET", [partners_key(app, second)], [first, b""]),
        Write("SADD", [players_key(app)], pair),
    ]
