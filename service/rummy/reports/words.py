"""How a transcript names players, cards and melds."""

from collections.abc import Iterable, Sequence

from rummy.rules.cards import ShownMeld
from rummy.rules.table.state import State

_WILD_RANKS = {"A": "Aces", "T": "10s", "J": "Jacks", "Q": "Queens", "K": "Kings"}


def name(state: State, seat: int) -> str:
    player = state.players[seat]
    return name_of(player.id, player.bot)


def name_of(id: str, bot: str | None) -> str:
    return f"{id} (bot)" if bot else str(id)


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
    said = f"{names(state, state.winners)} {'wins' if len(state.winners) == 1 else 'share the win'}."
    sign = 1 if state.rules.highest_wins else -1
    winning = max((sign * state.players[seat].total for seat in state.winners), default=0)
    for player in state.players:
        if player.gone and sign * player.total > winning:
            said += f" {name(state, player.seat)} has a better total, but is out of the game and cannot win."
    return said
