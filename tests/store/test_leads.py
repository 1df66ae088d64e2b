import pytest

from benchmarks.leads import Club
from rummy.reports.leads.scoring import LEAD_SCORE, SignCounts, score
from rummy.reports.leads.signs import find_chances
from rummy.store.projections import leads
from rummy.store.projections.counting import count_game
from rummy.store.projections.leads import EVENTS_KEPT, find_leads
from tests.support.backups import Site
from tests.support.redis_server import RedisServer

COLLUDERS = ("player-00", "player-01")


@pytest.fixture(scope="module")
def games():
    club = Club("store", ordinary=2, friendships=1, hard_share=0)
    club.regulars = club.regulars[:1]
    club.people[0].feeds = 1
    return list(club.games(22, 22))


@pytest.fixture(scope="module")
def site(games):
    with RedisServer() as server:
        site = Site(server.url)
        for game in games:
            site.put(game)
        yield site


@pytest.fixture
def store(site):
    return site.store


def every_pair(store, app="default"):
    return find_leads(store, app, None, 0, 100)


def test_the_store_scores_each_pair_as_the_analysis_does(store, games):
    sign_counts = SignCounts()
    for game in games:
        sign_counts.add(find_chances(game.events))
    assert {lead["players"]: (lead["score"], lead["games"]) for lead in every_pair(store)} == {
        pair: (round(score(sign_counts.findings(pair)), 2), counts["games"])
        for pair, counts in sign_counts.pairs.items()
    }


def test_a_lead_gives_its_sample_and_its_latest_events(store, games):
    [lead] = find_leads(store, "default", None, LEAD_SCORE, 20)
    sign = lead["signs"][0]
    assert (lead["players"], sign["sign"], sign["giver"]) == (COLLUDERS, "feeding", COLLUDERS[0])
    assert sign["chances"] >= sign["seen"] > EVENTS_KEPT == len(sign["events"])
    logs = {game.id: game.events for game in games}
    assert {logs[event["game"]][event["seq"] - 1]["type"] for event in sign["events"]} == {"card_discarded"}


def test_counting_a_game_again_changes_nothing(site, store, games):
    before = every_pair(store)
    for game in games[:5]:
        count_game(store, site.game(game.id))
    assert every_pair(store) == before


def test_the_order_of_counting_does_not_matter(store, games, redis_server):
    other = Site(redis_server.url)
    for game in reversed(games):
        other.put(game)
    assert every_pair(other.store) == every_pair(store)


def test_leads_are_filtered_by_app_player_and_limit(store):
    everything = every_pair(store)
    assert every_pair(store, "another") == []
    assert find_leads(store, "default", None, 0, 2) == everything[:2]
    with_one = [lead for lead in everything if "player-05" in lead["players"]]
    assert find_leads(store, "default", "player-05", 0, 100) == with_one != []


def test_a_read_looks_only_at_the_shortlist_which_holds_the_lead(store, monkeypatch):
    monkeypatch.setattr(leads, "SHORTLIST", 3)
    shortlist = every_pair(store)
    assert (len(shortlist), shortlist[0]["players"]) == (3, COLLUDERS)
