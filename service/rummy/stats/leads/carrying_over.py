"""Moves the pairs that release 1.0 stored into today's layout, each one before it is first used.

That release gave each pair a hash, a sorted set for each favour's events, and a place in three rankings: the app's and
its two players'. Nothing adds to those keys now, and a pair leaves them all in one step.
"""

from collections.abc import Sequence

import orjson

from rummy.pacing import paced
from rummy.reports.leads import Pair, favours_of
from rummy.stats.leads.keys import counts_in, leads_key, pairs_in, partners_key, players_key, scores_key
from rummy.stats.leads.pairs import CitedEvent, PairRecord, pack
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Script

_CARRY_OVER = Script("carry_over")


def carry_over_highest(store: Store, app: str, player: str | None, count: int) -> None:
    """Of the app's or the player's pairs that are left."""
    ranking = leads_key(app, "ranking") if player is None else leads_key(app, "ranking", player)
    carry_over(store, app, pairs_in(store.call("ZRANGE", ranking, 0, count - 1, "REV")))


def carry_over(store: Store, app: str, pairs: Sequence[Pair]) -> None:
    """Safe to repeat, and to run twice at once."""
    hashes = store.batch([("HGETALL", leads_key(app, "pair", *pair)) for pair in pairs])
    for pair, hash in paced(zip(pairs, hashes, strict=True)):
        if hash:
            _move(store, app, pair, hash)


def _move(store: Store, app: str, pair: Pair, hash: list[bytes]) -> None:
    cited = {favour: leads_key(app, "events", *favour) for favour in favours_of(pair)}
    replies = store.batch([("ZRANGE", key, 0, -1, "WITHSCORES") for key in cited.values()])
    events = {
        favour: {_cited_event(*each) for each in in_pairs(reply)} for favour, reply in zip(cited, replies, strict=True)
    }
    new = [*(partners_key(app, player) for player in pair), players_key(app), scores_key(app)]
    rankings = [leads_key(app, "ranking", *whose) for whose in ((), pair[:1], pair[1:])]
    old = [*rankings, leads_key(app, "pair", *pair), *cited.values()]
    store.call(*_CARRY_OVER(new + old, [*pair, orjson.dumps(pair), pack(pair, PairRecord(counts_in(hash), events))]))


def _cited_event(member: bytes, time: bytes) -> CitedEvent:
    game, seq = member.decode().split()
    return CitedEvent(int(float(time)), game, int(seq))
