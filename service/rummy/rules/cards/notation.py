"""Cards, written as rank then suit (`TH`), or `JK` for a printed joker."""

import unicodedata
from typing import NamedTuple, TypeAlias

Card: TypeAlias = str

RANKS = "A23456789TJQK"
SUITS = "SHDC"
JOKER = "JK"
# Stands for each card whose secret was redacted, so that a redacted log replays too.
HIDDEN = "??"
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)

_CARDS = frozenset((*DECK, JOKER))
_MAX_SPELLING_LENGTH = 32
_JOKER_SPELLINGS = frozenset((JOKER, "JOKER", "🃏", "🂿", "🃟"))
# Suit symbols, filled and hollow; then emoji selectors and the invisible marks that pasted text picks up.
_SYMBOLS = str.maketrans("♠♥♦♣♤♡♢♧❤", "SHDCSHDCH", "\ufe0e\ufe0f\u200b\u200e\u200f\ufeff")


class UnreadableCard(ValueError):
    """The text names no card, or no rank."""


class Pack(NamedTuple):
    decks: int
    jokers_per_deck: int


def full_pack(decks: int, jokers_per_deck: int) -> list[Card]:
    """Returns every card in play, in the published order from which each shuffle starts."""
    return [*DECK, *[JOKER] * jokers_per_deck] * decks


def read_card(text: str) -> Card:
    """Reads a card as people type it: `th`, `10H`, `10♥`, `♥10`, `joker`."""
    if text in _CARDS:
        return text
    plain = _plain(text)
    if plain in _JOKER_SPELLINGS:
        return JOKER
    for card in (plain, plain[::-1]):
        if card in DECK:
            return card
    raise UnreadableCard(
        f"{_quoted(text)} is not a card. Write a rank (A, 2 to 10, J, Q, K) and a suit (S, H, D, C), as in 10H, or JK."
    )


def read_rank(text: str) -> str:
    plain = _plain(text)
    if len(plain) == 1 and plain in RANKS:
        return plain
    raise UnreadableCard(f"{_quoted(text)} is not a rank. Write A, 2 to 10, J, Q or K.")


def without(cards: tuple[Card, ...], card: Card) -> tuple[Card, ...]:
    """Returns the cards less one copy of `card`."""
    place = cards.index(card)
    return cards[:place] + cards[place + 1 :]


def _plain(text: str) -> str:
    if len(text) > _MAX_SPELLING_LENGTH:
        return ""
    folded = unicodedata.normalize("NFKC", text).translate(_SYMBOLS).upper()
    return "".join(folded.split()).replace("10", "T")


def _quoted(text: str) -> str:
    return repr(text[:_MAX_SPELLING_LENGTH])
