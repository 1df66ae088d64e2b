"""What an endpoint is told about events. A message is made from public facts alone, and names what to fetch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from rummy.rules.events import Event, Json
from rummy.store import due, keyspace
from rummy.store.game import Game
from rummy.store.redis.scripts import Write
from rummy.store.webhooks.endpoints import Endpoint

_FACTS = {
    "round_scored": ("round", "winner"),
    "game_finished": ("winners", "totals"),
    "game_aborted": ("reason",),
    "ruling_made": ("kind", "seat"),
}
MESSAGE_TYPES = ("turn_started", *_FACTS)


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
        for type, facts in _news_in(game, event):
            if type in endpoint.events and event["at"] >= endpoint.created_at:
                data = {"game": game.id, "reference": game.state.reference, "seq": event["seq"], **facts}
                body = orjson.dumps({"type": type, "timestamp": event["at"], "data": data})
                yield Message("msg_" + keyspace.digest(f"{endpoint.id} {event['hash']} {type}"), body)


def _news_in(game: Game, event: Event) -> Iterator[tuple[str, Json]]:
    data = event["data"]
    if event["type"] in _FACTS:
        yield event["type"], {name: data[name] for name in _FACTS[event["type"]]}
    if turn := data.get("turn"):
        player = game.state.players[turn["seat"]]
        facts = {"turn": turn["number"], "seat": player.seat, "player": player.id, "deadline": turn["deadline"]}
        yield "turn_started", facts
