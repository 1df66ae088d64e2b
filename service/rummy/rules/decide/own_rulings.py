"""Rulings that no operator made. They have every field of an operator's, so that any program can read them."""

from rummy.rules.commands import RulingKind
from rummy.rules.events.data import RulingMade


def own_ruling(kind: RulingKind, reason: str, seat: int | None = None) -> RulingMade:
    """The verifier compares `reason` with the log's, so its wording is part of the rules."""
    return {"kind": kind, "reason": reason, "key_id": "referee", "seat": seat, "amount": None, "from_seat": None}
