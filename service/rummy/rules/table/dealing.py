"""Deals a round, from the shuffle and from any cards that a sandbox game has stacked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from math import ceil

from rummy.rules.cards.notation import Card, Pack, full_pack
from rummy.rules.table.clock import reading_seconds
from rummy.rules.table.commands import StackedRound
from rummy.rules.table.decision import Decision
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import RoundDealt
from rummy.rules.table.refusal import invalid
from rummy.rules.table.state import Player, State
from rummy.rules.table.turns import begin_turn
from rummy.rules.table.variant import Variant

# Between turns the stock and the discards always add up to what the deal left. One card must stay on the discards,
# so with two there is always another to draw.
_FEWEST_UNDEALT = 2


def check_pack_is_enough(variant: Variant, options: Options, seats: int) -> None:
    pack, size = variant.pack(options), variant.hand_size(variant.last_round(options))
    held, needed = len(full_pack(*pack)), seats * size + variant.cuts_a_card(options) + _FEWEST_UNDEALT
    if held < needed:
        decks = ceil(needed / len(full_pack(1, pack.jokers_per_deck)))
        raise invalid(
            "options.decks",
            f"{seats} players with hands of {size} need {needed} cards, and this pack has {held}. Use {decks} decks.",
        )


def check_pack_holds(cards: Iterable[Card], pack: Pack, field: str) -> None:
    held = Counter(full_pack(*pack))
    for card, count in Counter(cards).items():
        if count > held[card]:
            raise invalid(field, f"Has {count} of {card}, but with these options the pack holds {held[card]}.")


def stacked_cards(stacked: StackedRound, seats: Iterable[int]) -> list[Card]:
    hands = [card for seat in seats for card in stacked_hand(stacked, seat)]
    return (
        hands + [card for card in (stacked.get("cut"), stacked.get("discard")) if card] + (stacked.get("stock") or [])
    )


def stacked_hand(stacked: StackedRound, seat: int) -> list[Card]:
    hands = stacked.get("hands") or []
    return list(hands[seat] or []) if seat < len(hands) else []


def check_stacked_rounds(rounds: Sequence[StackedRound], variant: Variant, options: Options, seats: int) -> None:
    if len(rounds) > variant.last_round(options):
        raise invalid("stacked_rounds", f"This game has at most {variant.last_round(options)} rounds.")
    cuts = variant.cuts_a_card(options)
    for index, stacked in enumerate(rounds):
        field, size = f"stacked_rounds.{index}", variant.hand_size(index + 1)
        if len(stacked.get("hands") or []) > seats:
            raise invalid(f"{field}.hands", f"This table has only {seats} seats.")
        for seat in range(seats):
            if len(stacked_hand(stacked, seat)) > size:
                raise invalid(f"{field}.hands.{seat}", f"Round {index + 1} deals {size} cards to a hand.")
        if stacked.get("cut") and not cuts:
            raise invalid(f"{field}.cut", "No card is cut in this game.")
        room = len(full_pack(*variant.pack(options))) - seats * size - cuts - 1
        if len(stacked.get("stock") or []) > room:
            raise invalid(f"{field}.stock", f"Only {room} cards are left for the stock after this deal.")
        check_pack_holds(stacked_cards(stacked, range(seats)), variant.pack(options), field)


def deal(decision: Decision, players: list[Player]) -> None:
    """Deals from the top of the shuffled pack: each hand in seat order, the cut, the first discard, and the stock."""
    state, variant = decision.state, decision.state.rules
    number, seats = len(state.scored) + 1, [player.seat for player in players]
    dealer = _dealer(decision, seats)

    stacked = state.stacked_rounds[number - 1] if number <= len(state.stacked_rounds) else {}
    unstacked = full_pack(*variant.pack(state.options))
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
    begin_turn(decision, _next_of(state, dealer, seats), variant.first_phase, reading_seconds(state))


def _dealer(decision: Decision, seats: list[int]) -> int:
    state = decision.state
    if state.scored:
        return state.round.dealer if state.rules.dealer_stays(state) else _next_of(state, state.round.dealer, seats)
    chosen = state.options["first_dealer"]
    return decision.shuffler("dealer").below(len(state.players)) if chosen is None else chosen


def _next_of(state: State, seat: int, seats: list[int]) -> int:
    return next(player.seat for player in state.clockwise_from(seat) if player.seat in seats)
