"""Handing a seat, with its cards and its total, to another player or a bot."""

from rummy.rules.commands import NewPlayer
from rummy.rules.decide.decision import Decision
from rummy.rules.decide.readying import deal_if_ready
from rummy.rules.events.data import RulingMade, SeatedPlayer
from rummy.rules.play_left import has_play_left
from rummy.rules.refusal import Refusal, invalid
from rummy.rules.state import Player, State
from rummy.rules.waiting import deadline, full_time_from, waiting_on


def substitute(decision: Decision, ruling: RulingMade, player: Player, entrant: NewPlayer) -> None:
    state, was_ready = decision.state, player.ready
    new: SeatedPlayer = {"id": entrant["id"], "bot": entrant.get("bot")}
    _check(state, player, new)
    decision.emit(
        "ruling_made", "operator", {**ruling, "player": new, "previous": {"id": player.id, "bot": player.bot}}
    )

    ends_at, renewed = deadline(state), full_time_from(state, decision.at)
    if player.ready and not was_ready:
        deal_if_ready(decision)
    elif ends_at and renewed and player.seat in waiting_on(state):
        decision.set_deadline(max(ends_at, renewed))


def _check(state: State, player: Player, new: SeatedPlayer) -> None:
    if (new["id"], new["bot"]) == (player.id, player.bot):
        raise invalid("player", f"That player already holds seat {player.seat}. For a new token, reissue it.")
    for holder in state.holders:
        if holder.id == new["id"] and holder.seat != player.seat:
            raise invalid("player.id", f"That id has held seat {holder.seat} in this game, and may know its cards.")
    if player.has_to_reveal:
        # To drop or replace a commitment would be to choose between deals.
        raise Refusal("wrong_phase", f"Only its holder can reveal seat {player.seat}'s entropy. Wait until they have.")
    is_handed_back = new["id"] == player.id and not new["bot"]
    if not is_handed_back and not has_play_left(state, player):
        detail = (
            f"Seat {player.seat} may have no play left in this game, so its result stays with the one who earned it."
        )
        raise Refusal("wrong_phase", detail)
