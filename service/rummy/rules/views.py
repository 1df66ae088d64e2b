"""The table as one viewer sees it."""

from typing import TypedDict

from rummy.rules.cards import Card
from rummy.rules.commands import BotLevel, MoveType
from rummy.rules.events.data import TurnInfo
from rummy.rules.legal_moves import legal_moves
from rummy.rules.options import Options
from rummy.rules.state import Player, PlayerState, State, Status
from rummy.rules.variants import VARIANTS
from rummy.rules.visibility import Visibility


class RoundView(TypedDict):
    number: int
    dealer: int
    wild_rank: str | None
    cut_card: Card | None
    stock_count: int
    stock: tuple[Card, ...] | None
    discards: tuple[Card, ...]
    first_out: int | None


class PlayerView(TypedDict):
    seat: int
    id: str
    state: PlayerState
    hand_count: int
    hand: tuple[Card, ...] | None
    taken: tuple[Card, ...]
    turns: int
    total: int
    misses: int
    ready: bool
    bot: BotLevel | None


class View(TypedDict):
    variant: str
    options: Options
    reference: str | None
    status: Status
    version: int
    stacked: bool
    created_at: str
    at: str
    round: RoundView | None
    turn: TurnInfo | None
    players: list[PlayerView]
    you: int | None
    legal_moves: list[MoveType]
    drop_points: int | None
    winners: tuple[int, ...]


class PlayerSummary(TypedDict):
    seat: int
    id: str
    bot: BotLevel | None
    total: int


class Summary(TypedDict):
    variant: str
    status: Status
    reference: str | None
    stacked: bool
    created_at: str
    ended_at: str | None
    players: list[PlayerSummary]
    winners: tuple[int, ...]


def view(state: State, visibility: Visibility) -> View:
    moves = [] if visibility.seat is None else legal_moves(state, visibility.seat)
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
        "turn": _turn(state) if state.status == "playing" else None,
        "players": [_player(state, player, visibility) for player in state.players],
        "you": visibility.seat,
        "legal_moves": moves,
        "drop_points": _drop_points(state) if "drop" in moves else None,
        "winners": state.winners,
    }


def summary(state: State) -> Summary:
    """What a list of games shows. All of it is public."""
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


def _turn(state: State) -> TurnInfo:
    turn = state.turn
    return {"number": turn.number, "seat": turn.seat, "phase": state.phase, "deadline": turn.deadline}


def _round(state: State, visibility: Visibility) -> RoundView:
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


def _player(state: State, player: Player, visibility: Visibility) -> PlayerView:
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
