"""Which payloads each endpoint is sent, and the write that has a worker queue them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.game import Game
from rummy.store.redis.scripts import Write
from rummy.webhooks.endpoints import Endpoint
from rummy.webhooks.payloads import Payload, has_payload


class Message(NamedTuple):
    id: str  # the same however often the event is read
    body: bytes


def webhook_writes(game: Game, now: int) -> list[Write]:
    """Has a worker turn the game's new events into messages, if they make any and its app has a webhook."""
    if not any(map(has_payload, game.events)):
        return []
    due_set = DueSet.of_game(due.WEBHOOKS, game.id)
    keys = [keyspace.hooked_apps(due_set.shard), due_set.key]
    return [Write("due_if_member", keys, [game.state.app, now, keyspace.DUE_CHANNEL, due_set.notice])]


def messages_for(endpoint: Endpoint, payloads: Iterable[Payload]) -> Iterator[Message]:
    for type, event, body in payloads:
        if type in endpoint.events and event["at"] >= endpoint.created_at:
            yield Message("msg_" + keyspace.digest(f"{endpoint.id} {event['hash']} {type}"), body)
