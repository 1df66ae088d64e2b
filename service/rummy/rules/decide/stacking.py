"""Checks that stacked cards could really be dealt."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rummy.rules.cards import Card, full_pack
from rummy.rules.commands import StackedRound
from rummy.rules.options import Options
from rummy.rules.refusal import invalid
from rummy.rules.variants import Variant


def check_pack_holds(cards: Iterable[Card], options: Options, field: str) -> None:
    pack = Counter(full_pack(options["decks"], options["jokers_per_deck"]))
    for card, count in Counter(cards).items():
        if count > pack[card]:
            raise invalid(field, f"Has {count} of {card}, but with these options the pack holds {pack[card]}.")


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
        room = len(full_pack(options["decks"], options["jokers_per_deck"])) - seats * size - cuts - 1
        if len(stacked.get("stock") or []) > room:
            raise invalid(f"{field}.stock", f"Only {room} cards are left for the stock after this deal.")
        check_pack_holds(stacked_cards(stacked, range(seats)), options, field)
