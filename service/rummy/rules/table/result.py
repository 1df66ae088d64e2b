"""How a game came out: enough to settle it with no knowledge of the rules."""

from typing import Literal, TypeAlias, TypedDict, get_args

from rummy.rules.table.commands import BotLevel
from rummy.rules.table.holders import is_stand_in
from rummy.rules.table.payloads import AbortReason
from rummy.rules.table.state import Player, State
from rummy.rules.table.variant import SettleBy

ResultStatus: TypeAlias = Literal["finished", "aborted", "void"]
ResultReason: TypeAlias = Literal["played_out", "last_left", AbortReason, "split"]

RESULT_STATUSES: tuple[ResultStatus, ...] = get_args(ResultStatus)
RESULT_REASONS: tuple[ResultReason, ...] = get_args(ResultReason)


class Standing(TypedDict):
    seat: int
    id: str
    bot: BotLevel | None
    place: int | None
    total: int
    net: int
    state: Literal["playing", "eliminated", "removed"]
    entries: int  # how many stakes the player owes
    shares: int  # of the pot
    stand_in: bool  # a bot held the seat under a human's id


class Result(TypedDict):
    revision: int
    status: ResultStatus
    reason: ResultReason
    stacked: bool
    variant: str
    reference: str | None
    settle_by: SettleBy
    standings: list[Standing]


def result_of(state: State) -> Result | None:
    """Returns the game's result as it stands, or None while the game is live."""
    if not state.ended:
        return None
    status, reason = _ending(state)
    counts = status == "finished"
    ranks = [_rank(state, player) for player in state.players]
    standings: list[Standing] = [
        {
            "seat": player.seat,
            "id": player.id,
            "bot": player.bot,
            "place": 1 + sum(other < rank for other in ranks) if counts else None,
            "total": player.total,
            "net": player.total - state.starting_total if counts else 0,
            "state": player.gone or "playing",
            "entries": entries(state, player) if counts else 0,
            "shares": _shares(state, player) if counts else 0,
            "stand_in": is_stand_in(state, player),
        }
        for player, rank in zip(state.players, ranks, strict=True)
    ]
    return {
        "revision": state.revision,
        "status": status,
        "reason": reason,
        "stacked": state.stacked,
        "variant": state.variant,
        "reference": state.reference,
        "settle_by": state.rules.settle_by,
        "standings": standings,
    }


def entries(state: State, player: Player) -> int:
    """Returns how many stakes the seat has put in the pot."""
    return 1 + sum(rejoin["seat"] == player.seat for rejoin in state.rejoins)


def _shares(state: State, player: Player) -> int:
    return state.shares[player.seat] if state.shares else int(player.seat in state.winners)


def _ending(state: State) -> tuple[ResultStatus, ResultReason]:
    if state.void:
        return "void", "ruling"
    if state.aborted_for:
        return "aborted", state.aborted_for
    if state.shares:
        return "finished", "split"
    # To outlast the others in Pool is to play it out.
    outlasted = max(state.players, key=lambda player: player.gone_since).gone == "eliminated"
    return "finished", "last_left" if len(state.remaining) == 1 and not outlasted else "played_out"


def _rank(state: State, player: Player) -> tuple[int, ...]:
    """Returns a key that sorts the players from first place to last."""
    if player.seat in state.winners:
        return (0,)
    if state.rules_version < 3 and player.gone == "removed":  # they shared the last place
        return (3,)
    stage = 1 if state.rules_version >= 3 and player.seat in state.rules.tie_breakers(state) else 2
    if player.gone:
        return stage, 1, -player.gone_since
    return stage, 0, -player.total if state.rules.highest_wins else player.total
