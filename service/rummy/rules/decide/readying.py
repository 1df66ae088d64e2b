"""The wait before the first deal: each human is ready, and reveals any entropy that they sealed."""

import hashlib
import re

from rummy.rules.commands import Move
from rummy.rules.decide.dealing import deal
from rummy.rules.decide.decision import Decision
from rummy.rules.events.data import PlayerReady
from rummy.rules.refusal import invalid
from rummy.rules.state import Player
from rummy.rules.waiting import full_time_from


def mark_ready(decision: Decision, move: Move) -> None:
    data: PlayerReady = {"seat": move.seat, "entropy": move.entropy}
    if decision.state.options["sealed_entropy"]:
        data["commitment"] = _commitment_in(move)
    elif move.commitment is not None:
        raise invalid("commitment", "This game does not have sealed_entropy. Send the entropy itself.")
    decision.emit("player_ready", "player", data)
    deal_if_ready(decision)


def _commitment_in(move: Move) -> str:
    if move.entropy is not None:
        raise invalid("entropy", "This game has sealed_entropy. Send a commitment now, and reveal new entropy later.")
    commitment = (move.commitment or "").strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", commitment):
        raise invalid("commitment", "This game has sealed_entropy. Send your entropy's SHA-256, as 64 hex digits.")
    return commitment


def reveal(decision: Decision, player: Player, entropy: str | None) -> None:
    if entropy is None or hashlib.sha256(entropy.encode()).hexdigest() != player.commitment:
        raise invalid("entropy", "Must be the exact text whose SHA-256 this seat sent as its commitment.")
    decision.emit("entropy_revealed", "player", {"seat": player.seat, "entropy": entropy})
    if not any(each.has_to_reveal for each in decision.state.players):
        deal(decision, decision.state.remaining)


def deal_if_ready(decision: Decision) -> None:
    state = decision.state
    if not all(player.ready for player in state.players):
        return
    if any(player.has_to_reveal for player in state.players):
        # Or the last to be ready could leave the others no time, and have the abort name them.
        decision.set_deadline(full_time_from(state, decision.at))
    else:
        deal(decision, state.remaining)
