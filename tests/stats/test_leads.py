import copy
from collections import Counter
from pathlib import Path

import orjson
import pytest

from benchmarks.leads import Club
from rummy.reports.leads import LEAD_SCORE, SignCounts, favours_of, score
from rummy.stats import leads
from rummy.stats.generations import current_generation, write_if
from rummy.stats.leads import EVENTS_KEPT, find_leads
from tests.support.backups import Site
from tests.support.redis_server import RedisServer
from tests.support.signs import remembered_chances, solve_each_game_once  # noqa: F401

NUMBERING = Path(__file__).parents[1] / "fixtures" / "lead-counts"
COLLUDERS = ("player-00", "player-01")


@pytest.fixture(scope="module")
def games():
    club = Club("store", ordinary=2, friendships=1, hard_share=0)
    club.regulars = club.regulars[:1]
    club.people[0].feeds = 1
    return list(club.games(22, 22))


@pytest.fixture(scope="module")
def site(games):
    with RedisServer("--appendfsync", "no") as server:
        site = Site(server.url)
        for game in games:
            site.put(game)
        site.count()
        yield site


@pytest.fixture
def store(site):
    return site.store


def every_pair(store, app="default"):
    return find_leads(store, app, None, 0, 100)


def test_the_store_scores_each_pair_as_the_analysis_does(store, games):
    sign_counts = SignCounts()
    for game in games:
        sign_counts.add(remembered_chances(game.events))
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


def test_the_order_of_counting_does_not_matter(store, games, redis_server):
    other = Site(redis_server.url)
    for game in reversed(games):
        other.put(game)
        other.count()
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


def test_dropping_pairs_that_score_0_from_the_ranking_changes_no_shortlist(games, redis_server, monkeypatch):
    monkeypatch.setattr(leads, "SHORTLIST", 6)
    monkeypatch.setattr(leads, "_drawn_at_random", lambda *_: [])
    site, shortlists, sizes = Site(redis_server.url), [], []
    for kept in (1000, 6):
        monkeypatch.setattr(leads, "ZEROS_KEPT", kept)
        site.store.call("FLUSHALL")
        for game in games:
            site.put(game)
            site.count()
        generation = current_generation(site.store, "default")
        players = [None, *(f"player-{number:02}" for number in range(10))]
        shortlists.append([leads.shortlist(site.store, generation, player) for player in players])
        sizes.append(site.store.call("ZCOUNT", leads.leads_key(generation, "scores"), 0, 0))
    assert shortlists[0] == shortlists[1]
    assert sizes[0] > sizes[1] == 6


def test_a_pair_that_the_ranking_lacks_is_rescored_in_time(games, redis_server):
    site = Site(redis_server.url)
    site.put(next(game for game in games if len(game.state.players) == 2))
    site.count()
    generation = current_generation(site.store, "default")
    assert site.store.call("DEL", leads.leads_key(generation, "scores")) and every_pair(site.store) == []
    writes = leads.change_writes(site.store, generation, [leads.Change("another game", [], 1)], set())
    assert write_if(site.store, generation.key("none"), b"", writes)
    assert len(every_pair(site.store)) == 1


def test_a_worker_that_dies_just_after_its_write_leaves_each_pair_ranked_by_its_new_score(
    games, redis_server, monkeypatch
):
    def write_and_die(*args):
        assert write_if(*args)
        raise SystemExit

    site = Site(redis_server.url)
    for game in games:
        site.put(game)
    monkeypatch.setattr("rummy.stats.counter.write_if", write_and_die)
    with pytest.raises(SystemExit):
        site.count()
    ranking = leads.leads_key(current_generation(site.store, "default"), "scores")
    found = every_pair(site.store)
    assert found[0]["players"] == COLLUDERS
    stored = site.store.call("ZMSCORE", ranking, *(orjson.dumps(lead["players"]) for lead in found))
    assert [*map(float, stored)] == [lead["score"] for lead in found]


def test_a_void_game_takes_out_its_own_events_and_no_others(games, redis_server):
    def fed(game):
        return any(each.sighting and each.receivers == COLLUDERS[1:] for each in remembered_chances(game.events))

    site, (void, kept, *_) = Site(redis_server.url), filter(fed, games)
    site.put(kept)
    site.count()
    before, void = every_pair(site.store), copy.deepcopy(void)
    site.put(void)
    site.count()
    void.rule("void")
    site.put(void)
    site.count()
    assert every_pair(site.store) == before


def test_a_counter_that_a_rival_has_overtaken_can_still_work_out_its_writes(store, games):
    """It takes out games that are out already, and so scores counts that cannot be."""
    generation = current_generation(store, "default")
    for game in games:
        changes = [leads.Change(game.id, remembered_chances(game.events), -1)] * 2
        assert leads.change_writes(store, generation, changes, set())


def test_every_stored_count_and_favour_keeps_its_number():
    """Never edit these files. A new name or favour may only follow the ones in them."""
    names, favours = ((NUMBERING / f"{file}.txt").read_text().splitlines() for file in ("counts", "favours"))
    assert leads.COUNT_NAMES[: len(names)] == names
    assert [" ".join(favour) for favour in favours_of(("first", "second"))][: len(favours)] == favours


def test_a_stored_record_keeps_its_meaning_when_variants_or_signs_are_added():
    names = ["games", "0:useful_discard:1-in-1:chances", "1:useful_discard:1-in-8:seen"]
    names += ["0-all:passed_up_win:three_thirteen:seen", "1:passed_up_win_again:deals:chances"]
    names += ["0:gave_up_strong_hand:points:chances", "1-all:gave_up_strong_hand:pool:seen"]
    record = leads.PairRecord(Counter(dict.fromkeys(names, 1)), {favour: set() for favour in favours_of(COLLUDERS)})
    record.events["gave_up_strong_hand", *COLLUDERS].add(leads.CitedEvent(5, "ab" * 12, 9))
    stored = bytes.fromhex("92 87 0001 0101 3e01 4401 6501 cc8101 cca001 94 06 05 c40c" + "ab" * 12 + "09")
    assert (leads.pack(COLLUDERS, record), leads.unpack(COLLUDERS, stored)) == (stored, record)
