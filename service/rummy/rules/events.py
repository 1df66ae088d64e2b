"""Events: the facts that a game's log is made of."""

from typing import Any, TypeAlias, TypedDict

Json: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
RULES_VERSION = 1

ACTORS = ("player", "bot", "clock", "referee", "operator")
ENDINGS = ("game_finished", "game_aborted")
_SECRET_IS_THE_SEATS = frozenset(("hand_dealt", "card_drawn", "hand_declared"))


class Event(TypedDict):
    """`decide` leaves `seal` and `hash` empty; they are filled in as the event joins the chain."""

    seq: int
    at: str
    type: str
    actor: str
    data: Json
    secret: Json | None
    seal: str | None
    hash: str


def secret_owner(event: Event) -> int | None:
    """The seat whose secret this is, or None for the referee's."""
    return event["data"].get("seat") if event["type"] in _SECRET_IS_THE_SEATS else None
