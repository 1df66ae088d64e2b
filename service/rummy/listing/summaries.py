"""Reads games' summaries. Most moves change only the turn, so they write none, and the turn is read from the log."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from rummy.listing.index import summary_key
from rummy.listing.rows import Row
from rummy.rules.table.events import Event
from rummy.store.entries import seq_of_head, unpack_events
from rummy.store.log import EventLog, head_key
from rummy.store.redis.connection import Store, in_pairs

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
