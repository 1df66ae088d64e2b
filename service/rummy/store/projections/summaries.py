"""Reads games' summaries. Most moves change only the turn, so they write none, and the turn is read from the log."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from rummy.rules.events import Event
from rummy.store.entries import unpack_events, unpack_head
from rummy.store.log import EventLog, head_key
from rummy.store.projections.index import summary_key
from rummy.store.projections.rows import Row, filled_in

# The event that began the turn is never further back: after it come at most a reshuffle and a draw.
_LATEST_EVENTS = 3


class Summary(NamedTuple):
    app: str
    row: Row
    version: int | None  # of the game when it was written; None if release 1.0 wrote it, and its row has blanks
    stored_head: bytes = b""  # of the log when it was read


def read_summaries(log: EventLog, games: Sequence[str]) -> list[Summary | None]:
    """None for a game whose summary is missing or cannot be read."""
    replies = log.store.batch([("MGET", summary_key(game), head_key(game)) for game in games])
    summaries = [_summary(*reply) for reply in replies]
    behind = []
    for game, summary in zip(games, summaries, strict=True):
        if summary and summary.version and summary.row.get("turn"):
            head = unpack_head(game, summary.stored_head)
            if head and head["seq"] > summary.version:
                behind.append((game, max(summary.version, head["seq"] - _LATEST_EVENTS), head["seq"], summary.row))
    pages = log.read_all([(game, after) for game, after, _, _ in behind])
    for (_, after, seq, row), page in zip(behind, pages, strict=True):
        if isinstance(page, Exception):
            raise page
        with suppress(LookupError, TypeError):  # a damaged log
            _follow_turn(row, unpack_events(page.entries[: seq - after], after + 1))
    return summaries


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
        app, version = row.pop("app"), row.pop("version", None)
        return Summary(app, row if version else filled_in(row), version and int(version), stored_head or b"")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
