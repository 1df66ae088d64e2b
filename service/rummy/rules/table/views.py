"""The table as one viewer sees it."""

from typing import TypedDict

from rummy.rules.cards.notation import Card
from rummy.rules.table import costs
from rummy.rules.table.clock import deadline, waiting_on
from rummy.rules.table.commands import BotLevel, MoveType
from rummy.rules.table.holders import FormerHolder, former_holders, is_stand_in
from rummy.rules.table.legal_moves import legal_moves
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import RemovalReason, TurnInfo
from rummy.rules.table.result import Result, entries, result_of
from rummy.rules.table.state import PauseReason, Player, PlayerState, State, Status
from rummy.rules.table.variant import RoundDetails
from rummy.rules.table.visibility import Visibility


class RoundView(RoundDetails):
    number: int
    dealer: int
    wild_rank: str | None
    wilds: list[str]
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
    time_bank_ms: int
    entries: int
    rejoins_left: int
    offered_split: bool
    ready: bool
    bot: BotLevel | None
    owes: int | None  # the penalty of a player who is out of a round that has yet to be scored
    removed_for: RemovalReason | None
    commitment: str | None
    stand_in: bool
    former: list[FormerHolder]


class View(TypedDict):
    variant: str
    options: Options
    rules: int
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
    result: Result | None
    paused: bool
    paused_for: PauseReason | None
    resumes_at: str | None
    ready_by: str | None
    rejoin_total: int | None
    split_shares: list[int] | None
    waiting_on: list[int]
    rounds: int | None
    final_turn: bool
    wrong_declaration_points: int | None
    leave_points: int | None
    next_miss: costs.NextMiss | None
    elimination_total: int | None
    drop_eliminates: bool
    wrong_declaration_eliminates: bool
    miss_eliminates: bool


class PlayerSummary(TypedDict):
    seat: int
    id: str
    bot: BotLevel | None
    total: int
    state: PlayerState


class Summary(TypedDict):
    variant: str
    status: Status
    reference: str | None
    stacked: bool
    created_at: str
    ended_at: str | None
    players: list[PlayerSummary]
    winners: tuple[int, ...]
    round: int | None
    turn: TurnInfo | None
    paused: bool
    result: Result | None


def view(state: State, visibility: Visibility) -> View:
    you = None if visibility.seat is None else state.players[visibility.seat]
    moves = legal_moves(state, you.seat) if you else []
    next_miss = costs.next_miss(state, you) if you else None
    sit_out_points = next_miss["points"] if next_miss and next_miss["effect"] == "sits_out" else None
    drop_points = costs.drop_points(state) if "drop" in moves else None
    wrong_declaration_points = costs.wrong_declaration_points(state, you) if you else None
    return {
        "variant": state.variant,
        "options": state.options,
        "rules": state.rules_version,
        "reference": state.reference,
        "status": state.status,
        "version": state.version,
        "stacked": state.stacked,
        "created_at": state.created_at,
        "at": state.at,
        "round": _round(state, visibility) if state.round.number else None,
        "turn": turn_view(state),
        "players": [_player(state, player, visibility) for player in state.players],
        "you": visibility.seat,
        "legal_moves": moves,
        "drop_points": drop_points,
        "winners": state.winners,
        "result": result_of(state),
        "paused": state.paused is not None,
        "paused_for": state.paused,
        "ready_by": deadline(state) if state.status == "waiting" else None,
        "resumes_at": state.resumes_at,
        "rejoin_total": state.rejoin_total if state.may_rejoin else None,
        "split_shares": _split_shares(state),
        "waiting_on": waiting_on(state),
        "rounds": state.rules.rounds(state.options) if state.variant else None,  # a damaged log may name no variant
        "final_turn": state.status == "playing" and state.round.first_out is not None,
        "wrong_declaration_points": wrong_declaration_points,
        "leave_points": costs.removal_points(state, you) if you and "leave" in moves else None,
        "next_miss": next_miss,
        "elimination_total": state.rules.elimination_total(state.options) if state.variant else None,
        "drop_eliminates": costs.would_eliminate(state, you, drop_points),
        "wrong_declaration_eliminates": costs.would_eliminate(state, you, wrong_declaration_points),
        "miss_eliminates": costs.would_eliminate(state, you, sit_out_points),
    }


def summary(state: State) -> Summary:
    """Returns what a list of games shows of this one. All of it is public."""
    return {
        "variant": state.variant,
        "status": state.status,
        "reference": state.reference,
        "stacked": state.stacked,
        "created_at": state.created_at,
        "ended_at": state.ended_at,
        "players": [
            {"seat": each.seat, "id": each.id, "bot": each.bot, "total": each.total, "state": player_state(state, each)}
            for each in state.players
        ],
        "winners": state.winners,
        "round": state.round.number or None,
        "turn": turn_view(state),
        "paused": state.paused is not None,
        "result": result_of(state),
    }


def _split_shares(state: State) -> list[int] | None:
    is_open = state.scored and not state.ended and not state.rules.why_no_split(state)
    return state.rules.split_shares(state) if is_open else None


def turn_view(state: State) -> TurnInfo | None:
    if state.status != "playing":
        return None
    turn = state.turn
    return {"number": turn.number, "seat": turn.seat, "phase": state.phase, "deadline": turn.deadline}


def _round(state: State, visibility: Visibility) -> RoundView:
    table = state.round
    return {
        "number": table.number,
        "dealer": table.dealer,
        "wild_rank": table.wild_rank,
        "wilds": state.rules.wilds(state.options, table.wild_rank),
        "cut_card": table.cut_card,
        "stock_count": len(table.stock),
        "stock": table.stock if visibility.sees(None, state.version) else None,
        "discards": table.discards,
        "first_out": table.first_out,
        **state.rules.round_details(state),
    }


def _player(state: State, player: Player, visibility: Visibility) -> PlayerView:
    return {
        "seat": player.seat,
        "id": player.id,
        "state": player_state(state, player),
        "hand_count": len(player.hand),
        "hand": player.hand if player.shown or visibility.sees(player.seat, state.version) else None,
        "taken": player.taken,
        "turns": player.turns,
        "total": player.total,
        "misses": player.misses,
        "time_bank_ms": player.time_bank_ms,
        "entries": entries(state, player),
        "rejoins_left": state.rules.rejoins_left(state, player),
        "offered_split": player.seat in state.split_offers,
        "ready": player.ready,
        "bot": player.bot,
        "owes": costs.owes(state, player),
        "removed_for": player.removed_for,
        "commitment": player.commitment,
        "stand_in": is_stand_in(state, player),
        "former": former_holders(state, player.seat),
    }


def player_state(state: State, player: Player) -> PlayerState:
    if player.outcome == "sat_out" or (state.round.number and not player.hand):
        return player.gone or "sitting_out"
    return player.gone or player.outcome or "playing"
