"""What Redis keeps so that games can be found: each game's summary, and each shard's indexes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from rummy.listing.rows import Row, player_ids_in, row_of, waiting_ids_in
from rummy.rules.table.events import Event
from rummy.rules.table.state import STATUSES, State
from rummy.rules.table.times import read_time
from rummy.store import keyspace
from rummy.store.entries import seq_of_head, unpack_events
from rummy.store.game import Game
from rummy.store.log import EventLog, head_key
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write

# The one index that is sorted by text. Its members are a reference, a NUL, the time in 15 digits, and the game.
REFERENCES = "references"


class Entry(NamedTuple):
    key: str
    score: int
    member: str


def index_writes(game: Game, before: State | None = None) -> list[Write]:
    """Brings the game's summary and indexes up to date. With no `before`, it assumes nothing of what they hold."""
    id, app, row = game.id, game.state.app, row_of(game.state)
    new = entries(id, app, row)
    if before is None:
        old = {Entry(index_key(id[0], app, f"status:{status}"), 0, id) for status in STATUSES}
    else:
        old = entries(id, app, row_of(before)) if before.version else set()
    stored = Write("SET", [summary_key(id)], [orjson.dumps({"app": app, "version": game.state.version, **row})])
    return [*removing(old - new), *adding(new - old), stored]


def turn_writes(game: Game, before: State) -> list[Write]:
    """Returns all that a plain draw or discard changes in the indexes."""
    id, state = game.id, game.state
    if state.turn.seat == before.turn.seat:
        return []
    done, next_up = (_waiting_key(id[0], state.app, each.players[each.turn.seat].id) for each in (before, state))
    return [Write("ZREM", [done], [id]), Write("ZADD", [next_up], [read_time(state.created_at), id])]


def removal_writes(game: Game) -> list[Write]:
    return [*removing(entries(game.id, game.state.app, row_of(game.state))), summary_removal(game.id)]


def summary_removal(game: str) -> Write:
    return Write("DEL", [summary_key(game)])


def entries(game: str, app: str, row: Row) -> set[Entry]:
    """Returns every entry that the indexes should have for the game."""
    created, players, reference = read_time(row["created_at"]), player_ids_in(row), row["reference"]
    names = ["all", f"status:{row['status']}", f"variant:{row['variant']}", *(named("player", id) for id in players)]
    names += [named("waiting_on", id) for id in waiting_ids_in(row)]
    found = set()
    if row["ended_at"]:
        found.add(Entry(index_key(game[0], app, "ended"), read_time(row["ended_at"]), game))
    else:
        names += [named("live", id) for id in players]
    if reference is not None:
        names.append(named("reference", reference))
        found.add(Entry(index_key(game[0], app, REFERENCES), 0, f"{reference}\0{created:015}{game}"))
    return found | {Entry(index_key(game[0], app, name), created, game) for name in names}


def adding(entries: Iterable[Entry]) -> list[Write]:
    return [Write("ZADD", [key], [score, member]) for key, score, member in entries]


def named(index: str, text: str) -> str:
    """Returns the name of the index for one player or reference."""
    return f"{index}:{keyspace.digest(text)}"


def index_key(shard: str, app: str, name: str) -> str:
    return keyspace.in_shard(shard, f"index:{app}:{name}")


def summary_key(game: str) -> str:
    return keyspace.of_game(game, "summary")


def _waiting_key(shard: str, app: str, player: str) -> str:
    return index_key(shard, app, named("waiting_on", player))


def removing(entries: Iterable[Entry]) -> list[Write]:
    return [Write("ZREM", [key], [member]) for key, _, member in entries]


# The event that began the turn is never further back: after it come at most a reshuffle and a draw.
_LATEST_EVENTS = 3


class Summary(NamedTuple):
    app: str
    row: Row
    version: int  # of the game when the summary was written
    stored_head: bytes = b""  # of the log when it was read


def read_summaries(log: EventLog, games: Sequence[str]) -> list[Summary | None]:
    """Returns each game's summary, or None if it is missing or cannot be read.

    Most moves change only the turn, and so write no summary. The turn is read from the log's last events.
    """
    summaries = _stored_summaries(log.store, games)
    behind = []
    for game, summary in zip(games, summaries, strict=True):
        seq = seq_of_head(summary.stored_head) if summary else 0
        if summary and summary.version < seq and summary.row.get("turn"):
            behind.append((summary.row, (game, max(summary.version, seq - _LATEST_EVENTS) + 1, seq)))
    for (row, (_, first, _)), entries in zip(behind, log.entries_between([span for _, span in behind]), strict=True):
        with suppress(LookupError, TypeError):  # a damaged log
            _follow_turn(row, unpack_events(entries, first))
    return summaries


def _stored_summaries(store: Store, games: Sequence[str]) -> list[Summary | None]:
    keys: dict[str, list[str]] = {}  # by shard, since one command cannot span them
    for game in games:
        keys.setdefault(game[0], []).extend((summary_key(game), head_key(game)))
    replies = dict(zip(keys, map(in_pairs, store.batch([("MGET", *each) for each in keys.values()])), strict=True))
    return [_summary(*next(replies[game[0]])) for game in games]


def _follow_turn(row: Row, events: Sequence[Event]) -> None:
    for event in events:
        if "turn" in event["data"]:
            turn = event["data"]["turn"]
            row["waiting_on"], row["turn"] = [row["players"][turn["seat"]]["seat"]], turn
        elif event["type"] == "card_drawn" and row["turn"]:
            row["turn"]["phase"] = "discard"


def _summary(stored: bytes | None, stored_head: bytes | None) -> Summary | None:
    try:
        row = orjson.loads(stored or b"")
        app, version = row.pop("app"), int(row.pop("version"))
        return Summary(app, row, version, stored_head or b"")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
