"""The stored scores. A pair's score moves with its players' other games too, so they only choose a shortlist.

Most pairs score 0. The ranking keeps only those of them that could make a shortlist, and a pair that it lacks scores 0.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest

import orjson

from rummy.pacing import give_way
from rummy.reports.leads import Pair, pair_of, score
from rummy.reports.signs import Chance
from rummy.stats.leads.carrying_over import carry_over_highest
from rummy.stats.leads.counts import read_counts, read_records
from rummy.stats.leads.keys import pairs_in, partners_key, players_key, scores_key
from rummy.store.redis.connection import RedisCommand, Store
from rummy.store.redis.scripts import Script

SHORTLIST = 300
# More than a shortlist, since void games can take pairs away.
ZEROS_KEPT = 2 * SHORTLIST

_RANK = Script("rank")


def rescore(store: Store, app: str, chances: Sequence[Chance]) -> None:
    """Ranks afresh the pairs of a game whose chances were just added or taken out."""
    pairs = {pair_of(chance.giver, receiver) for chance in chances for receiver in chance.receivers}
    pairs |= {*_drawn_at_random(store, app)}
    counts, ranking = read_counts(store, app, read_records(store, app, [*pairs])), scores_key(app)
    commands: list[RedisCommand] = [("ZREM", ranking, orjson.dumps(pair)) for pair in pairs - counts.pairs.keys()]
    for pair in counts.pairs:
        commands.append(_RANK([ranking], [f"{score(counts.findings(pair)):.2f}", orjson.dumps(pair), ZEROS_KEPT]))
    store.batch(commands)


def shortlist(store: Store, app: str, player: str | None) -> list[Pair]:
    """The app's or the player's pairs with the highest stored scores."""
    carry_over_highest(store, app, player, SHORTLIST)
    if player is None:
        return pairs_in(store.call("ZRANGE", scores_key(app), 0, SHORTLIST - 1, "REV"))
    return pairs_in([member for _, member in nlargest(SHORTLIST, set(_scores_of(store, app, player)))])


def _scores_of(store: Store, app: str, player: str) -> Iterator[tuple[float, bytes]]:
    """For each of the player's pairs. One may come twice."""
    cursor = None
    while cursor != b"0":
        cursor, page = store.call("HSCAN", partners_key(app, player), cursor or 0, "COUNT", 500)
        if members := [orjson.dumps(pair_of(player, partner.decode())) for partner in page[::2]]:
            scores = store.call("ZMSCORE", scores_key(app), *members)
            yield from zip((float(each or 0) for each in scores), members, strict=True)
        give_way()


def _drawn_at_random(store: Store, app: str) -> list[Pair]:
    """One pair from the ranking and one from all, so that pairs who have stopped playing are rescored too."""
    ranked, player = store.batch([("ZRANDMEMBER", scores_key(app), 1), ("SRANDMEMBER", players_key(app))])
    partner = player and store.call("HRANDFIELD", partners_key(app, player.decode()))
    return pairs_in(ranked) + ([pair_of(player.decode(), partner.decode())] if partner else [])
