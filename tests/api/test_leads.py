import pytest

from tests.support.http_game import HttpGame, ok, refused
from tests.support.seeded_game import SeededGame
from tests.support.waiting import wait_until

IDS = ["lead {a}:é", 'lead "b" *']


@pytest.fixture(scope="module")
def client(service):
    with service.client() as client:
        yield client


def leads(client, **query):
    return ok(client.get("/v1/leads", params=query))["leads"]


def test_a_worker_counts_a_finished_game_and_each_event_can_be_found_in_its_log(service, client):
    game = SeededGame(service, client, "deals", [{"id": id} for id in IDS], deals=3, seed=7)
    # In this deal, that card costs seat 0 points and melds for seat 1.
    game.move(0, "draw_stock")
    game.move(0, "discard", card="8C")
    game.move(1, "draw_discard")
    game.play_out()
    [pair] = wait_until(lambda: leads(client, player=IDS[0], min_score=0))
    assert (pair["players"], pair["games"]) == (sorted(IDS), 1)
    wins = [(sign["sign"], sign["chances"]) for sign in pair["signs"] if sign["kind"] == "passed_up_win"]
    assert {sign for sign, _ in wins} == {"throwing"}
    assert sum(chances for _, chances in wins) == 3

    log = game.events()
    cited = [(sign, event) for sign in pair["signs"] for event in sign["events"]]
    assert cited
    for sign, event in cited:
        logged = log[event["seq"] - 1]
        assert (event["game"], event["at"], sign["kind"]) == (game.id, logged["at"], "useful_discard")
        assert (logged["type"], IDS[logged["data"]["seat"]]) == ("card_discarded", sign["giver"])
    assert leads(client, player=IDS[0]) == []
    assert leads(client, player=IDS[0], min_score=pair["score"] + 0.01) == []


def test_the_reply_says_that_a_lead_is_no_verdict(client):
    reply = ok(client.get("/v1/leads", params={"player": "nobody"}))
    assert reply["leads"] == []
    assert "a lead, not a verdict" in reply["notice"]


@pytest.mark.parametrize("who", [0, "spectator"])
def test_a_token_may_not_read_leads(client, who):
    assert refused(client.get("/v1/leads", headers=HttpGame(client).headers(who))) == (403, "forbidden")


@pytest.mark.parametrize(
    "query", [{"limit": 101}, {"player": "x" * 65}, *({"min_score": bad} for bad in ("high", "nan", "inf", -0.5))]
)
def test_a_bad_filter_is_refused_by_name(client, query):
    response = client.get("/v1/leads", params=query)
    assert refused(response) == (422, "invalid_request")
    assert [error["field"] for error in response.json()["errors"]] == list(query)
