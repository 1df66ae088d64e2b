"""The committed shuffle: every order follows from the seed, the players' entropy and a label."""

import hmac
import itertools
import struct
from collections.abc import Iterator, Sequence

import orjson

from rummy.rules.cards.notation import Card

_WORD_VALUES = 2**32


class Shuffler:
    """A stream of fair choices. docs/formats.md gives the recipe and test vectors."""

    def __init__(self, seed: str, entropy: Sequence[str | None], label: str) -> None:
        key = hmac.digest(bytes.fromhex(seed), orjson.dumps(entropy), "sha256")
        self._words = _words(key, label)

    def below(self, count: int) -> int:
        # Words past the last whole multiple of `count` would favour small results.
        fair = _WORD_VALUES - _WORD_VALUES % count
        for word in self._words:
            if word < fair:
                break
        return word % count

    def shuffled(self, cards: Sequence[Card]) -> list[Card]:
        order = list(cards)
        for last in range(len(order) - 1, 0, -1):
            other = self.below(last + 1)
            order[last], order[other] = order[other], order[last]
        return order


def _words(key: bytes, label: str) -> Iterator[int]:
    for block in itertools.count():
        yield from struct.unpack(">8I", hmac.digest(key, f"{label}:{block}".encode(), "sha256"))
