"""Words that every game shares: for players, cards, melds, totals and the clock."""

from collections.abc import Iterable, Sequence

from rummy.rules.cards import ShownMeld
from rummy.rules.cards.melds import SHORTEST_MELD
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import Bonus
from rummy.rules.table.score_sheet import CountedCard
from rummy.rules.table.state import State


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
    return ", ".join(f"{cards(meld['cards'])} ({_kind(meld)})" for meld in groups)


def _kind(meld: ShownMeld) -> str:
    is_spare = meld["kind"] == "set" and len(meld["cards"]) < SHORTEST_MELD
    return "spare" if is_spare else meld["kind"].replace("_", " ")


def added_up(counted: Iterable[CountedCard]) -> str:
    return " + ".join(f"{each['card']} {each['points']}" for each in counted)


def bonus(state: State, earned: Bonus) -> str:
    return f"The {earned['kind'].replace('_', ' ')} bonus gives {name(state, earned['seat'])} {earned['points']}."


def clock(options: Options, on_a_miss: Sequence[str]) -> list[str]:
    """Tells a new player about the clock, if there is one, around the family's own sentences on a missed turn."""
    if not (seconds := options["turn_seconds"]):
        return []
    text = [f"You have {seconds} seconds for a turn.", *on_a_miss]
    if bank := options["time_bank_seconds"]:
        text.insert(1, f"A turn that runs over uses your time bank, which holds {bank} seconds for the whole game.")
    if options.get("pause_when_idle"):
        text.append("If everyone is missing turns, the game pauses until one of you comes back.")
    return text


def totals(state: State) -> str:
    return ", ".join(f"{name(state, player.seat)} {player.total}" for player in state.players)


def winners(state: State) -> str:
    if state.shares:
        shares = listed([f"{name(state, seat)} {state.shares[seat]}" for seat in state.winners])
        return f"{names(state, state.winners)} split the pot. Shares: {shares}."
    said = f"{names(state, state.winners)} {'wins' if len(state.winners) == 1 else 'share the win'}."
    sign = 1 if state.rules.highest_wins else -1
    winning = max((sign * state.players[seat].total for seat in state.winners), default=0)
    for player in state.players:
        if player.gone and sign * player.total > winning:
            said += f" {name(state, player.seat)} has a better total, but is out of the game and cannot win."
    return said
