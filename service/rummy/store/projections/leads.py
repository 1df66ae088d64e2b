"""Signs of collusion, added up across an app's finished games, and the pairs that they point to.

A pair's score moves with its players' other games too. So the stored scores only choose a shortlist, which each read
scores afresh.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypedDict

import orjson

from rummy.pacing import paced
from rummy.reports.leads.scoring import Favour, Finding, Pair, SignCounts, pair_of, score
from rummy.reports.leads.signs import SIGN_OF, Chance
from rummy.rules.times import read_time, write_time
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import RedisCommand, Store, in_pairs
from rummy.store.redis.scripts import Write

EVENTS_KEPT = 20
SHORTLIST = 300
# With each game, so that pairs who have stopped playing are rescored too.
_RESCORED_AT_RANDOM = 2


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


def change_writes(game: Game, chances: Sequence[Chance], times: Literal[1, -1]) -> list[Write]:
    """Adds a game's chances to its app's counts, or takes them out again."""
    app, added = game.state.app, SignCounts()
    added.add(chances)
    hashes = {_key(app, "app"): added.app}
    hashes |= {_key(app, "player", id): each for id, each in added.players.items()}
    hashes |= {_key(app, "pair", *pair): each for pair, each in added.pairs.items()}
    writes = [Write("HINCRBY", [key], [name, times * each[name]]) for key, each in hashes.items() for name in each]
    for key, events in _events_seen(game, chances).items():
        latest = sorted(events, key=lambda event: (events[event], event))[-EVENTS_KEPT:]
        if times > 0:
            writes += [Write("ZADD", [key], [events[event], event]) for event in latest]
            writes.append(Write("ZREMRANGEBYRANK", [key], [0, -1 - EVENTS_KEPT]))
        else:
            writes.append(Write("ZREM", [key], latest))
    return writes


def rescore(store: Store, app: str, chances: Sequence[Chance]) -> None:
    """Ranks afresh the pairs of a game whose chances were just added or taken out."""
    drawn = _read_pairs(store.call("ZRANDMEMBER", _key(app, "ranking"), _RESCORED_AT_RANDOM))
    pairs = [*{pair_of(chance.giver, receiver) for chance in chances for receiver in chance.receivers}, *drawn]
    counts = _read_counts(store, app, pairs)
    commands: list[RedisCommand] = []
    for pair in pairs:
        rankings, member = [_key(app, "ranking", *whose) for whose in ((), pair[:1], pair[1:])], orjson.dumps(pair)
        if counts.pairs[pair]["games"]:
            points = f"{score(counts.findings(pair)):.2f}"
            commands += [("ZADD", ranking, points, member) for ranking in rankings]
        else:
            commands += [("ZREM", ranking, member) for ranking in rankings]
    store.batch(commands)


def find_leads(store: Store, app: str, player: str | None, min_score: float, limit: int) -> list[Lead]:
    """The highest score first."""
    ranking = _key(app, "ranking") if player is None else _key(app, "ranking", player)
    shortlist = _read_pairs(store.call("ZRANGE", ranking, 0, SHORTLIST - 1, "REV"))
    counts = _read_counts(store, app, shortlist)
    shortlist = [pair for pair in shortlist if counts.pairs[pair]["games"]]
    findings = {pair: counts.findings(pair) for pair in paced(shortlist)}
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
