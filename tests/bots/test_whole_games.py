import pytest

from benchmarks.bots import NO_WILDS, against_easy, play
from rummy.bots import choose_move
from tests.support.table import Table


@pytest.mark.parametrize(
    ("variant", "seats", "options"),
    [
        ("deals", 2, NO_WILDS),
        ("points", 6, {"decks": 4, "jokers_per_deck": 2, "max_set_size": 13, "max_points": 1}),
        ("deals", 3, {"deals": 2, "tie_break": True, "wild_joker": False}),
        ("pool", 2, {"limit": 201, "decks": 3}),
        ("three_thirteen", 3, {"limit_wilds": True, "ace_high": True, "decks": 4}),
        ("three_thirteen", 3, {"limit_wilds": True, "wild_rank_always_wild": True, "rounds": 6}),
        ("deals", 3, {"take_discarded_wilds": True}),
        ("three_thirteen", 6, {"jokers_per_deck": 0, "rounds": 4}),
    ],
)
def test_bots_finish_every_kind_of_game_without_a_wrong_declaration_or_the_turn_limit(variant, seats, options):
    table = play(variant, ["easy", "hard"] * (seats // 2) + ["hard"] * (seats % 2), "test", **options)
    logged = [event["data"] for event in table.events]
    assert table.state.status == "finished"
    assert {data["verdict"] for data in logged if "verdict" in data} == {"valid"}
    assert {data["round_over"] for data in logged if "round_over" in data} <= {"declared", "last_left"}


def test_hard_beats_easy_over_a_few_swapped_deals():
    assert against_easy("deals", 2, 25, deals=1)["hard_wins_percent"]["mean"] >= 60


@pytest.mark.parametrize("level", ["easy", "hard"])
@pytest.mark.parametrize("draw", ["draw_stock", "draw_discard"])
@pytest.mark.parametrize("variant", ["points", "three_thirteen"])
def test_a_bot_finishes_the_turn_of_a_seat_that_it_takes_over_after_the_draw(variant, draw, level):
    table = Table(variant, 3, seed=draw)
    table.move(draw)
    table.rule("substitute", seat=0, player={"id": "stand-in", "bot": level})
    assert table.state.players[0].bot == level
    table.do(choose_move(level, table.view(0)))
    assert table.state.turn.seat == 1
