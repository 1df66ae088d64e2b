"""Decides a player's move. The game's family takes the moves of a turn, and the table takes the rest."""

from rummy.rules.table.commands import Move
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.legal_moves import refusal_of
from rummy.rules.table.scoring import answer_rejoin, offer_split
from rummy.rules.table.seating import mark_ready, reveal
from rummy.rules.table.timeouts import resume_for
from rummy.rules.table.turns import remove_player


def play(decision: Decision, move: Move) -> None:
    state, seat = decision.state, move.seat
    if refusal := refusal_of(state, move, decision.at):
        raise refusal
    player = state.players[seat]
    actor: Actor = "bot" if player.bot else "player"
    match move.type:
        case "leave":
            remove_player(decision, seat, actor, "left")
        case "ready" if state.paused:
            resume_for(decision, seat)
        case "ready":
            mark_ready(decision, move)
        case "reveal":
            reveal(decision, player, move.entropy)
        case "rejoin" | "pass" if state.in_break:
            answer_rejoin(decision, seat, actor, rejoins=move.type == "rejoin")
        case "offer_split":
            offer_split(decision, seat)
        case _:
            state.rules.play(decision, move, actor)
