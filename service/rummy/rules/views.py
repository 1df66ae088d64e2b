"""The table as one viewer sees it."""

from rummy.rules.events import Json
from rummy.rules.legal_moves import legal_moves
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS
from rummy.rules.visibility import Visibility


def view(state: State, visibility: Visibility) -> Json:
    moves = [] if visibility.seat is None else legal_moves(state, visibility.seat)
    turn = state.turn
    return {
        "variant": state.variant,
        "options": state.options,
        "reference": state.reference,
        "status": state.status,
        "version": state.version,
        "stacked": state.stacked,
        "created_at": state.created_at,
        "at": state.at,
        "round": _round(state, visibility) if state.round.number else None,
        "turn": {
            "number": turn.number,
            "seat": turn.seat,
            "phase": "discard" if state.drawn else "draw",
            "deadline": turn.deadline,
        }
        if state.status == "playing"
        else None,
        "players": [_player(state, player, visibility) for player in state.players],
        "you": visibility.seat,
        "legal_moves": moves,
        "drop_points": _drop_points(state) if "drop" in moves else None,
        "winners": state.winners,
    }


def summary(state: State) -> Json:
    """The public facts that a list of games shows."""
    return {
        "variant": state.variant,
        "status": state.status,
        "reference": state.reference,
        "stacked": state.stacked,
        "created_at": state.created_at,
        "ended_at": state.ended_at,
        "players": [{"seat": each.seat, "id": each.id, "bot": each.bot, "total": each.total} for each in state.players],
        "winners": state.winners,
    }


def _round(state: State, visibility: Visibility) -> Json:
    table = state.round
    return {
        "number": table.number,
        "dealer": table.dealer,
        "wild_rank": table.wild_rank,
        "cut_card": table.cut_card,
        "stock_count": len(table.stock),
        "stock": table.stock if visibility.sees(None, state.version) else None,
        "discards": table.discards,
        "first_out": table.first_out,
    }


def _player(state: State, player: Player, visibility: Visibility) -> Json:
    sitting_out = state.round.number and not player.hand
    return {
        "seat": player.seat,
        "id": player.id,
        "state": player.gone or player.outcome or ("sitting_out" if sitting_out else "playing"),
        "hand_count": len(player.hand),
        "hand": player.hand if player.shown or visibility.sees(player.seat, state.version) else None,
        "taken": player.taken,
        "turns": player.turns,
        "total": player.total,
        "misses": player.misses,
        "ready": player.ready,
        "bot": player.bot,
    }


def _drop_points(state: State) -> int | None:
    return VARIANTS[state.variant].penalty(state, state.players[state.turn.seat], "dropped")
