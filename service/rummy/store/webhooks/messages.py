"""What an endpoint is told about events. A message is made from public data alone, and names what to fetch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from rummy.rules.events import Event
from rummy.store import due, keyspace
from rummy.store.game import Game
from rummy.store.redis.scripts import Write
from rummy.store.webhooks.endpoints import Endpoint

MESSAGE_TYPES = ("turn_started", "round_scored", "game_finished", "game_aborted", "ruling_made")


class Message(NamedTuple):
    id: str  # the same however often the event is read
    body: bytes


def webhook_writes(game: Game, now: int) -> list[Write]:
    """Has a worker turn the game's new events into messages, if its app has a webhook."""
    shard = game.id[0]
    keys = [keyspace.hooked_apps(shard), due.due_key(due.WEBHOOKS, shard)]
    return [Write("due_if_member", keys, [game.state.app, now, keyspace.DUE_CHANNEL, due.notice(due.WEBHOOKS, shard)])]


def messages_for(endpoint: Endpoint, game: Game, events: Sequence[Event]) -> Iterator[Message]:
    for event in events:
        for type, fields in _messages_in(game, event):
            if type in endpoint.events and event["at"] >= endpoint.created_at:
                data = {"game": game.id, "reference": game.state.reference, "seq": event["seq"], **fields}
                body = orjson.dumps({"type": type, "timestamp": event["at"], "data": data})
                yield Message("msg_" + keyspace.digest(f"{endpoint.id} {event['hash']} {type}"), body)


def _messages_in(game: Game, event: Event) -> Iterator[tuple[str, dict[str, object]]]:
    """The type and fields of each."""
    match event["type"]:
        case "round_scored":
            yield event["type"], {"round": event["data"]["round"], "winner": event["data"]["winner"]}
        case "game_finished":
            yield event["type"], {"winners": event["data"]["winners"], "totals": event["data"]["totals"]}
        case "game_aborted":
            yield event["type"], {"reason": event["data"]["reason"]}
        case "ruling_made":
            yield event["type"], {"kind": event["data"]["kind"], "seat": event["data"]["seat"]}
    if turn := event["data"].get("turn"):
        player = game.state.players[turn["seat"]]
        yield (
            "turn_started",
            {"turn": turn["number"], "seat": player.seat, "player": player.id, "deadline": turn["deadline"]},
        )
