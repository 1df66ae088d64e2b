"""What a player owes, and what a move or a miss would cost them. A client needs no rules to say so."""

from typing import TypedDict

from rummy.rules.misses import MissEffect, effect_of_miss
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS


class NextMiss(TypedDict):
    effect: MissEffect
    points: int | None


def owes(state: State, player: Player) -> int | None:
    if player.outcome is None or state.ended or len(state.scored) == state.round.number:
        return None
    return VARIANTS[state.variant].penalty(state, player, player.outcome)


def drop_points(state: State) -> int | None:
    return VARIANTS[state.variant].penalty(state, state.players[state.turn.seat], "dropped")


def wrong_declaration_points(state: State, player: Player) -> int | None:
    """None in a game that refuses one."""
    return VARIANTS[state.variant].penalty(state, player, "wrong_declaration")


def removal_points(state: State, player: Player) -> int | None:
    """None if the hand would be scored as it stands."""
    if state.status == "playing" and player.in_round:
        return VARIANTS[state.variant].penalty(state, player, "removed")
    return 0


def next_miss(state: State, player: Player) -> NextMiss | None:
    if state.status != "playing" or not state.options["turn_seconds"] or not player.in_round:
        return None
    effect = effect_of_miss(state, player)
    return {"effect": effect, "points": removal_points(state, player) if effect == "removes" else 0}
