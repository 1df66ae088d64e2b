"""What a missed turn leads to."""

from typing import Literal, TypeAlias

from rummy.rules.play_left import MAX_TURNS_IN_A_ROUND
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS

MAX_MISSES = 3

MissEffect: TypeAlias = Literal["skips", "removes", "pauses", "abandons"]


def effect_of_miss(state: State, player: Player) -> MissEffect:
    """If that player were to miss a turn now."""
    runs = {each.seat: each.misses + (each is player) for each in state.players if not each.bot and not each.gone}
    shortest_run, pauses = min(runs.values(), default=0), state.options["pause_when_idle"]
    if pauses and shortest_run:
        return "pauses"
    if VARIANTS[state.variant].misses_remove and player.misses + 1 >= MAX_MISSES:
        # A human who is out of the deal has no turn to miss, and may be away with the others.
        is_idle = all(run for seat, run in runs.items() if state.players[seat].in_round)
        return "pauses" if pauses and is_idle and runs.get(player.seat) == MAX_MISSES else "removes"
    if shortest_run < MAX_MISSES:
        return "skips"
    if state.rules_version < 2:  # version 1 let a losing player escape the loss by staying away
        return "abandons"
    if state.round.first_out is not None or state.round.turns >= MAX_TURNS_IN_A_ROUND:
        return "skips"  # the round is as good as played out, and is scored
    return "removes" if any(each.bot for each in state.remaining) else "abandons"
