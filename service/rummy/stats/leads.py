"""Signs of collusion, added up across an app's finished games, and the pairs of players that they point to.

An app has about as many pairs as games, so a pair has no key of its own. Each player has one hash, with a field for
each partner. The first of a pair holds its record, and the second's field is empty. Redis stores such a hash with next
to no overhead, for as long as its values are short.

A pair's score moves with its players' other games too, so the stored scores only choose a shortlist, which is scored
afresh. Most pairs score 0, and the ranking keeps only enough of those to fill a shortlist.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple, TypedDict

import msgpack
import orjson

from rummy.pacing import give_way, paced
from rummy.reports.leads import Favour, Finding, Pair, SignCounts, favours_of, pair_of, score
from rummy.reports.signs import GAVE_UP, ODDS, PASSED_UP_AGAIN, PASSED_UP_WIN, SIGN_OF, USEFUL_DISCARD, Chance
from rummy.rules.games import CLASSIC
from rummy.rules.table.times import read_time, write_time
from rummy.stats.generations import Generation, read_current
from rummy.store import keyspace
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write

EVENTS_KEPT = 20
SHORTLIST = 300
ZEROS_KEPT = 2 * SHORTLIST  # more than a shortlist, since void games can take pairs away

# A count is stored under its name's position in `COUNT_NAMES`, so new names must come last.
_SETTINGS = [f"{USEFUL_DISCARD}:{odds}" for odds in ODDS]
_SETTINGS += [f"{kind}:{variant}" for variant in CLASSIC for kind in (PASSED_UP_WIN, PASSED_UP_AGAIN, GAVE_UP)]
_ROLES = ("0", "0-all", "1", "1-all")
COUNT_NAMES = ["games"]
COUNT_NAMES += [f"{role}:{each}:{what}" for each in _SETTINGS for role in _ROLES for what in ("chances", "seen")]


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


class Change(NamedTuple):
    game: str
    chances: Sequence[Chance]
    times: int  # 1 to add the game, and -1 to take it out


class CitedEvent(NamedTuple):
    at: int
    game: str
    seq: int


class PairRecord(NamedTuple):
    counts: Counter[str]
    events: dict[Favour, set[CitedEvent]]  # for each of the pair's favours


def find_leads(store: Store, app: str, player: str | None, min_score: float, limit: int) -> list[Lead]:
    """Returns the app's or the player's pairs, with the highest score first."""

    def read(generation: Generation) -> tuple[dict[Pair, PairRecord], SignCounts]:
        records = _read_records(store, generation, shortlist(store, generation, player))
        return records, _read_counts(store, generation, records)

    records, counts = read_current(store, app, read)
    findings = {pair: counts.findings(pair) for pair in paced(records)}
    scores = {pair: round(score(findings[pair]), 2) for pair in records}
    chosen = sorted((pair for pair in records if scores[pair] >= min_score), key=lambda pair: (-scores[pair], pair))
    return [
        {
            "players": pair,
            "score": scores[pair],
            "games": counts.pairs[pair]["games"],
            "signs": [_sign(finding, records[pair]) for finding in findings[pair]],
        }
        for pair in chosen[:limit]
    ]


def shortlist(store: Store, generation: Generation, player: str | None) -> list[Pair]:
    """Returns the app's or the player's pairs with the highest stored scores."""
    if player is None:
        return pairs_in(store.call("ZRANGE", leads_key(generation, "scores"), 0, SHORTLIST - 1, "REV"))
    return pairs_in([member for _, member in nlargest(SHORTLIST, set(_scores_of(store, generation, player)))])


def change_writes(store: Store, generation: Generation, changes: Sequence[Change], leaving: set[str]) -> list[Write]:
    """Returns the writes that add the games' chances, or take them out. They replace each pair's record whole.

    They also rank those pairs and a few others, and drop each player in `leaving` who then has no partner.
    """
    if not changes:
        return []
    pairs = _pairs_of(changes)
    to_rank = pairs | {*_drawn_at_random(store, generation, len(changes))}
    records = {pair: unpack(pair, b"") for pair in to_rank} | _read_records(store, generation, [*to_rank])
    totals = _read_counts(store, generation, records)  # brought up to what the writes will leave
    amounts: Counter[tuple[str, str]] = Counter()  # by key and field
    for game, chances, times in changes:
        added = SignCounts()
        added.add(chances)
        hashes = [(leads_key(generation, "player", id), totals.players[id], each) for id, each in added.players.items()]
        for key, total, counts in [(leads_key(generation, "app"), totals.app, added.app), *hashes]:
            amounts.update({(key, name): times * count for name, count in counts.items()})
            total.update({name: times * count for name, count in counts.items()})
        for pair, counts in added.pairs.items():
            records[pair].counts.update({name: times * count for name, count in counts.items()})
        for favour, cited in cited_in(game, chances):
            events = records[pair_of(favour.giver, favour.receiver)].events[favour]
            (events.add if times > 0 else events.discard)(cited)
    writes = [write for pair in pairs for write in record_writes(generation, pair, records[pair])]
    writes += [Write("HINCRBY", [key], [name, amount]) for (key, name), amount in amounts.items()]
    reduced = _pairs_of([change for change in changes if change.times < 0])
    short = (pair for pair in reduced if short_of_events(pair, records[pair]))
    writes += [Write("SADD", [to_refill_key(generation)], [orjson.dumps(pair)]) for pair in short]
    return writes + _ranking_writes(store, generation, totals) + _dropping_writes(store, generation, records, leaving)


def _dropping_writes(
    store: Store, generation: Generation, records: Mapping[Pair, PairRecord], players: set[str]
) -> list[Write]:
    """Returns the writes that drop those of the players who have no partner left once the records are written."""
    pairs, ids = list(records), list(players)
    if not ids:
        return []
    sizes = store.batch([("HLEN", leads_key(generation, "partners", id)) for id in ids])
    partners = Counter(dict(zip(ids, sizes, strict=True)))
    were_stored = store.batch([("HEXISTS", leads_key(generation, "partners", first), other) for first, other in pairs])
    for pair, was_stored in zip(pairs, were_stored, strict=True):
        partners.update(dict.fromkeys(pair, bool(records[pair].counts["games"]) - was_stored))
    alone = [id for id in ids if not partners[id]]
    return [
        *(Write("DEL", [leads_key(generation, "player", id)]) for id in alone),
        *(Write("SREM", [leads_key(generation, "players")], [id]) for id in alone),
    ]


def cited_in(game: str, chances: Sequence[Chance]) -> Iterator[tuple[Favour, CitedEvent]]:
    for kind, giver, receivers, _, event in chances:
        if event:
            cited = CitedEvent(read_time(event["at"]), game, event["seq"])
            yield from ((Favour(kind, giver, receiver), cited) for receiver in receivers)


def short_of_events(pair: Pair, record: PairRecord) -> dict[Favour, int]:
    """Returns each favour that cites fewer events than it should, with the number that it should."""
    short = {}
    for favour, events in record.events.items():
        start = f"{pair.index(favour.giver)}:{favour.kind}:"
        seen = sum(n for name, n in record.counts.items() if name.startswith(start) and name.endswith(":seen"))
        if len(events) < min(seen, EVENTS_KEPT):
            short[favour] = min(seen, EVENTS_KEPT)
    return short


def to_refill_key(generation: Generation) -> str:
    """Names the pairs that are short of cited events, because a game was taken out."""
    return leads_key(generation, "to-refill")


def refilled_write(generation: Generation, pair: Pair) -> Write:
    return Write("SREM", [to_refill_key(generation)], [orjson.dumps(pair)])


def read_record(store: Store, generation: Generation, pair: Pair) -> PairRecord:
    return _read_records(store, generation, [pair]).get(pair) or unpack(pair, b"")


def record_writes(generation: Generation, pair: Pair, record: PairRecord) -> list[Write]:
    (first, second), keys = pair, [leads_key(generation, "partners", player) for player in pair]
    if not record.counts["games"]:
        return [
            Write("HDEL", keys[:1], [second]),
            Write("HDEL", keys[1:], [first]),
            refilled_write(generation, pair),
        ]
    return [
        Write("HSET", keys[:1], [second, pack(pair, record)]),
        Write("HSET", keys[1:], [first, b""]),
        Write("SADD", [leads_key(generation, "players")], pair),
    ]


def _ranking_writes(store: Store, generation: Generation, counts: SignCounts) -> list[Write]:
    """Returns the writes that rank these pairs afresh, and then drop the lowest of the pairs that score 0."""
    ranking = leads_key(generation, "scores")
    members = {orjson.dumps(pair): pair for pair in counts.pairs}
    if not members:
        return []
    zeros, old_scores = store.batch([("ZCOUNT", ranking, 0, 0), ("ZMSCORE", ranking, *members)])
    zeros -= old_scores.count(b"0")
    writes = []
    for member, pair in members.items():
        if counts.pairs[pair]["games"]:
            new_score = round(score(counts.findings(pair)), 2)
            writes.append(Write("ZADD", [ranking], [str(new_score), member]))
            zeros += not new_score
        else:
            writes.append(Write("ZREM", [ranking], [member]))
    if zeros > ZEROS_KEPT:
        writes.append(Write("ZREMRANGEBYRANK", [ranking], [0, zeros - ZEROS_KEPT - 1]))
    return writes


def pack(pair: Pair, record: PairRecord) -> bytes:
    """Returns the record as it is stored: the counts, and then each favour's latest events."""
    counts = {number: count for number, name in enumerate(COUNT_NAMES) if (count := record.counts.get(name))}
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
    record = PairRecord(Counter({COUNT_NAMES[n]: counts[n] for n in counts}), {favour: set() for favour in favours})
    for number, at, game, seq in events:
        record.events[favours[number]].add(CitedEvent(at, game.hex(), seq))
    return record


def leads_key(generation: Generation, name: str, *about: str) -> str:
    suffix = f":{keyspace.digest(orjson.dumps(about).decode())}" if about else ""
    return generation.key(f"leads:{name}{suffix}")


def counts_in(hash: list[bytes]) -> Counter[str]:
    return Counter({name.decode(): int(count) for name, count in in_pairs(hash)})


def pairs_in(members: list[bytes]) -> list[Pair]:
    return [(first, second) for first, second in map(orjson.loads, members)]


def _pairs_of(changes: Sequence[Change]) -> set[Pair]:
    chances = (chance for change in changes for chance in change.chances)
    return {pair_of(chance.giver, receiver) for chance in chances for receiver in chance.receivers}


def _read_records(store: Store, generation: Generation, pairs: Sequence[Pair]) -> dict[Pair, PairRecord]:
    """Returns each pair's record, and leaves out a pair that has none."""
    replies = store.batch([("HGET", leads_key(generation, "partners", first), second) for first, second in pairs])
    return {pair: unpack(pair, packed) for pair, packed in paced(zip(pairs, replies, strict=True)) if packed}


def _read_counts(store: Store, generation: Generation, records: Mapping[Pair, PairRecord]) -> SignCounts:
    """Returns all the counts that it takes to score these pairs."""
    players = list({id for pair in records for id in pair})
    keys = [leads_key(generation, "app"), *(leads_key(generation, "player", id) for id in players)]
    counts = SignCounts()
    counts.app, *by_player = map(counts_in, store.batch([("HGETALL", key) for key in keys]))
    counts.players = dict(zip(players, by_player, strict=True))
    counts.pairs = {pair: record.counts for pair, record in records.items()}
    return counts


def _scores_of(store: Store, generation: Generation, player: str) -> Iterator[tuple[float, bytes]]:
    """Yields the stored score of each of the player's pairs. One may come twice."""
    for page in store.pages("HSCAN", leads_key(generation, "partners", player)):
        members = [orjson.dumps(pair_of(player, partner.decode())) for partner in page]
        scores = store.call("ZMSCORE", leads_key(generation, "scores"), *members)
        yield from zip((float(each or 0) for each in scores), members, strict=True)
        give_way()


def _drawn_at_random(store: Store, generation: Generation, count: int) -> list[Pair]:
    """Returns some pairs from the ranking and some from all, so that those who stop playing are rescored too."""
    ranked = store.call("ZRANDMEMBER", leads_key(generation, "scores"), count)
    players = [id.decode() for id in store.call("SRANDMEMBER", leads_key(generation, "players"), count)]
    partners = store.batch([("HRANDFIELD", leads_key(generation, "partners", id)) for id in players])
    return pairs_in(ranked) + [
        pair_of(id, other.decode()) for id, other in zip(players, partners, strict=True) if other
    ]


def _sign(finding: Finding, record: PairRecord) -> Sign:
    events = sorted(record.events[finding.favour], reverse=True)
    return {
        "sign": SIGN_OF[finding.favour.kind],
        "kind": finding.favour.kind,
        "giver": finding.favour.giver,
        "receiver": finding.favour.receiver,
        "chances": finding.chances,
        "seen": finding.seen,
        "expected": round(finding.expected, 1),
        "events": [{"game": game, "seq": seq, "at": write_time(at)} for at, game, seq in events],
    }
