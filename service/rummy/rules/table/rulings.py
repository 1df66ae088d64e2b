"""What an operator may do to a game. Each act is a new event that names the key behind it."""

from typing import TypeVar, assert_never

from rummy.rules.table import timeouts
from rummy.rules.table.clock import deadline, full_time_from, waiting_on
from rummy.rules.table.commands import MakeRuling, NewPlayer, ReissueToken, RulingKind
from rummy.rules.table.decision import Decision
from rummy.rules.table.legal_moves import has_play_left, why_no_leave
from rummy.rules.table.payloads import RulingMade, SeatedPlayer
from rummy.rules.table.refusal import Refusal, invalid
from rummy.rules.table.seating import deal_if_ready
from rummy.rules.table.state import Player, State
from rummy.rules.table.turns import remove_player

_T = TypeVar("_T")

MAX_RULINGS = 200
MAX_REISSUES = 1000

# The optional fields that each kind takes.
_FIELDS: dict[RulingKind, tuple[str, ...]] = {
    "note": ("seat",),
    "adjust": ("seat", "amount", "from_seat"),
    "remove": ("seat",),
    "abort": (),
    "void": (),
    "pause": (),
    "resume": (),
    "extend": ("seconds",),
    "substitute": ("seat", "player"),
}
# These kinds do not count towards MAX_RULINGS: a game could be stuck without them, and none can be repeated at will.
_UNLIMITED = ("abort", "void", "resume")


def make_ruling(decision: Decision, ruling: MakeRuling) -> None:
    state = decision.state
    _check_fields(ruling, len(state.players))
    _check_status(state, ruling.kind)
    if ruling.kind not in _UNLIMITED and sum(each["actor"] == "operator" for each in state.rulings) >= MAX_RULINGS:
        raise Refusal("limit_reached", f"A game takes at most {MAX_RULINGS} rulings.")

    data: RulingMade = {
        "kind": ruling.kind,
        "reason": ruling.reason,
        "key_id": ruling.key_id,
        "seat": ruling.seat,
        "amount": ruling.amount,
        "from_seat": ruling.from_seat,
    }
    match ruling.kind:
        case "note" | "void":
            decision.emit("ruling_made", "operator", data)
        case "adjust":
            totals = _adjusted_totals(decision, ruling)
            winners = _winners_with(decision, totals) if state.status == "finished" else []
            decision.emit("ruling_made", "operator", {**data, "totals": totals, "winners": winners})
        case "remove":
            player = _player_still_in(state, ruling)
            if reason := why_no_leave(state, player):
                raise Refusal("wrong_phase", reason)
            decision.emit("ruling_made", "operator", data)
            remove_player(decision, player.seat, "operator", "ruling")
        case "abort":
            decision.emit("ruling_made", "operator", data)
            decision.emit("game_aborted", "operator", {"reason": "ruling"})
        case "pause":
            timeouts.pause(decision, data)
        case "resume":
            timeouts.resume(decision, "operator", data)
        case "extend":
            timeouts.extend(decision, data, _required("seconds", ruling.seconds))
        case "substitute":
            substitute(decision, data, _player_still_in(state, ruling), _required("player", ruling.player))
        case _:
            assert_never(ruling.kind)


def _check_fields(ruling: MakeRuling, seats: int) -> None:
    for field in ("seat", "amount", "from_seat", "seconds", "player"):
        if (value := getattr(ruling, field)) is None:
            continue
        if field not in _FIELDS[ruling.kind]:
            raise invalid(field, f"A ruling of kind {ruling.kind} takes no {field}.")
        if field in ("seat", "from_seat") and value not in range(seats):
            raise invalid(field, f"Must be a seat at this table, 0 to {seats - 1}.")


def _check_status(state: State, kind: RulingKind) -> None:
    if kind == "note":
        return
    if state.void:
        raise Refusal("game_over", "This game is void, and that is final. It still takes notes.")
    if kind == "void":
        if state.status == "aborted":
            raise Refusal("game_over", "This game was aborted, so it has no result to void.")
        if not state.ended:
            raise Refusal("wrong_phase", "Only a finished game can be voided. Abort a live one.")
    elif state.ended and kind != "adjust":
        voiding = ", and it can be voided" if state.status == "finished" else ""
        raise Refusal("game_over", f"This game has ended. It still takes notes and adjustments{voiding}.")


def _player_still_in(state: State, ruling: MakeRuling) -> Player:
    player = state.players[_required("seat", ruling.seat)]
    if player.gone:
        raise invalid("seat", f"Seat {player.seat} is already out of the game.")
    return player


def _adjusted_totals(decision: Decision, ruling: MakeRuling) -> list[int]:
    totals, amount, variant = decision.state.totals, _required("amount", ruling.amount), decision.state.rules
    totals[_required("seat", ruling.seat)] += amount
    if variant.losers_pay_winner:
        if ruling.from_seat in (None, ruling.seat):
            raise invalid("from_seat", f"In {variant.title} the amount comes from another seat. Name it.")
        totals[_required("from_seat", ruling.from_seat)] -= amount
    elif ruling.from_seat is not None:
        raise invalid("from_seat", f"In {variant.title} an adjustment changes one total. Leave this out.")
    return totals


def _winners_with(decision: Decision, totals: list[int]) -> list[int]:
    if decision.state.shares:  # a split stands as it was agreed
        return list(decision.state.winners)
    adjusted = decision.state.copy()
    for player, total in zip(adjusted.players, totals, strict=True):
        player.total = total
    return decision.state.rules.winners(adjusted)


def _required(field: str, value: _T | None) -> _T:
    if value is None:
        raise invalid(field, "This kind of ruling needs it.")
    return value


def reissue_token(decision: Decision, command: ReissueToken) -> None:
    state, seat = decision.state, command.seat
    if seat is not None and seat not in range(len(state.players)):
        raise Refusal("not_found", f"This table has seats 0 to {len(state.players) - 1}.")
    if seat is not None and state.players[seat].bot:
        raise invalid("seat", f"Seat {seat} is a bot, which has no token.")
    if len(state.reissues) >= MAX_REISSUES:
        raise Refusal("limit_reached", f"A game's tokens can be reissued at most {MAX_REISSUES} times.")
    decision.emit("token_reissued", "operator", {"seat": seat, "key_id": command.key_id})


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
    elif state.rules_version >= 3 and not state.paused and player.seat in waiting_on(state):
        decision.set_deadline(None)  # with no clock, this is what tells them of their turn


def _check(state: State, player: Player, new: SeatedPlayer) -> None:
    if (new["id"], new["bot"]) == (player.id, player.bot):
        raise invalid("player", f"That player already holds seat {player.seat}. For a new token, reissue it.")
    for holder in state.holders:
        if holder.id == new["id"] and holder.seat != player.seat:
            raise invalid("player.id", f"That id has held seat {holder.seat} in this game, and may know its cards.")
    if player.has_to_reveal:
        # To drop or replace a commitment would be to choose between deals.
        raise Refusal("wrong_phase", f"Only its holder can reveal seat {player.seat}'s entropy. Wait until they have.")
    is_revealing = all(each.ready for each in state.players) and any(each.has_to_reveal for each in state.players)
    if state.rules_version >= 3 and is_revealing and not new["bot"]:
        # A newcomer adds entropy, and could choose it to suit what has been revealed.
        raise Refusal("wrong_phase", "The players are revealing their entropy. A human can take a seat after the deal.")
    is_handed_back = new["id"] == player.id and not new["bot"]
    if not is_handed_back and not has_play_left(state, player):
        detail = (
            f"Seat {player.seat} may have no play left in this game, so its result stays with the one who earned it."
        )
        raise Refusal("wrong_phase", detail)
