"""What an operator may do to a game. Each act is a new event that names the key behind it."""

from typing import assert_never

from rummy.rules.commands import MakeRuling, ReissueToken, RulingKind
from rummy.rules.decide.decision import Decision
from rummy.rules.decide.leaving import remove_player
from rummy.rules.events.data import RulingMade
from rummy.rules.legal_moves import require_legal
from rummy.rules.refusal import Refusal, invalid

MAX_RULINGS = 200
MAX_REISSUES = 1000

# The optional fields that each kind takes.
_FIELDS: dict[RulingKind, tuple[str, ...]] = {
    "note": ("seat",),
    "adjust": ("seat", "amount", "from_seat"),
    "remove": ("seat",),
    "abort": (),
}


def make_ruling(decision: Decision, ruling: MakeRuling) -> None:
    state = decision.state
    _check_fields(ruling, len(state.players))
    # A game can always be aborted, and only once.
    if ruling.kind != "abort" and len(state.rulings) >= MAX_RULINGS:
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
        case "note":
            decision.emit("ruling_made", "operator", data)
        case "adjust":
            totals = _adjusted_totals(decision, ruling)
            for player, total in zip(state.players, totals, strict=True):
                player.total = total
            winners = decision.variant.winners(state) if state.status == "finished" else []
            decision.emit("ruling_made", "operator", {**data, "totals": totals, "winners": winners})
        case "remove":
            seat = _required("seat", ruling.seat)
            if state.players[seat].gone and not state.ended:
                raise invalid("seat", f"Seat {seat} is already out of the game.")
            require_legal(state, seat, "leave")
            decision.emit("ruling_made", "operator", data)
            remove_player(decision, seat, "operator", "ruling")
        case "abort":
            if state.ended:
                raise Refusal("game_over", "This game has ended. It still takes notes and adjustments.")
            decision.emit("ruling_made", "operator", data)
            decision.emit("game_aborted", "operator", {"reason": "ruling"})
        case _:
            assert_never(ruling.kind)


def _check_fields(ruling: MakeRuling, seats: int) -> None:
    for field, value in (("seat", ruling.seat), ("amount", ruling.amount), ("from_seat", ruling.from_seat)):
        if value is None:
            continue
        if field not in _FIELDS[ruling.kind]:
            raise invalid(field, f"A ruling of kind {ruling.kind} takes no {field}.")
        if field != "amount" and value not in range(seats):
            raise invalid(field, f"Must be a seat at this table, 0 to {seats - 1}.")


def _adjusted_totals(decision: Decision, ruling: MakeRuling) -> list[int]:
    totals, amount, variant = decision.state.totals, _required("amount", ruling.amount), decision.variant
    totals[_required("seat", ruling.seat)] += amount
    if variant.losers_pay_winner:
        if ruling.from_seat in (None, ruling.seat):
            raise invalid("from_seat", f"In {variant.title} the amount comes from another seat. Name it.")
        totals[_required("from_seat", ruling.from_seat)] -= amount
    elif ruling.from_seat is not None:
        raise invalid("from_seat", f"In {variant.title} an adjustment changes one total. Leave this out.")
    return totals


def _required(field: str, value: int | None) -> int:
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
