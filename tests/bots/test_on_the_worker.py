from itertools import pairwise

import pytest

from rummy.rules.games import VARIANTS
from rummy.rules.table.times import read_time
from tests.support.http_game import HttpGame
from tests.support.seeded_game import SeededGame
from tests.support.waiting import wait_until

BOTS = [{"id": "easy", "bot": "easy"}, {"id": "hard", "bot": "hard"}, {"id": "easier", "bot": "easy"}]


@pytest.fixture(scope="module")
def client(service):
    with service.client() as client:
        yield client


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_of_bots_plays_itself_out_as_bots(service, client, variant):
    bots = BOTS[: VARIANTS[variant].seats[-1]]
    game = SeededGame(service, client, variant, bots, **({"rounds": 3} if variant == "three_thirteen" else {}))
    assert game.wait_for("finished", "aborted")["status"] == "finished"
    assert {event["actor"] for event in game.events() if event["type"] == "card_drawn"} == {"bot"}


def bots_first_turn(client, **options):
    """The deal, then the bot's two moves."""
    game = HttpGame(client, "deals", [BOTS[1], {"id": "human"}], **options)
    wait_until(lambda: game.view()["version"] >= 6)
    events = game.events()[3:6]
    assert [event["actor"] for event in events[1:]] == ["bot", "bot"]
    return events


def test_a_bot_waits_its_delay_before_each_move(client):
    times = [read_time(event["at"]) for event in bots_first_turn(client, bot_delay_ms=200)]
    assert all(later - earlier >= 200 for earlier, later in pairwise(times))


def test_a_bot_whose_delay_is_longer_than_the_clock_moves_instead_of_missing(client):
    dealt, _, discarded = bots_first_turn(client, bot_delay_ms=60_000, turn_seconds=1)
    assert discarded["type"] in ("card_discarded", "hand_declared")
    assert read_time(discarded["at"]) - read_time(dealt["at"]) < 60_000
