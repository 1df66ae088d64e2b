"""Three Thirteen for two to eight, and the pack that each table needs."""

import pytest

from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, verified
from tests.support.staging import refusal
from tests.support.table import Table


@pytest.mark.parametrize(("players", "decks"), [(2, 2), (6, 2), (7, 3), (8, 3)])
def test_seven_or_eight_players_get_three_decks(players, decks):
    assert Table("three_thirteen", players).state.options["decks"] == decks


@pytest.mark.parametrize(
    ("players", "options", "detail"),
    [
        (4, {"decks": 1, "jokers_per_deck": 1}, "need 54 cards, and this pack has 53. Use 2 decks."),
        (8, {"decks": 2, "jokers_per_deck": 0}, "need 106 cards, and this pack has 104. Use 3 decks."),
        (8, {"decks": 1, "rounds": 5}, "hands of 7 need 58 cards, and this pack has 54. Use 2 decks."),
    ],
)
def test_a_pack_that_is_too_small_is_refused_with_the_number_needed(players, options, detail):
    with refusal("invalid_request") as raised:
        Table("three_thirteen", players, **options)
    assert detail in raised.value.detail


@pytest.mark.parametrize(
    ("players", "options"),
    [(2, {"decks": 1, "rounds": 3}), (5, {"decks": 1, "jokers_per_deck": 0, "rounds": 8}), (8, {"rounds": 2})],
)
def test_the_smallest_and_largest_tables_and_the_tightest_pack_play_out_and_verify(players, options):
    table = Table("three_thirteen", players, **options).play_out("hard" if players == 2 else "easy")
    assert len(table.state.scored) == options["rounds"]
    for visibility in (None, Visibility()):
        assert verified(table.bundle(KEYRING, visibility)).reason is None


@pytest.mark.parametrize(("players", "options"), [(2, {}), (7, {}), (3, {"decks": 1})])
def test_an_older_game_cannot_have_had_such_a_table(players, options):
    with refusal("invalid_request"):
        Table("three_thirteen", players, rules=2, **options)
