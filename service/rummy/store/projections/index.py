"""What Redis keeps so that games can be found: each game's summary, and each shard's indexes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import orjson
from redis.exceptions import ResponseError

from rummy.rules.state import STATUSES, State
from rummy.rules.times import read_time
from rummy.rules.views import turn_view
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.projections.rows import Row, filled_in, player_ids_in, row_of, waiting_ids_in
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write

# The one index that is sorted by text. Its members are a reference, a NUL, the time in 15 digits, and the game.
REFERENCES = "references"


class Summary(NamedTuple):
    app: str
    row: Row
    is_whole: bool = True  # False if release 1.0 wrote it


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
    stored = Write("SET", [summary_key(id)], [orjson.dumps({"app": app, **row})])
    return [*_removing(old - new), *adding(new - old), stored, Write("DEL", [_turn_key(id)])]


def turn_writes(game: Game, before: State) -> list[Write]:
    """All that a plain draw or discard changes. Most moves are such, so the turn is kept apart from the summary."""
    id, state = game.id, game.state
    writes = [Write("SET", [_turn_key(id)], [orjson.dumps(turn_view(state))])]
    if state.turn.seat != before.turn.seat:
        writes.append(Write("ZREM", [_waiting_key(id, before)], [id]))
        writes.append(Write("ZADD", [_waiting_key(id, state)], [read_time(state.created_at), id]))
    return writes


def removal_writes(game: Game) -> list[Write]:
    return [*_removing(entries(game.id, game.state.app, row_of(game.state))), summary_removal(game.id)]


def summary_removal(game: str) -> Write:
    return Write("DEL", [summary_key(game), _turn_key(game)])


def entries(game: str, app: str, row: Row) -> set[Entry]:
    """Every entry that the indexes should have for the game."""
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


def read_summaries(store: Store, games: Sequence[str]) -> list[Summary | None]:
    """None for a game whose summary is missing or cannot be read."""
    replies = store.batch([("MGET", summary_key(game), _turn_key(game)) for game in games])
    return [_summary(*reply) for reply in replies]


def app_of(store: Store, game: str) -> str | None:
    """Asked about damaged games, whose summary may be damaged too."""
    try:
        return str(orjson.loads(store.call("GET", summary_key(game)))["app"])
    except (ResponseError, ValueError, TypeError, KeyError):
        return None


def named(index: str, text: str) -> str:
    """The name of the index for one player or reference."""
    return f"{index}:{keyspace.digest(text)}"


def index_key(shard: str, app: str, name: str) -> str:
    return keyspace.in_shard(shard, f"index:{app}:{name}")


def summary_key(game: str) -> str:
    return keyspace.of_game(game, "summary")


def _turn_key(game: str) -> str:
    return keyspace.of_game(game, "turn")


def _waiting_key(game: str, state: State) -> str:
    return index_key(game[0], state.app, named("waiting_on", state.players[state.turn.seat].id))


def _removing(entries: Iterable[Entry]) -> list[Write]:
    return [Write("ZREM", [key], [member]) for key, _, member in entries]


def _summary(stored: bytes | None, turn: bytes | None) -> Summary | None:
    try:
        row = orjson.loads(stored or b"")
        app, is_whole = row.pop("app"), "result" in row
        if not is_whole:
            row = filled_in(row)
        if turn:
            row["turn"] = orjson.loads(turn)
            row["waiting_on"] = [row["turn"]["seat"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return Summary(app, cast(Row, row), is_whole)
