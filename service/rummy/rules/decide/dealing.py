"""Dealing a round."""

from itertools import islice

from rummy.rules.cards import full_pack
from rummy.rules.decide.decision import Decision
from rummy.rules.decide.stacking import stacked_cards, stacked_hand
from rummy.rules.decide.turns import begin_turn
from rummy.rules.events.data import RoundDealt
from rummy.rules.state import Player, State


def deal(decision: Decision, players: list[Player]) -> None:
    """From the top of the shuffled pack: each hand in seat order, the cut, the first discard, and the stock."""
    state, variant = decision.state, decision.variant
    number, seats = len(state.scored) + 1, [player.seat for player in players]
    dealer = _next_of(state, state.round.dealer, seats) if state.scored else _first_dealer(decision)

    stacked = state.stacked_rounds[number - 1] if number <= len(state.stacked_rounds) else {}
    unstacked = full_pack(state.options["decks"], state.options["jokers_per_deck"])
    for card in stacked_cards(stacked, seats):
        unstacked.remove(card)
    pack = iter(decision.shuffler(f"deal:{number}").shuffled(unstacked))

    size = variant.hand_size(number)
    for seat in seats:
        hand = stacked_hand(stacked, seat)
        hand.extend(islice(pack, size - len(hand)))
        decision.emit("hand_dealt", "referee", {"seat": seat, "count": size}, {"cards": hand})
    cut_card = (stacked.get("cut") or next(pack)) if variant.cuts_a_card(state.options) else None
    discard = stacked.get("discard") or next(pack)
    stock = [*(stacked.get("stock") or []), *pack]
    data: RoundDealt = {
        "round": number,
        "dealer": dealer,
        "wild_rank": variant.wild_rank(number, cut_card),
        "cut_card": cut_card,
        "discard": discard,
        "stock_count": len(stock),
    }
    decision.emit("round_dealt", "referee", data, {"stock": stock})
    begin_turn(decision, _next_of(state, dealer, seats), state.options["round_break_seconds"] if number > 1 else 0)


def _first_dealer(decision: Decision) -> int:
    chosen = decision.state.options["first_dealer"]
    return decision.shuffler("dealer").below(len(decision.state.players)) if chosen is None else chosen


def _next_of(state: State, seat: int, seats: list[int]) -> int:
    return next(player.seat for player in state.clockwise_from(seat) if player.seat in seats)
