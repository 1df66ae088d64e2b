"""Turns a game's events into messages, each made from public data alone, as it stood at its event."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import orjson

from rummy.rules.decider import evolve
from rummy.rules.table.events import Event
from rummy.rules.table.payloads import RulingMade
from rummy.rules.table.result import result_of
from rummy.rules.table.state import State
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Write
from rummy.webhooks.endpoints import Endpoint

# A webhook that names no types gets these and no others, so that a receiver never meets one that it does not know.
DEFAULT_TYPES = ("turn_started", "round_scored", "game_finished", "game_aborted", "ruling_made")
MESSAGE_TYPES = (
    *DEFAULT_TYPES,
    "game_created",
    "turn_missed",
    "player_removed",
    "game_paused",
    "game_resumed",
    "player_sat_out",
    "rejoin_offered",
    "player_rejoined",
    "rejoin_passed",
    "split_offered",
)

_Fields = dict[str, object]


class Payload(NamedTuple):
    type: str
    event: Event
    body: bytes


def has_payload(event: Event) -> bool:
    return event["type"] in MESSAGE_TYPES or "turn" in event["data"]


def needs_whole_log(events: Sequence[Event]) -> bool:
    """Says whether the events need a replay. They do if one is a ruling, which can change a seat or a result."""
    return any(event["type"] == "ruling_made" for event in events)


def payloads_of(game: Game, events: Sequence[Event]) -> Iterator[Payload]:
    """Yields the payloads of the game's last events. If they need the whole log, `game` must hold it."""
    states = _replayed(game, events[0]["seq"]) if needs_whole_log(events) else ((each, game.state) for each in events)
    for event, state in states:
        for type, fields in _fields_by_type(event, state):
            data = {"game": game.id, "reference": state.reference, "seq": event["seq"], "stacked": state.stacked}
            yield Payload(type, event, orjson.dumps({"type": type, "timestamp": event["at"], "data": data | fields}))


def _replayed(game: Game, first_seq: int) -> Iterator[tuple[Event, State]]:
    state = State()
    for event in game.events:
        evolve(state, event)
        if event["seq"] >= first_seq:
            yield event, state


def _fields_by_type(event: Event, state: State) -> Iterator[tuple[str, _Fields]]:
    match event["type"]:
        case "game_created":
            yield event["type"], {"variant": event["data"]["variant"], "players": event["data"]["players"]}
        case "turn_missed":
            miss = {"misses": event["data"]["misses"], "deadline": event["data"]["deadline"]}
            yield event["type"], {**_holder(state, event["data"]["seat"]), **miss}
        case "player_removed":
            yield event["type"], {**_holder(state, event["data"]["seat"]), "reason": event["data"]["reason"]}
        case "player_sat_out" | "rejoin_passed" | "split_offered":
            yield event["type"], _holder(state, event["data"]["seat"])
        case "rejoin_offered":
            players = [_holder(state, seat) for seat in event["data"]["seats"]]
            offer = {"total": event["data"]["total"], "deadline": event["data"]["ready_by"]}
            yield event["type"], {"players": players, **offer}
        case "player_rejoined":
            yield event["type"], {**_holder(state, event["data"]["seat"]), "total": event["data"]["total"]}
        case "round_scored":
            yield event["type"], {"round": event["data"]["round"], "winner": event["data"]["winner"]}
        case "game_finished":
            ending = {"winners": event["data"]["winners"], "totals": event["data"]["totals"]}
            yield event["type"], {**ending, "result": result_of(state)}
        case "game_aborted":
            yield event["type"], {"reason": event["data"]["reason"], "result": result_of(state)}
        case "ruling_made":
            yield event["type"], _ruling(event["data"], state)
            if event["data"]["kind"] == "pause":
                yield "game_paused", {"reason": state.paused}
            elif event["data"]["kind"] == "resume":
                yield "game_resumed", {"reason": "ready" if event["actor"] == "player" else "ruling"}
    if turn := event["data"].get("turn"):
        yield "turn_started", {"turn": turn["number"], **_holder(state, turn["seat"]), "deadline": turn["deadline"]}


def _holder(state: State, seat: int) -> _Fields:
    return {"seat": seat, "player": state.players[seat].id, "bot": state.players[seat].bot}


def _ruling(ruling: RulingMade, state: State) -> _Fields:
    seat, previous = ruling["seat"], ruling.get("previous")
    return {
        "kind": ruling["kind"],
        **({"seat": None, "player": None, "bot": None} if seat is None else _holder(state, seat)),
        "previous_player": previous["id"] if previous else None,
        "result": result_of(state),
    }


class Message(NamedTuple):
    id: str  # the same however often the event is read
    body: bytes


def webhook_writes(game: Game, now: int) -> list[Write]:
    """Returns the write that has a worker queue the new events' messages, if the app has a webhook."""
    if not any(map(has_payload, game.events)):
        return []
    due_set = DueSet.of_game(due.WEBHOOKS, game.id)
    keys = [keyspace.hooked_apps(due_set.shard), due_set.key]
    return [Write("due_if_member", keys, [game.state.app, now, keyspace.DUE_CHANNEL, due_set.notice])]


def messages_for(endpoint: Endpoint, payloads: Iterable[Payload]) -> Iterator[Message]:
    for type, event, body in payloads:
        if type in endpoint.events and event["at"] >= endpoint.created_at:
            yield Message("msg_" + keyspace.digest(f"{endpoint.id} {event['hash']} {type}"), body)


def read_cursor(store: Store, game: str) -> int:
    """Returns the seq up to which the game's events have been turned into messages.

    An ended game still takes rulings, so it has a cursor for as long as its log is in Redis.
    """
    return int(store.call("HGET", _cursors_key(game), game) or 0)


def move_cursor(store: Store, game: str, seq: int) -> None:
    store.call("HSET", _cursors_key(game), game, seq)


def all_queued(store: Store, game: str) -> bool:
    """Says whether every message of the game is in an outbox, and so no longer needs the log."""
    return store.call("ZSCORE", DueSet.of_game(due.WEBHOOKS, game).key, game) is None


def drop_cursor(game: str) -> Write:
    """Returns the write that goes with taking a log out of Redis, once `all_queued`."""
    return Write("HDEL", [_cursors_key(game)], [game])


def restore_cursor(game: str, last_seq: int) -> Write:
    """Returns the write that goes with putting a log back. Without it, the whole history would be sent again."""
    return Write("HSETNX", [_cursors_key(game)], [game, last_seq])


def _cursors_key(game: str) -> str:
    return keyspace.in_shard(game[0], "webhook-cursors")
