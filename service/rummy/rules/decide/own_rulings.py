"""Rulings that no operator made. They have every field of an operator's, so that any program can read them."""

from typing import Literal

from rummy.rules.events.data import RulingMade

# The verifier compares these words with the log's, so they are part of the rules.
_REASONS = {
    "note": "The service was away, so the clock starts again.",
    "pause": "Every human is on a run of misses.",
    "resume": "A player is back.",
}


def own_ruling(kind: Literal["note", "pause", "resume"], seat: int | None = None) -> RulingMade:
    return {
        "kind": kind,
        "reason": _REASONS[kind],
        "key_id": "referee",
        "seat": seat,
        "amount": None,
        "from_seat": None,
    }
