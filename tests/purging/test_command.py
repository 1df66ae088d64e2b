from types import SimpleNamespace

import pytest

from rummy.rules.table.times import read_time
from rummy.store import keyspace
from tests.support.archived import finished, rule
from tests.support.backups import Site
from tests.support.purging import purge, remove_purged, run_workers, traces
from tests.support.recorded_store import FACTS, GAMES, load
from tests.support.redis_sets import ClusterSet
from tests.support.table import Table

MIDNIGHT = 1_580_515_200_000  # of 1 February 2020


def test_it_counts_and_then_purges_the_games_that_ended_before_the_date(site):
    archived, last, at_midnight = (finished(site, now=MIDNIGHT + ms) for ms in (-5000, -1, 0))
    live, elsewhere = Table(now=MIDNIGHT - 9000), finished(site, app="other")
    site.put(live)
    site.archive(archived.id)
    command = ("purge", "--app", "default", "--before", "2020-02-01")

    assert "Would purge 2 games" in site.run(*command).output and site.game(archived.id)
    assert "Purged 2 games" in site.run(*command, "--yes").output
    again = site.run(*command, "--yes")
    assert again.exit_code == 0 and "Purged 0 games" in again.output
    run_workers(site)
    is_stored = [site.log.read(each.id).exists for each in (archived, last, at_midnight, live, elsewhere)]
    assert is_stored == [False, False, True, True, True]


def test_wait_returns_once_the_workers_have_finished_and_fails_if_there_is_none(redis_server, monkeypatch):
    site, command = Site(redis_server.url), ("purge", "--app", "default", "--wait")
    purge(site, finished(site, players=[{"id": "erased"}, {"id": "other"}]).id)
    alone = site.run(*command)
    assert alone.exit_code == 1 and "No worker" in alone.output

    steps = [remove_purged, Site.count]  # The wait must outlast the count, which removes nothing.
    monkeypatch.setattr("rummy.cli.purge.time", SimpleNamespace(sleep=lambda _: steps.pop()(site)))
    site.store.call("SET", keyspace.worker_heartbeat("tallies"), 1)
    assert site.run(*command).exit_code == 0
    assert traces(site, "erased") == []
    assert site.run(*command, "--yes").exit_code == site.run(*command[:-1]).exit_code == 2


def test_nothing_is_left_of_the_players_in_a_store_of_release_1_1(redis_server, tmp_path):
    site = Site(redis_server.url, load(redis_server.url, tmp_path)["RUMMY_ARCHIVE_URL"], FACTS["secret"])
    assert site.run("audit").exit_code == 0  # which migrates the store
    states = {game["id"]: site.game(game["id"]).state for game in GAMES.values()}
    site.referee.clock = lambda: 1 + max(read_time(state.at) for state in states.values())
    for id in (id for id, state in states.items() if not state.ended):
        rule(site, id, "abort")
    players = {id for state in states.values() for id in state.player_ids}
    assert traces(site, *players)
    for id, state in states.items():
        assert purge(site, id, app=state.app) == [id]
    run_workers(site)
    # A short id could turn up by chance among the bytes of a hash.
    assert traces(site, *(id for id in players if len(id) > 3)) == []
    assert site.contents("*:stats:*:leads:p*") == {}
    site.log.archive.close()


@pytest.mark.slow
def test_a_purge_on_a_cluster(tmp_path):
    with ClusterSet() as cluster:
        site = Site(cluster.url, f"sqlite:///{tmp_path}/archive.sqlite3")
        tables = [finished(site, players=[{"id": "erased"}, {"id": f"other-{n}"}]) for n in range(8)]
        site.count()
        site.archive(*(table.id for table in tables[:4]))
        assert "Purged 8 games" in site.run("purge", "--app", "default", "--before", "2021-01-01", "--yes").output
        run_workers(site)
        assert traces(site, "erased", "other-") == []
        site.log.archive.close()


@pytest.mark.parametrize(
    ("app", "before", "cause"),
    [
        ("default", "2999-01-01", "is in the future"),
        ("default", "01/02/2020", "Give a date such as"),
        ("shop", "2020-02-01", "There is no app shop. Choose from default."),
    ],
)
def test_bad_input_changes_nothing(redis_server, app, before, cause):
    site = Site(redis_server.url)
    finished(site)
    site.count()
    stored, result = site.contents(), site.run("purge", "--app", app, "--before", before, "--yes")
    assert result.exit_code == 2 and cause in result.output
    assert site.contents() == stored
