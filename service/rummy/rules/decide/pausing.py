"""Pausing a game and resuming it. A round that ends meanwhile is still scored, so that a paused game can finish."""

from rummy.rules.decide.decision import Decision
from rummy.rules.decide.own_rulings import own_ruling
from rummy.rules.events import Actor
from rummy.rules.events.data import RulingMade
from rummy.rules.refusal import Refusal
from rummy.rules.waiting import full_time_from, waiting_on


def pause(decision: Decision, ruling: RulingMade) -> None:
    """An operator may take over an idle pause, which the players can then no longer end."""
    if decision.state.paused == "ruling":
        raise Refusal("game_paused", "This game is already paused.")
    decision.emit("ruling_made", "operator", ruling)


def resume(decision: Decision, actor: Actor, ruling: RulingMade) -> None:
    if not decision.state.paused:
        raise Refusal("wrong_phase", "This game is not paused.")
    decision.emit("ruling_made", actor, ruling)
    decision.set_deadline(full_time_from(decision.state, decision.at))


def resume_for(decision: Decision, seat: int) -> None:
    """For a `ready` that ends an idle pause. It adds no entropy, which would let a player choose the later deals."""
    resume(decision, "player", own_ruling("resume", "A player is back.", seat))


def resume_if_only_bots_are_left(decision: Decision) -> None:
    """Nobody could then end an idle pause."""
    if decision.state.paused == "idle" and not waiting_on(decision.state):
        resume(decision, "referee", own_ruling("resume", "No human is left to wait for."))
