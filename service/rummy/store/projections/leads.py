"""Signs of collusion, added up across an app's finished games, and the pairs that they point to.

A pair's score moves with its players' other games too. So the stored scores only choose a shortlist, which each read
scores afresh.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import orjson

from rummy.reports.leads.scoring import Favour, Finding, Pair, SignCounts, score
from rummy.reports.leads.signs import SIGN_OF, Chance, can_show_signs, find_chances
from rummy.rules.times import read_time, write_time
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import RedisCommand, Store, in_pairs
from rummy.store.redis.scripts import Script

EVENTS_KEPT = 20
SHORTLIST = 300
# With each game, so that pairs who have stopped playing are rescored too.
_RESCORED_AT_RANDOM = 2

_SIGNS = Script("signs")


class EventRef(TypedDict):
    game: str
    seq: int
    at: str


class Sign(TypedDict):
    sign: str
    kind: str
    giver: str
    receiver: str
    chances: int
    seen: int
    expected: float
    events: list[EventRef]


class Lead(TypedDict):
    players: Pair
    score: float
    games: int
    signs: list[Sign]


def count_signs(store: Store, game: Game) -> None:
    """`game` has all its events. Safe to repeat."""
    if game.damage or not can_show_signs(game.state):
        return
    app, chances, added = game.state.app, find_chances(game.events), SignCounts()
    added.add(chances)
    counts = {_key(app, "app"): added.app}
    counts |= {_key(app, "player", id): each for id, each in added.players.items()}
    counts |= {_key(app, "pair", *pair): each for pair, each in added.pairs.items()}
    events = _events_seen(game, chances)
    lists = [orjson.dumps(list(by_key.values())) for by_key in (counts, events)]
    store.call(*_SIGNS([_key(app, "games"), *counts, *events], [game.id, EVENTS_KEPT, *lists]))
    drawn = _read_pairs(store.call("ZRANDMEMBER", _key(app, "ranking"), _RESCORED_AT_RANDOM))
    _rescore(store, app, [*added.pairs, *drawn])


def find_leads(store: Store, app: str, player: str | None, min_score: float, limit: int) -> list[Lead]:
    """The highest score first."""
    ranking = _key(app, "ranking") if player is None else _key(app, "ranking", player)
    shortlist = _read_pairs(store.call("ZRANGE", ranking, 0, SHORTLIST - 1, "REV"))
    counts = _read_counts(store, app, shortlist)
    findings = {pair: counts.findings(pair) for pair in shortlist}
    scores = {pair: round(score(findings[pair]), 2) for pair in shortlist}
    chosen = sorted((pair for pair in shortlist if scores[pair] >= min_score), key=lambda pair: (-scores[pair], pair))
    del chosen[limit:]
    favours = [finding.favour for pair in chosen for finding in findings[pair]]
    replies = store.batch([("ZRANGE", _key(app, "events", *favour), 0, -1, "REV", "WITHSCORES") for favour in favours])
    events = dict(zip(favours, replies, strict=True))
    return [
        {
            "players": pair,
            "score": scores[pair],
            "games": counts.pairs[pair]["games"],
            "signs": [_sign(finding, events) for finding in findings[pair]],
        }
        for pair in chosen
    ]


def _events_seen(game: Game, chances: Sequence[Chance]) -> dict[str, dict[str, int]]:
    """The time of each, by the key that keeps it."""
    found: dict[str, dict[str, int]] = {}
    for kind, giver, receivers, _, event in chances:
        if event:
            for receiver in receivers:
                key = _key(game.state.app, "events", *Favour(kind, giver, receiver))
                found.setdefault(key, {})[f"{game.id} {event['seq']}"] = read_time(event["at"])
    return found


def _sign(finding: Finding, events: dict[Favour, list[bytes]]) -> Sign:
    return {
        "sign": SIGN_OF[finding.favour.kind],
        "kind": finding.favour.kind,
        "giver": finding.favour.giver,
        "receiver": finding.favour.receiver,
        "chances": finding.chances,
        "seen": finding.seen,
        "expected": round(finding.expected, 1),
        "events": [_event(*each) for each in in_pairs(events[finding.favour])],
    }


def _event(member: bytes, time: bytes) -> EventRef:
    game, seq = member.decode().split()
    return {"game": game, "seq": int(seq), "at": write_time(int(float(time)))}


def _rescore(store: Store, app: str, pairs: Sequence[Pair]) -> None:
    counts = _read_counts(store, app, pairs)
    commands: list[RedisCommand] = []
    for pair in pairs:
        entry = (f"{score(counts.findings(pair)):.2f}", orjson.dumps(pair))
        commands += [("ZADD", _key(app, "ranking", *whose), *entry) for whose in ((), pair[:1], pair[1:])]
    store.batch(commands)


def _read_counts(store: Store, app: str, pairs: Sequence[Pair]) -> SignCounts:
    players = list({id for pair in pairs for id in pair})
    keys = [_key(app, "app"), *(_key(app, "player", id) for id in players), *(_key(app, "pair", *p) for p in pairs)]
    hashes = (
        Counter({name.decode(): int(count) for name, count in in_pairs(stored)})
        for stored in store.batch([("HGETALL", key) for key in keys])
    )
    counts = SignCounts()
    counts.app = next(hashes)
    counts.players = {id: next(hashes) for id in players}
    counts.pairs = {pair: next(hashes) for pair in pairs}
    return counts


def _read_pairs(stored: list[bytes]) -> list[Pair]:
    return [(first, second) for first, second in map(orjson.loads, stored)]


def _key(app: str, name: str, *about: str) -> str:
    suffix = f":{keyspace.digest(orjson.dumps(about).decode())}" if about else ""
    return keyspace.of_app(app, f"leads:{name}{suffix}")
