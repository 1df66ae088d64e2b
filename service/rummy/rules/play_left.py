"""Who still has a turn to come. Nothing here depends on a hidden card."""

from collections.abc import Iterator
from itertools import islice

from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS

MAX_TURNS_IN_A_ROUND = 500


def next_to_play(state: State) -> Iterator[Player]:
    """Once round the table from this turn. Final turns stop at the player who went out first."""
    for player in state.clockwise_from(state.turn.seat):
        if player.seat == state.round.first_out:
            return
        if player.in_round:
            yield player


def has_play_left(state: State, player: Player) -> bool:
    """False if the game may end, for this player, before they have another turn."""
    if state.status == "waiting" or (state.status == "playing" and _has_turn_to_come(state, player)):
        return True
    return len(state.remaining) > 1 and VARIANTS[state.variant].is_sure_of_another_round(state, player)


def _has_turn_to_come(state: State, player: Player) -> bool:
    turns_left = max(0, MAX_TURNS_IN_A_ROUND - state.round.turns)
    return player.seat == state.turn.seat or player in islice(next_to_play(state), turns_left)
