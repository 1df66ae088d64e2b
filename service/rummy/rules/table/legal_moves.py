"""Which kinds of move a seat may make, and who still has a turn to come. Nothing here depends on a hidden card."""

from itertools import islice

from rummy.rules.table.commands import MOVE_TYPES, Move, MoveType
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import Player, State
from rummy.rules.table.times import read_time

MAX_TURNS_IN_A_ROUND = 500
_TABLE_MOVES = ("leave", "ready", "reveal")  # which every game has


def has_play_left(state: State, player: Player) -> bool:
    """Says whether the player is sure of another turn before the game ends for them."""
    if state.status == "waiting" or (state.status == "playing" and _has_turn_to_come(state, player)):
        return True
    return len(state.remaining) > 1 and state.rules.is_sure_of_another_round(state, player)


def _has_turn_to_come(state: State, player: Player) -> bool:
    return player.seat == state.turn.seat or player in turns_to_come(state)


def turns_to_come(state: State) -> list[Player]:
    """Lists who plays after this turn, once round the table, if nobody goes out meanwhile."""
    return list(islice(state.rules.next_to_play(state), max(0, MAX_TURNS_IN_A_ROUND - state.round.turns)))


def legal_moves(state: State, seat: int) -> list[MoveType]:
    player = state.players[seat]
    return [kind for kind in _candidates(state, player) if _why_not(state, player, kind) is None]


def _candidates(state: State, player: Player) -> tuple[MoveType, ...]:
    """Returns the kinds of move that are worth checking. Every view lists legal moves, so this skips the obvious."""
    if state.status != "playing" or state.paused:
        return MOVE_TYPES
    at_any_time: tuple[MoveType, ...] = ("leave", "offer_split") if state.scored else ("leave",)
    return (*state.rules.moves[state.phase], *at_any_time) if state.turn.seat == player.seat else at_any_time


def refusal_of(state: State, move: Move, at: str) -> Refusal | None:
    """Returns why that kind of move is refused, or None. A move for a turn that was missed is told how late it was."""
    player, expected = state.players[move.seat], move.expected_turn
    if move.type not in _TABLE_MOVES and (reason := state.rules.why_not_offered(state.options, move.type)):
        return Refusal("move_not_offered", reason)
    refused = _why_not(state, player, move.type)
    stale = expected is not None and (state.status != "playing" or expected != state.turn.number)
    if stale and not (refused and refused[0] in ("game_over", "game_paused")):
        refused = "stale_turn", f"Turn {expected} is not being played. Fetch the game and decide again."
    if refused is None:
        return None
    code, detail = refused
    if (miss := player.last_miss) and _is_for_missed_turn(state, move, miss.turn):
        late = read_time(at) - read_time(miss.deadline)
        missed = f"Turn {miss.turn} was missed: this move came {late / 1000:.3f} s after its deadline, {miss.deadline}."
        return Refusal(code, f"{missed} {detail}", deadline=miss.deadline, late_ms=late)
    return Refusal(code, detail)


def _is_for_missed_turn(state: State, move: Move, missed: int) -> bool:
    if not state.rules.has_turn_move(move.type):
        return False
    if move.expected_turn is not None:
        return move.expected_turn == missed
    has_new_turn = state.status == "playing" and state.turn.seat == move.seat
    return state.players[move.seat].misses > 0 and not has_new_turn


def why_no_leave(state: State, player: Player) -> str | None:
    """Returns why a player who is still in a live game may not leave it, or None if they may."""
    if len(state.remaining) == 1:
        return "The last player left has won, and stays."
    if state.rules_version >= 2 and not has_play_left(state, player):  # version 1 let a winner leave, and so lose
        return f"Seat {player.seat} may have no play left in this game, so it stays in until this round is scored."
    return None


def _why_no_split(state: State, player: Player) -> str | None:
    if reason := state.rules.why_no_split(state):
        return reason
    if player.seat in state.split_offers:
        return "This seat has already offered a split. Wait for the others."
    if state.status == "scoring":  # or a loser could race the scoring to take up an offer, and undo the winner's deal
        return "The round is being scored, and every offer lapses with that. Offer a split once it has been."
    if not has_play_left(state, player):  # or one who is as good as eliminated could still take a share
        return f"Seat {player.seat} may have no play left in this game, so it waits until this round is scored."
    return None


def _why_not(state: State, player: Player, kind: MoveType) -> tuple[str, str] | None:
    """Returns the code and detail of the refusal, or None if the move is legal."""
    if state.ended_at:
        return "game_over", "This game has ended. Start a new one."
    if player.gone and player.seat not in state.may_rejoin:
        return "not_your_turn", f"Seat {player.seat} was {player.gone} and has no more moves in this game."
    if kind == "leave" and not player.gone:
        return ("wrong_phase", reason) if (reason := why_no_leave(state, player)) else None
    if state.paused == "ruling":
        return "game_paused", "The operator has paused this game. Wait until it is resumed."
    if state.paused == "idle":
        resumes = kind == "ready" and not player.bot
        return (
            None if resumes else ("game_paused", "This game paused because nobody was playing. Send ready to resume.")
        )
    if player.gone:
        return None if kind in ("rejoin", "pass") else ("wrong_phase", "This seat was eliminated. Send rejoin or pass.")
    if kind == "offer_split":
        return ("wrong_phase", reason) if (reason := _why_no_split(state, player)) else None
    if kind in ("rejoin", "pass") and not state.rules.has_turn_move(kind):
        return "wrong_phase", "This seat is still in the game. Only an eliminated player is asked to rejoin or pass."
    if kind == "ready":
        return ("wrong_phase", "This seat is already ready.") if player.ready else None
    if kind == "reveal":
        if not player.has_to_reveal:
            return "wrong_phase", "This seat has no sealed entropy to reveal."
        return None if all(each.ready for each in state.players) else ("wrong_phase", "Wait until everyone is ready.")
    if state.in_break:
        return "wrong_phase", "The next deal waits for those who may rejoin."
    if state.status == "waiting":
        return "wrong_phase", "Nothing is dealt until every player has sent ready, and revealed any sealed entropy."
    if state.status == "scoring":
        return "wrong_phase", "The round is being scored. Wait for the next deal."
    if state.turn.seat != player.seat:
        return "not_your_turn", "It is another seat's turn. Wait for yours."
    return state.rules.why_not(state, kind)
