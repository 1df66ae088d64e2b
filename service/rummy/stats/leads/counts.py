"""Changes and reads the counts of an app, its players and their pairs."""

from collections.abc import Mapping, Sequence
from typing import Literal

from rummy.pacing import paced
from rummy.reports.leads import Favour, Pair, SignCounts, pair_of
from rummy.reports.signs import Chance
from rummy.rules.table.times import read_time
from rummy.stats.leads.carrying_over import carry_over, carry_over_highest
from rummy.stats.leads.keys import counts_in, leads_key, partners_key
from rummy.stats.leads.pairs import CitedEvent, PairRecord, read_packed, record_writes, unpack
from rummy.store.game import Game
from rummy.store.log import only_if
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

# Besides its own, so that those who never play again are carried over too.
_CARRIED_OVER_WITH_A_GAME = 20


def change_writes(store: Store, game: Game, chances: Sequence[Chance], times: Literal[1, -1]) -> list[Write]:
    """Adds a game's chances to its app's counts, or takes them out again. The first writes are conditions."""
    app, added = game.state.app, SignCounts()
    added.add(chances)
    carry_over(store, app, [*added.pairs])
    carry_over_highest(store, app, None, _CARRIED_OVER_WITH_A_GAME)
    stored = read_packed(store, app, [*added.pairs])
    records = {pair: unpack(pair, packed) for pair, packed in stored.items()}
    for pair, counts in added.pairs.items():
        records[pair].counts.update({name: times * count for name, count in counts.items()})
    for kind, giver, receivers, _, event in chances:
        if event:
            cited = CitedEvent(read_time(event["at"]), game.id, event["seq"])
            for receiver in receivers:
                events = records[pair_of(giver, receiver)].events[Favour(kind, giver, receiver)]
                (events.add if times > 0 else events.discard)(cited)

    # A record is replaced whole, and another game of that pair may be counted at the same moment.
    writes = [only_if(packed, "HGET", partners_key(app, first), second) for (first, second), packed in stored.items()]
    writes += [write for pair, record in records.items() for write in record_writes(app, pair, record)]
    hashes = {leads_key(app, "app"): added.app}
    hashes |= {leads_key(app, "player", id): each for id, each in added.players.items()}
    writes += [Write("HINCRBY", [key], [name, times * each[name]]) for key, each in hashes.items() for name in each]
    return writes


def read_records(store: Store, app: str, pairs: Sequence[Pair]) -> dict[Pair, PairRecord]:
    """Of those that have one."""
    return {pair: unpack(pair, packed) for pair, packed in paced(read_packed(store, app, pairs).items()) if packed}


def read_counts(store: Store, app: str, records: Mapping[Pair, PairRecord]) -> SignCounts:
    """All that it takes to score these pairs."""
    players = list({id for pair in records for id in pair})
    keys = [leads_key(app, "app"), *(leads_key(app, "player", id) for id in players)]
    counts = SignCounts()
    counts.app, *by_player = map(counts_in, store.batch([("HGETALL", key) for key in keys]))
    counts.players = dict(zip(players, by_player, strict=True))
    counts.pairs = {pair: record.counts for pair, record in records.items()}
    return counts
