"""How a transcript names players, cards and melds."""

from collections.abc import Iterable, Sequence

from rummy.rules.hands import ShownMeld
from rummy.rules.state import State

_WILD_RANKS = {"A": "Aces", "T": "10s", "J": "Jacks", "Q": "Queens", "K": "Kings"}


def name(state: State, seat: int) -> str:
    player = state.players[seat]
    return f"{player.id} (bot)" if player.bot else str(player.id)


def names(state: State, seats: Iterable[int]) -> str:
    return listed([name(state, seat) for seat in seats])


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def cards(held: Iterable[str]) -> str:
    return " ".join(held)


def melds(groups: Iterable[ShownMeld]) -> str:
    return ", ".join(f"{cards(meld['cards'])} ({meld['kind'].replace('_', ' ')})" for meld in groups)


def wilds(rank: str | None) -> str:
    return "Only printed jokers are wild." if rank is None else f"{_WILD_RANKS.get(rank, f'{rank}s')} are wild."


def totals(state: State) -> str:
    return ", ".join(f"{name(state, player.seat)} {player.total}" for player in state.players)


def winners(state: State) -> str:
    return f"{names(state, state.winners)} {'wins' if len(state.winners) == 1 else 'share the win'}."
