"""Decides what follows when time runs out, and when a clock is extended, paused or resumed."""

from typing import assert_never

from rummy.rules.table.clock import deadline, deadline_after, deadline_on_resuming, starts_afresh, waiting_on
from rummy.rules.table.commands import NoteOutage, RulingKind
from rummy.rules.table.costs import effect_of_miss
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.legal_moves import has_play_left
from rummy.rules.table.options import WEEK
from rummy.rules.table.payloads import Outage, RulingMade, TurnMissed
from rummy.rules.table.refusal import Refusal, invalid
from rummy.rules.table.scoring import answer_rejoin
from rummy.rules.table.state import Player
from rummy.rules.table.times import seconds_after, write_time
from rummy.rules.table.turns import cut_turn_short, remove_player


def own_ruling(kind: RulingKind, reason: str, seat: int | None = None) -> RulingMade:
    """Builds a ruling that no operator made. It has every field of an operator's, so that any program can read it.

    The verifier compares `reason` with the log's, so its wording is part of the rules.
    """
    return {"kind": kind, "reason": reason, "key_id": "referee", "seat": seat, "amount": None, "from_seat": None}


def call_time(decision: Decision) -> None:
    state = decision.state
    ends_at = state.resumes_at or deadline(state)
    if ends_at is None or decision.at < ends_at:
        raise Refusal("wrong_phase", "No deadline has passed.")
    if state.paused:
        resume(decision, "clock", own_ruling("resume", "Nobody came back in seven days."))
    elif state.in_break:
        for seat in state.may_rejoin:
            answer_rejoin(decision, seat, "clock", rejoins=False)
    elif state.status == "playing":
        _miss_turn(decision, state.players[state.turn.seat], ends_at)
    elif all(player.ready for player in state.players):
        decision.emit("game_aborted", "clock", {"reason": "not_revealed", "seats": waiting_on(state)})
    else:
        decision.emit("game_aborted", "clock", {"reason": "not_ready"})


def _miss_turn(decision: Decision, player: Player, ends_at: str) -> None:
    state = decision.state
    effect = effect_of_miss(state, player)
    data: TurnMissed = {"seat": player.seat, "misses": player.misses + 1, "phase": state.phase, "deadline": ends_at}
    decision.emit("turn_missed", "clock", data)
    cut_turn_short(decision, "clock")
    match effect:
        case "skips":
            state.rules.pass_turn(decision)
        case "pauses":
            state.rules.pass_turn(decision)
            decision.emit("ruling_made", "clock", own_ruling("pause", "Every human is on a run of misses."))
        case "sits_out":
            points = state.rules.penalty(state, player, "sat_out")
            decision.emit("player_sat_out", "clock", {"seat": player.seat, "points": points})
            state.rules.pass_turn(decision)
        case "removes":
            if state.rules.on_misses(state.options) == "skip":  # every human is absent, so all go, and the bots play on
                for other in state.remaining:
                    if not other.bot and other is not player:
                        remove_player(decision, other.seat, "clock", "misses")
            remove_player(decision, player.seat, "clock", "misses")
        case "abandons":
            decision.emit("game_aborted", "clock", {"reason": "abandoned"})
        case _:
            assert_never(effect)


def note_outage(decision: Decision, command: NoteOutage) -> None:
    state = decision.state
    outage: Outage = {"since": write_time(command.since), "until": write_time(command.until)}
    ends_at = deadline_after(state, command.since, command.until)
    if outage["until"] > decision.at or ends_at is None:
        raise Refusal("wrong_phase", "No clock is owed time for that outage.")
    seat = state.turn.seat if state.status == "playing" else None
    effect = "starts again" if starts_afresh(state) else "is given back the time that it lost"
    note = own_ruling("note", f"The service was away, so the clock {effect}.", seat)
    decision.emit("ruling_made", "referee", {**note, "outage": outage})
    decision.set_deadline(ends_at)


def extend(decision: Decision, ruling: RulingMade, seconds: int) -> None:
    state = decision.state
    if not 1 <= seconds <= WEEK:
        raise invalid("seconds", f"Must be a whole number from 1 to {WEEK}.")
    if not state.options["turn_seconds"] and not state.in_break:
        raise Refusal("wrong_phase", "This game has no clock, so no turn has a deadline to extend.")
    if state.paused:
        raise Refusal("game_paused", "The clock stands while the game is paused. Resume it first.")
    if (ends_at := deadline(state)) is None or not state.turn.number:
        raise Refusal("wrong_phase", "No turn is being played, so there is no deadline to extend.")
    decision.emit("ruling_made", "operator", {**ruling, "seconds": seconds})
    # A deadline may have passed with no miss logged yet. The player still gets all of the seconds.
    decision.set_deadline(seconds_after(max(ends_at, decision.at), seconds))


def pause(decision: Decision, ruling: RulingMade) -> None:
    """Pauses the game for an operator. This takes over an idle pause, which the players can then no longer end."""
    if decision.state.paused == "ruling":
        raise Refusal("game_paused", "This game is already paused.")
    decision.emit("ruling_made", "operator", ruling)


def resume(decision: Decision, actor: Actor, ruling: RulingMade) -> None:
    if not decision.state.paused:
        raise Refusal("wrong_phase", "This game is not paused.")
    ends_at = deadline_on_resuming(decision.state, decision.at)
    decision.emit("ruling_made", actor, ruling)
    decision.set_deadline(ends_at)


def resume_for(decision: Decision, seat: int) -> None:
    """Ends an idle pause for a player who sent `ready`. It takes no entropy, which could choose the later deals."""
    resume(decision, "player", own_ruling("resume", "A player is back.", seat))


def resume_if_no_human_plays_on(decision: Decision) -> None:
    """Ends an idle pause in which no human has play left."""
    state = decision.state
    if state.paused != "idle":
        return
    humans = [player for player in state.remaining if not player.bot]
    if not any(state.rules_version < 3 or has_play_left(state, player) for player in humans):
        resume(decision, "referee", own_ruling("resume", "No human is left to wait for."))
