"""Which kinds of move a seat may make. Nothing here depends on a hidden card."""

from rummy.rules.commands import MOVE_TYPES, MoveType
from rummy.rules.refusal import Refusal
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS


def legal_moves(state: State, seat: int) -> list[MoveType]:
    player = state.players[seat]
    return [kind for kind in MOVE_TYPES if _why_not(state, player, kind) is None]


def require_legal(state: State, seat: int, kind: MoveType, expected_turn: int | None = None) -> None:
    stale = expected_turn is not None and (state.status != "playing" or expected_turn != state.turn.number)
    if stale and not state.ended:
        raise Refusal("stale_turn", f"Turn {expected_turn} is not being played. Fetch the game and decide again.")
    if refused := _why_not(state, state.players[seat], kind):
        raise Refusal(*refused)


def _why_not(state: State, player: Player, kind: MoveType) -> tuple[str, str] | None:
    """The code and detail of the refusal, or None if the move is legal."""
    if state.ended_at:
        return "game_over", "This game has ended. Start a new one."
    if player.gone:
        return "not_your_turn", f"Seat {player.seat} was {player.gone} and has no more moves in this game."
    if kind == "leave":
        return ("wrong_phase", "The last player left has won, and stays.") if len(state.remaining) == 1 else None
    if kind == "ready":
        return ("wrong_phase", "This seat is already ready.") if player.ready else None
    if state.status == "waiting":
        return "wrong_phase", "Nothing is dealt until every player has sent ready."
    if state.status == "scoring":
        return "wrong_phase", "The round is being scored. Wait for the next deal."
    if state.turn.seat != player.seat:
        return "not_your_turn", "It is another seat's turn. Wait for yours."
    return _why_not_in_own_turn(state, kind)


def _why_not_in_own_turn(state: State, kind: MoveType) -> tuple[str, str] | None:
    if kind in ("discard", "declare"):
        return None if state.drawn else ("wrong_phase", "Draw a card first.")
    variant = VARIANTS[state.variant]
    if kind == "drop" and (reason := variant.why_no_drop(state)):
        return "drop_not_allowed", f"{reason} Play on, or leave the game."
    if state.drawn:
        return "wrong_phase", "You have drawn this turn. Discard or declare."
    if kind == "draw_discard" and not variant.may_take_discard(state):
        return "discard_not_available", "A wild that a player discarded cannot be taken. Draw from the stock."
    return None
