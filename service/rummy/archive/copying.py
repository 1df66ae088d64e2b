"""Makes an ended game into the archive's rows."""

import secrets

from rummy.archive.copies import Columns, Copy
from rummy.archive.packing import column_text, pack_entries, pack_lines
from rummy.listing import rows
from rummy.proofs.chain import canonical
from rummy.rules.table.result import result_of
from rummy.rules.table.times import read_time
from rummy.store.attempts import readable
from rummy.store.game import Game

_STANDING = ("seat", "bot", "place", "total", "net", "state")


def copy_of(game: Game, entries: list[bytes], attempts: list[list[bytes]]) -> Copy:
    state, result = game.state, result_of(game.state)
    assert result and state.ended_at
    common = {"app": state.app, "created_at": read_time(state.created_at)}
    game_row = {
        "id": game.id,
        **common,
        "variant": state.variant,
        "status": state.status,
        "result": result["status"],
        "reason": result["reason"],
        "reference": state.reference and column_text(state.reference),
        "stacked": state.stacked,
        "ended_at": read_time(state.ended_at),
        "rounds": len(state.scored),
        "events": state.version,
        "summary": rows.packed_row(state),
    }
    standings: dict[str, Columns] = {standing["id"]: standing for standing in result["standings"]}
    seats = {
        column_text(id): {name: standings.get(id, {}).get(name) for name in _STANDING} for id in rows.player_ids(state)
    }
    log_row = {
        "game": game.id,
        "revision": secrets.randbits(31),
        "head": game.stored_head,
        "attempts": pack_lines(canonical(attempt) for stored in attempts for attempt in readable(stored)),
        "entries": pack_entries(entries),
    }
    seat_rows = [{"game": game.id, "player": player, **common, **columns} for player, columns in seats.items()]
    return Copy(game.id, game_row, seat_rows, log_row)
