"""What a player owes, and what a move or a missed turn would cost them, so that a client needs no rules to say so."""

from typing import Literal, TypeAlias, TypedDict

from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND
from rummy.rules.table.state import Player, State

MAX_MISSES = 3

MissEffect: TypeAlias = Literal["skips", "removes", "pauses", "abandons"]


def effect_of_miss(state: State, player: Player) -> MissEffect:
    """Returns what would follow if the player were to miss a turn now."""
    runs = {each.seat: each.misses + (each is player) for each in state.players if not each.bot and not each.gone}
    shortest_run, pauses = min(runs.values(), default=0), state.options["pause_when_idle"]
    if pauses and shortest_run:
        return "pauses"
    if state.rules.misses_remove and player.misses + 1 >= MAX_MISSES:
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


class NextMiss(TypedDict):
    effect: MissEffect
    points: int | None


def owes(state: State, player: Player) -> int | None:
    if player.outcome is None or state.ended or len(state.scored) == state.round.number:
        return None
    return state.rules.penalty(state, player, player.outcome)


def drop_points(state: State) -> int | None:
    return state.rules.penalty(state, state.players[state.turn.seat], "dropped")


def wrong_declaration_points(state: State, player: Player) -> int | None:
    """Returns the cost of a wrong declaration, or None in a game that refuses one."""
    return state.rules.penalty(state, player, "wrong_declaration")


def would_eliminate(state: State, player: Player | None, points: int | None) -> bool:
    """Says whether that many more points would put the player out of the game."""
    if player is None or points is None:
        return False
    limit = state.rules.elimination_total(state.options)
    return limit is not None and player.total + points >= limit


def removal_points(state: State, player: Player) -> int | None:
    """Returns the cost of leaving now, or None if the hand would be scored as it stands."""
    if state.status == "playing" and player.in_round:
        return state.rules.penalty(state, player, "removed")
    return 0


def next_miss(state: State, player: Player) -> NextMiss | None:
    if state.status != "playing" or not state.options["turn_seconds"] or not player.in_round:
        return None
    effect = effect_of_miss(state, player)
    return {"effect": effect, "points": removal_points(state, player) if effect == "removes" else 0}
