"""Who has held each seat. A seat keeps its cards and its total when a substitute takes it, so it is not a person."""

from rummy.rules.table.payloads import SeatedPlayer
from rummy.rules.table.state import Player, State


class FormerHolder(SeatedPlayer):
    until: int  # the `seq` of the substitution


def former_holders(state: State, seat: int) -> list[FormerHolder]:
    """Lists those who gave up the seat, the earliest first."""
    return [
        {"id": ruling["previous"]["id"], "bot": ruling["previous"]["bot"], "until": ruling["seq"]}
        for ruling in (state.rulings if state.former else ())
        if ruling["seat"] == seat and "previous" in ruling
    ]


def holder_at(state: State, seat: int, seq: int) -> SeatedPlayer:
    """Returns whoever held the seat just after that event."""
    for holder in former_holders(state, seat):
        if holder["until"] > seq:
            return {"id": holder["id"], "bot": holder["bot"]}
    return {"id": state.players[seat].id, "bot": state.players[seat].bot}


def is_stand_in(state: State, player: Player) -> bool:
    """Says whether a bot holds the seat under a human's id."""
    return player.bot is not None and any(holder.id == player.id and not holder.bot for holder in state.former)
