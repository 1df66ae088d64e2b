"""The leads that release 1.0 stored carry over whole. Never edit `fixtures/leads-1/` or record it again.

Release 1.0 counted 46 games of a small club. `redis.ndjson` puts back what it stored, and `leads.ndjson` has every lead
that it then gave.
"""

import json

import orjson
import pytest

from rummy.backup.rebuild.recounting import Recount
from rummy.referee import CommandRequest, Referee
from rummy.reports.leads import LEAD_SCORE, SignCounts, score
from rummy.reports.signs import find_chances
from rummy.rules.table.commands import MakeRuling
from rummy.settings import Settings
from rummy.stats.leads import carrying_over, find_leads, ranking
from rummy_worker.jobs.tally import tally
from tests.support.backups import Site
from tests.support.table import Table
from tests.test_format_1 import FACTS, FIXTURES, evidence

RECORDED = FIXTURES.with_name("leads-1")
LEADS = [json.loads(line) for line in (RECORDED / "leads.ndjson").read_bytes().splitlines()]
COLLUDERS = LEADS[0]["players"]


def put_back(site, folder):
    for line in (folder / "redis.ndjson").read_bytes().splitlines():
        site.store.call(*(part.encode("latin-1") for part in json.loads(line)))


@pytest.fixture
def site(redis_server):
    site = Site(redis_server.url)
    put_back(site, RECORDED)
    return site


def leads(site, player=None, min_score=0):
    return orjson.loads(orjson.dumps(find_leads(site.store, "default", player, min_score, 100)))


def old_keys(site):
    return [key for name in ("pair:", "events:", "ranking") for key in site.store.scan(f"*:leads:{name}*")]


def play(site, players):
    site.put(Table("points", [{"id": id} for id in players]).play_out())


def test_the_answers_are_the_same_even_on_a_full_redis_and_the_old_keys_go(site, redis_server):
    with redis_server.client() as redis:
        redis.config_set("maxmemory", 1)
    assert leads(site) == LEADS
    assert old_keys(site) == []
    assert (leads(site), leads(site, min_score=LEAD_SCORE)) == (LEADS, LEADS[:1])


def test_so_are_those_for_each_player(site):
    for player in sorted({id for lead in LEADS for id in lead["players"]}):
        assert leads(site, player) == [lead for lead in LEADS if player in lead["players"]]


@pytest.mark.parametrize("player", [None, COLLUDERS[0]])
def test_a_pair_keeps_its_place_on_the_shortlist(site, monkeypatch, player):
    monkeypatch.setattr(ranking, "SHORTLIST", 1)
    assert [leads(site, player) for _ in range(3)] == [LEADS[:1]] * 3


def test_counting_games_carries_over_those_who_never_play_again(site):
    for seed in range(2):
        site.put(Table("points", seed=seed).play_out())
    assert old_keys(site) == []


def test_a_slow_reader_does_not_undo_a_game_that_was_added_meanwhile(site, monkeypatch):
    pack = carrying_over.pack

    def overtaken(*args):
        monkeypatch.undo()
        play(site, COLLUDERS)
        return pack(*args)

    def cited(lead):
        return {(sign["kind"], sign["giver"]): sign["events"] for sign in lead["signs"] if sign["events"]}

    monkeypatch.setattr(carrying_over, "pack", overtaken)
    lead = leads(site)[0]
    assert (lead["games"], cited(lead)) == (LEADS[0]["games"] + 1, cited(LEADS[0]))


def test_a_slow_reader_does_not_bring_back_what_a_rebuild_has_emptied(site, monkeypatch):
    pack = carrying_over.pack
    monkeypatch.setattr(carrying_over, "pack", lambda *args: Recount(site.store, []).begin() or pack(*args))
    assert (leads(site), site.contents("*:leads:*")) == ([], {})


def test_a_game_that_1_0_counted_is_not_counted_again_and_can_be_voided(redis_server):
    put_back(Site(redis_server.url), FIXTURES)
    referee = Referee.from_settings(Settings(redis_url=redis_server.url, secret=FACTS["secret"]))
    app, rest = evidence("deals")["events"][0]["data"]["app"], SignCounts()
    void = MakeRuling("void", "A reason.", "default")
    referee.submit(CommandRequest(FACTS["games"]["deals"]["id"], lambda _: void))
    for variant, game in FACTS["games"].items():
        tally(referee, game["id"])
        if variant != "deals":
            rest.add(find_chances(referee.games.load_whole(game["id"]).events))
    found = find_leads(referee.store, app, None, 0, 100)
    assert {lead["players"]: (lead["score"], lead["games"], len(lead["signs"])) for lead in found} == {
        pair: (round(score(rest.findings(pair)), 2), counts["games"], len(rest.findings(pair)))
        for pair, counts in rest.pairs.items()
    }
