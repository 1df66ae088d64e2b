"""docs/formats.md is enough to redo a game's cards. Its code shares nothing with the service's."""

import hmac
import json
import re
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from rummy.rules.cards.shuffle import Shuffler
from rummy.rules.table.commands import Move
from tests.support.forging import KEYRING, eventful_game, find
from tests.support.table import Table

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "formats.md").read_text(encoding="utf-8")


def json_examples(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", text, re.DOTALL)]


@pytest.fixture(scope="module")
def recipe():
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names := {})
    return SimpleNamespace(**names)


@pytest.mark.parametrize("column", [0, 1])
def test_the_vectors_are_what_the_recipe_and_the_service_both_give(recipe, column):
    section = PAGE.partition("### Shuffle vectors")[2].partition("##")[0]
    seed = re.search(r"seed\s`(.*?)`", section)[1]
    rows = [re.findall(r" \| `(.*?)`", line) for line in section.splitlines()]
    listed, key, words, large, dealer, top, stock = (row[column] for row in rows if len(row) == 2)
    entropy, spades = json.loads(listed), [f"{rank}S" for rank in "A2345678"]

    def both(label):
        return recipe.words(seed, entropy, label), Shuffler(seed, entropy, label)

    assert hmac.digest(bytes.fromhex(seed), listed.encode(), "sha256").hex() == key
    assert list(islice(both("deal:1")[0], 3)) == [int(word) for word in words.split()]
    for label, count, expected in (("deal:1", 3_000_000_000, large), ("dealer", len(entropy), dealer)):
        stream, ours = both(label)
        assert recipe.below(count, stream) == ours.below(count) == int(expected)
    for label, cards, expected in (("deal:1", recipe.pack(2, 1), top), ("reshuffle:1:1", spades, stock)):
        stream, ours = both(label)
        assert recipe.shuffle(cards, stream)[:13] == ours.shuffled(cards)[:13] == expected.split()


def test_the_recipe_redoes_the_dealer_every_deal_and_every_reshuffle_of_a_game(recipe):
    bundle = eventful_game().bundle(KEYRING)
    seed = bundle["events"][0]["secret"]["seed"]
    entropy = [find(bundle, "player_ready", seat=seat)["data"]["entropy"] for seat in range(5)]
    assert find(bundle, "round_dealt")["data"]["dealer"] == recipe.below(5, recipe.words(seed, entropy, "dealer"))

    hands, redone = [], []
    for event in bundle["events"]:
        data, secret = event["data"], event["secret"]
        match event["type"]:
            case "hand_dealt":
                hands += secret["cards"]
            case "round_dealt":
                number, reshuffles, pile = data["round"], 0, [data["discard"]]
                redone.append(f"deal:{number}")
                pack = recipe.shuffle(recipe.pack(2, 1), recipe.words(seed, entropy, redone[-1]))
                assert [*hands, data["cut_card"], data["discard"], *secret["stock"]] == pack
                hands = []
            case "card_discarded" | "hand_declared":
                pile.append(data["card"])
            case "card_drawn" if data["from"] == "discard":
                pile.pop()
            case "stock_reshuffled":
                reshuffles += 1
                redone.append(f"reshuffle:{number}:{reshuffles}")
                assert secret["stock"] == recipe.shuffle(pile[:-1], recipe.words(seed, entropy, redone[-1]))
                pile = pile[-1:]
    assert {"deal:1", "reshuffle:1:1", "deal:2"} <= set(redone)


def test_the_recipe_redoes_a_stacked_round(recipe):
    state = Table("points", stacked=json_examples("formats.md")[0]).state
    rest = recipe.pack(2, 1)
    for card in ("KC", "JK", "AS", "2H"):
        rest.remove(card)
    pack = recipe.shuffle(rest, recipe.words(state.seed, [None, None], "deal:1"))
    assert [list(player.hand) for player in state.players] == [pack[:13], ["KC", "JK", *pack[13:24]]]
    assert [state.round.cut_card, *state.round.stock] == [pack[24], "2H", *pack[25:]]


def test_the_moves_that_seal_and_reveal_entropy_give_the_recipes_deal(recipe):
    table = Table("points", [{"id": "a"}, {"id": "b", "bot": "easy"}], sealed_entropy=True)
    ready, reveal = json_examples("audit.md")
    for move in (ready, reveal):
        table.do(Move(seat=0, **move))
    pack = recipe.shuffle(recipe.pack(2, 1), recipe.words(table.state.seed, [reveal["entropy"], None], "deal:1"))
    assert list(table.state.players[0].hand) == pack[:13]
