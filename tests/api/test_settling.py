"""The recipe in docs/developers/settling.md, run as it stands there on the results of real games."""

import json
import re
from contextlib import closing
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.http_game import HttpGame, ok
from tests.support.staging import won_by_seat

PAGE = (Path(__file__).parents[2] / "docs/developers/settling.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
PLAYERS = [{"id": "asha"}, {"id": "bo"}]


@pytest.fixture(scope="module")
def recipe():
    names = {}
    exec(BLOCKS["python"], names)
    return SimpleNamespace(**names)


def balances(recipe, results, amounts_of=None):
    """`results` are pairs of a game and its result."""
    with closing(recipe.open_wallet(":memory:")) as wallet:
        for game, result in results:
            recipe.settle(wallet, game.id, result, amounts_of or recipe.by_points)
        return dict(wallet.execute("SELECT * FROM balances"))


def dropped(client):
    game = HttpGame(client, "points", PLAYERS)
    game.move(0, "drop")
    return game, game.wait_for("finished")["result"]


def test_the_result_on_the_page_is_a_real_one(client):
    assert dropped(client)[1] == json.loads(BLOCKS["json"])


def test_late_rulings_are_settled_once_in_whatever_order_they_arrive(client, recipe):
    game, first = dropped(client)
    adjusted = ok(game.rule("adjust", seat=0, from_seat=1, amount=25))["result"]
    assert ok(game.rule("note"))["result"] == adjusted
    void = ok(game.rule("void"))["result"]
    for results, asha in (([first], -20), ([first, adjusted], 5), ([first, adjusted, void], 0)):
        for order in permutations([*results, first]):
            assert balances(recipe, [(game, result) for result in order]) == {"asha": asha, "bo": -asha}


def test_live_aborted_and_staged_games_pay_nothing(client, recipe):
    live, aborted = (HttpGame(client, "points", PLAYERS) for _ in range(2))
    ok(aborted.rule("adjust", seat=0, from_seat=1, amount=50))
    ok(aborted.rule("abort"))
    staged = HttpGame(client, "points", PLAYERS, stacked=[won_by_seat(0)])
    staged.move(0, "drop")
    staged.wait_for("finished")
    results = [dropped(client), dropped(client), *((game, game.view()["result"]) for game in (live, aborted, staged))]
    assert balances(recipe, results) == {"asha": -40, "bo": 40}


def test_a_pot_goes_to_the_winner_and_comes_back_after_a_void(client, recipe):
    game = HttpGame(client, "pool", [PLAYERS[0], {"id": "robot", "bot": "easy"}])
    game.move(0, "leave")
    results = [(game, game.wait_for("finished")["result"])]
    assert balances(recipe, results, recipe.by_place) == {"asha": -100, "house": 100}
    results.append((game, ok(game.rule("void"))["result"]))
    assert balances(recipe, results, recipe.by_place) == {"asha": 0, "house": 0}


def test_a_shared_pot_loses_nothing_to_rounding(recipe):
    result = {"standings": [{"place": place} for place in (4, 1, 1, 1)]}
    assert recipe.by_place(result) == [-100, 34, 33, 33]
