"""Finding games. Each shard has its own indexes, written in the append and merged on read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, cast

import orjson
from redis.exceptions import ResponseError

from rummy.rules.state import STATUSES, State
from rummy.rules.times import read_time
from rummy.rules.views import Summary, summary
from rummy.store import keyspace
from rummy.store.redis.connection import Argument, Store, in_pairs
from rummy.store.redis.scripts import Script, Write

_PAGE = Script("page")
_MAX_BATCHES = 10
_BATCH = 200


class Place(NamedTuple):
    """A game's place in an index."""

    time: int
    game: str


class ListedGame(Summary):
    id: str


@dataclass(frozen=True)
class Search:
    """`since` is included and `until` is not."""

    player: str | None = None
    status: str | None = None
    variant: str | None = None
    reference: str | None = None
    since: int | None = None
    until: int | None = None

    @property
    def narrowest_index(self) -> str:
        if self.reference is not None:
            return f"reference:{keyspace.digest(self.reference)}"
        if self.player is not None:
            return f"player:{keyspace.digest(self.player)}"
        if self.status and not (self.status == "finished" and self.variant):
            return f"status:{self.status}"
        return f"variant:{self.variant}" if self.variant else "all"

    def matches(self, game: Summary) -> bool:
        return (
            self.status in (None, game["status"])
            and self.variant in (None, game["variant"])
            and self.reference in (None, game["reference"])
            and self.player in (None, *(player["id"] for player in game["players"]))
        )


def index_writes(game: str, state: State, is_new: bool) -> list[Write]:
    """Brings the game's summary and indexes up to this state. They can be run any number of times."""
    created, names = read_time(state.created_at), [f"status:{state.status}"]
    if is_new:
        names += ["all", f"variant:{state.variant}"]
        names += [f"player:{keyspace.digest(player.id)}" for player in state.players]
        names += [f"reference:{keyspace.digest(state.reference)}"] if state.reference is not None else []
    writes = [Write("ZADD", [_key(game[0], state.app, name)], [created, game]) for name in names]
    for status in STATUSES:
        if status != state.status:
            writes.append(Write("ZREM", [_key(game[0], state.app, f"status:{status}")], [game]))
    if state.ended_at:
        writes.append(Write("ZADD", [_key(game[0], state.app, "ended")], [read_time(state.ended_at), game]))
    stored = orjson.dumps({"app": state.app, **summary(state)})
    return [*writes, Write("SET", [summary_key(game)], [stored])]


def summary_key(game: str) -> str:
    return keyspace.of_game(game, "summary")


def app_of(store: Store, game: str) -> str | None:
    """Asked about damaged games, whose summary may be damaged too."""
    try:
        return str(orjson.loads(store.call("GET", summary_key(game)))["app"])
    except (ResponseError, ValueError, TypeError, KeyError):
        return None


def find_games(
    store: Store, app: str, search: Search, after: Place | None, limit: int
) -> tuple[list[ListedGame], Place | None]:
    """A page, newest first, and where the next one starts. A rare mix of filters may give a short page."""
    found: list[tuple[Place, ListedGame]] = []
    for attempt in range(_MAX_BATCHES):
        count = max(limit + 1, _BATCH if attempt else 0)
        places = _page(store, app, search.narrowest_index, search, after, count, newest_first=True)
        summaries = store.batch([("GET", summary_key(place.game)) for place in places])
        for place, stored in zip(places, summaries, strict=True):
            if stored and (game := orjson.loads(stored)).pop("app") == app and search.matches(game):
                found.append((place, cast(ListedGame, {"id": place.game, **game})))
        if len(found) > limit:
            return [game for _, game in found[:limit]], found[limit - 1][0]
        if len(places) < count:
            return [game for _, game in found], None
        after = places[-1]
    return [game for _, game in found], after


def ended_games(store: Store, app: str, since: int | None, until: int | None) -> Iterator[str]:
    """The games that ended in the period, oldest first and by id among equals, in constant memory."""
    after = None
    while places := _page(store, app, "ended", Search(since=since, until=until), after, _BATCH, newest_first=False):
        yield from (place.game for place in places)
        after = places[-1]


def _page(
    store: Store, app: str, index: str, period: Search, after: Place | None, count: int, *, newest_first: bool
) -> list[Place]:
    earliest = period.since if period.since is not None else 0
    latest = period.until - 1 if period.until is not None else 2**53
    if after:
        earliest, latest = (earliest, min(latest, after.time)) if newest_first else (max(earliest, after.time), latest)

    def read(shards: Sequence[str], each: int) -> dict[str, list[Place]]:
        args: list[Argument] = [earliest, latest, int(newest_first), each, *(after or Place(-1, ""))]
        replies = store.batch([_PAGE([_key(shard, app, index)], args) for shard in shards])
        return dict(zip(shards, map(_places, replies), strict=True))

    # Games spread evenly, so each shard is asked for little more than its share, and for more only if all of that fits.
    share = 2 * count // len(keyspace.SHARDS) + 4
    found = read(keyspace.SHARDS, share)
    page = sorted(chain(*found.values()), reverse=newest_first)[:count]
    found |= read([shard for shard, places in found.items() if len(places) == share and places[-1] in page], count)
    return sorted(chain(*found.values()), reverse=newest_first)[:count]


def _places(reply: list[bytes]) -> list[Place]:
    return [Place(int(float(time)), game.decode(errors="replace")) for game, time in in_pairs(reply)]


def _key(shard: str, app: str, name: str) -> str:
    return keyspace.in_shard(shard, f"index:{app}:{name}")
