"""What a player owes, and what a move or a missed turn would cost them, so that a client needs no rules to say so."""

from typing import Literal, TypeAlias, TypedDict

from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND, turns_to_come
from rummy.rules.table.state import Player, State

MAX_MISSES = 3

MissEffect: TypeAlias = Literal["skips", "removes", "pauses", "abandons", "sits_out"]


def effect_of_miss(state: State, player: Player) -> MissEffect:
    """Returns what would follow if the player were to miss a turn now."""
    runs = {each.seat: each.misses + (each is player) for each in state.players if not each.bot and not each.gone}
    shortest_run, pauses = min(runs.values(), default=0), _may_pause(state, player)
    if pauses and shortest_run:
        return "pauses"
    if state.rules.on_misses(state.options) != "skip" and player.misses + 1 >= MAX_MISSES:
        # A human who is out of the deal has no turn to miss, and may be away with the others.
        is_idle = all(run for seat, run in runs.items() if state.players[seat].in_round)
        return "pauses" if pauses and is_idle and runs.get(player.seat) == MAX_MISSES else _last_miss(state)
    if shortest_run < MAX_MISSES:
        return "skips"
    if state.rules_version < 2:  # version 1 let a losing player escape the loss by staying away
        return "abandons"
    if state.round.first_out is not None or state.round.turns >= MAX_TURNS_IN_A_ROUND:
        return "skips"  # the round is as good as played out, and is scored
    return "removes" if any(each.bot for each in state.remaining) else "abandons"


def _may_pause(state: State, player: Player) -> bool:
    """Says whether the game could pause for its humans after the player's miss. One must have a turn to come."""
    if not state.options["pause_when_idle"] or state.idle_pause_ran_out:
        return False
    if state.rules_version < 3:
        return True
    later = turns_to_come(state)
    if state.round.first_out is not None and player in later:  # these are final turns, so nobody plays twice
        later = later[later.index(player) + 1 :]
    humans = [each for each in state.remaining if not each.bot]
    return any(each in later or state.rules.is_sure_of_another_round(state, each) for each in humans)


def _last_miss(state: State) -> MissEffect:
    """Returns the effect of a miss that puts a player out of the round or the game."""
    sits_out = state.rules.on_misses(state.options) == "sit_out"
    if state.rules_version >= 3 and not state.played:
        ends_round = sum(each.in_round for each in state.players) == 2
        if ends_round and (not sits_out or state.round.number == state.rules.last_round(state.options)):
            return "abandons"
    return "sits_out" if sits_out else "removes"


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
    if effect == "sits_out":
        return {"effect": effect, "points": state.rules.penalty(state, player, "sat_out")}
    return {"effect": effect, "points": removal_points(state, player) if effect == "removes" else 0}
