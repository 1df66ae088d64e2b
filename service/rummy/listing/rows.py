"""A game's row in a list. All of it is public."""

import zlib
from typing import TypedDict

import orjson

from rummy.rules.table.clock import waiting_on
from rummy.rules.table.state import State
from rummy.rules.table.views import Summary, summary


class Incidents(TypedDict):
    misses: int
    wrong_declarations: int
    rulings: int
    outages: int


class Row(Summary):
    former_players: list[str]
    waiting_on: list[int]
    incidents: Incidents


def row_of(state: State) -> Row:
    return {
        **summary(state),
        "former_players": player_ids(state)[len(state.players) :],
        "waiting_on": waiting_on(state),
        "incidents": {
            "misses": state.missed_turns,
            "wrong_declarations": state.wrong_declarations,
            "rulings": sum(ruling["actor"] == "operator" for ruling in state.rulings),
            "outages": sum("outage" in ruling for ruling in state.rulings),
        },
    }


def player_ids(state: State) -> list[str]:
    """Returns the ids of those who hold a seat, and then of those who once did."""
    return list(dict.fromkeys([*(player.id for player in state.players), *state.player_ids]))


def player_ids_in(row: Row) -> list[str]:
    return [*(player["id"] for player in row["players"]), *row["former_players"]]


def waiting_ids_in(row: Row) -> list[str]:
    return [row["players"][seat]["id"] for seat in row["waiting_on"]]


def packed_row(state: State) -> bytes:
    """Returns the row as the archive keeps it."""
    return zlib.compress(orjson.dumps(row_of(state)))


def unpacked_row(packed: bytes) -> Row:
    row: Row = orjson.loads(zlib.decompress(packed))
    return row
