import random
from collections import Counter

import pytest

from rummy.rules.cards.notation import DECK, JOKER, RANKS, UnreadableCard, full_pack, read_card, read_rank, without

SUIT_SPELLINGS = {"S": "Ss♠♤", "H": "Hh♥♡❤", "D": "Dd♦♢", "C": "Cc♣♧"}
ODDITIES = "AaTtJjKk0123910SsHhdc♠♥♢ \t\n\x00\x1b\ufe0f\u200b\u202e\ud800ßﬆ１０Ｋ🃏,-_'\"\\%{}"


def test_a_pack_has_each_card_once_a_deck_and_its_jokers():
    assert len(set(DECK)) == 52
    assert Counter(full_pack(3, 2)) == {**dict.fromkeys(DECK, 3), JOKER: 6}
    assert JOKER not in full_pack(2, 0)


def test_a_pack_starts_in_the_published_order():
    deck = [rank + suit for suit in "SHDC" for rank in "A23456789TJQK"]
    assert full_pack(2, 1) == [*deck, "JK", *deck, "JK"]


def test_every_card_is_read_however_it_is_typed():
    rng = random.Random(1)
    for card in DECK * 40:
        rank = rng.choice([card[0], card[0].lower(), *(["10", "１０"] if card[0] == "T" else [])])
        parts = [rank, rng.choice(SUIT_SPELLINGS[card[1]]) + rng.choice(["", "\ufe0f"])]
        rng.shuffle(parts)
        text = rng.choice(["", " ", "\ufeff"]) + rng.choice(["", " ", "\xa0"]).join(parts) + rng.choice(["", "\r\n"])
        assert read_card(text) == card, text


@pytest.mark.parametrize("text", ["JK", "jk", " Joker ", "🃏", "🃏\ufe0f"])
def test_a_joker_is_read_however_it_is_typed(text):
    assert read_card(text) == JOKER


@pytest.mark.parametrize("text", ["", " ", "7", "S", "1S", "11S", "0S", "01S", "S01", "7X", "KJ", "7SS", "7S 8S"])
def test_text_that_names_no_card_is_refused_by_name(text):
    with pytest.raises(UnreadableCard, match="is not a card") as refusal:
        read_card(text)
    assert repr(text) in str(refusal.value)


@pytest.mark.parametrize(("text", "rank"), [("A", "A"), ("q", "Q"), (" 10 ", "T"), ("t", "T"), ("７", "7")])
def test_a_rank_is_read_however_it_is_typed(text, rank):
    assert read_rank(text) == rank


@pytest.mark.parametrize("text", ["", "1", "11", "23", "JK", "7S"])
def test_text_that_names_no_rank_is_refused(text):
    with pytest.raises(UnreadableCard, match="is not a rank"):
        read_rank(text)


@pytest.mark.parametrize(("read", "known"), [(read_card, {*DECK, JOKER}), (read_rank, set(RANKS))])
def test_any_text_is_either_read_or_refused_in_a_short_printable_message(read, known):
    rng = random.Random(2)
    outcomes = Counter()
    for _ in range(10_000):
        length = rng.choice([1, 2, 2, 3, 4, 40])
        text = "".join(
            rng.choice(ODDITIES) if rng.random() < 0.9 else chr(rng.randrange(0x110000)) for _ in range(length)
        )
        try:
            assert read(text) in known
            outcomes["read"] += 1
        except UnreadableCard as refusal:
            assert str(refusal).isprintable() and len(str(refusal)) < 450
            outcomes["refused"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 100


def test_very_long_text_is_refused_and_not_echoed_whole():
    with pytest.raises(UnreadableCard) as refusal:
        read_card("7S" + " " * 1_000_000)
    assert len(str(refusal.value)) < 200


def test_taking_a_card_from_a_hand_takes_one_copy_and_keeps_the_order():
    assert without(("7S", "JK", "7S", "2D"), "7S") == ("JK", "7S", "2D")
