from tests.support.staging import thirteen_card, win_round


def test_one_deal_is_the_whole_game_and_the_winner_gains_what_the_others_lose():
    table = thirteen_card("points", 3, winners=[1])
    assert win_round(table, 1)[-1]["data"] == {"winners": [1], "totals": [-32, 64, -32]}


def test_two_players_may_drop():
    table = thirteen_card("points")
    table.move("drop")
    assert table.score()[-1]["data"] == {"winners": [1], "totals": [-20, 20]}
