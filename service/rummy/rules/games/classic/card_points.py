"""The option `card_points`: a house's own values for loose cards."""

from collections.abc import Mapping

from rummy.rules.cards.melds import MAX_CARD_POINTS, WILD
from rummy.rules.cards.notation import JOKER, RANKS, UnreadableCard, read_card, read_rank
from rummy.rules.table.options import Option

NAMES = (*RANKS, WILD, JOKER)
_WORDS = {"ace": "A", "jack": "J", "queen": "Q", "king": "K", "wild": WILD, "joker": JOKER}


class CardPoints(Option):
    """An object of points. A game keeps it with the names in `NAMES`, however they were typed."""

    def default_for(self, earlier: Mapping[str, object], seats: int) -> dict[str, int]:
        return {}

    def stored(self, value: object) -> dict[str, int]:
        return _read(value)

    def error_in(self, value: object) -> str | None:
        try:
            _read(value)
        except ValueError as error:
            return str(error)
        return None


def _read(value: object) -> dict[str, int]:
    if not isinstance(value, Mapping):
        raise ValueError('Must be an object of points by rank, such as {"J": 11, "Q": 12, "K": 13, "JK": 50}.')
    found: dict[str, int] = {}
    for text, points in value.items():
        name = _read_name(text)
        if points is None:
            continue
        if type(points) is not int or not 0 <= points <= MAX_CARD_POINTS:
            raise ValueError(f"The points for {name} must be a whole number from 0 to {MAX_CARD_POINTS}.")
        if found.setdefault(name, points) != points:
            raise ValueError(f"Gives {name} both {found[name]} and {points} points. Name it once.")
    return {name: found[name] for name in NAMES if name in found}


def _read_name(text: str) -> str:
    if word := _WORDS.get(text.strip().lower().removesuffix("s")):
        return word
    try:
        return read_rank(text)
    except UnreadableCard:
        pass
    try:
        if read_card(text) == JOKER:
            return JOKER
    except UnreadableCard:
        pass
    raise ValueError(f"{text[:32]!r} is not a rank. Write A, 2 to 10, J, Q or K, or wild, or JK for printed jokers.")
