"""The job that scores rounds and calls time, run by hand on a real store."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rummy import metrics
from rummy.rules.table.times import read_time
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy_worker.jobs.play import play
from tests.support.local_game import LocalGame, open_referee


class Clock:
    now = 1_900_000_000_000

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def referee(redis_server, clock):
    return open_referee(redis_server.url, clock)


@pytest.fixture(autouse=True)
def api_that_never_fails(referee, clock):
    referee.store.call("ZADD", keyspace.in_shard("0", "processes"), 2 * clock.now, "api")


def test_a_scoring_job_that_runs_twice_at_once_and_then_again_scores_the_round_once(redis_server, referee, clock):
    workers = [open_referee(redis_server.url, clock) for _ in range(2)]
    for _ in range(10):
        game = LocalGame(referee, "pool")
        game.move(0, "drop")
        with ThreadPoolExecutor() as threads:
            list(threads.map(play, workers, [game.id] * 2))
        play(referee, game.id)
        assert len(game.events("round_scored")) == 1
        assert (game.state.totals, game.state.round.number, game.due_at) == ([20, 0], 2, None)


def test_the_scoring_lag_is_counted_by_the_worker_that_scored_and_for_nothing_else(referee, clock):
    game = LocalGame(referee, "pool", turn_seconds=1)
    game.move(0, "drop")
    metrics.pending.clear()
    for _ in range(2):
        clock.now += 30_000
        play(referee, game.id)
    assert len(game.events("turn_missed")) == 1
    assert metrics.pending["scoring_lag_seconds", "", "sum"] == 30


def test_a_miss_is_never_early_even_when_its_job_is(referee, clock):
    game = LocalGame(referee, turn_seconds=30)
    deadline = read_time(game.state.turn.deadline)
    referee.store.call("ZADD", DueSet.of_game(due.PLAY, game.id, "default").key, 0, game.id)

    clock.now = deadline - 1
    play(referee, game.id)
    assert (game.events("turn_missed"), game.due_at) == ([], deadline)
    clock.now = deadline
    play(referee, game.id)
    assert len(game.events("turn_missed")) == 1


def test_a_job_that_is_many_turns_late_costs_one_miss_and_the_next_turn_gets_its_full_time(referee, clock):
    game = LocalGame(referee, turn_seconds=30)
    clock.now += 3_600_000
    play(referee, game.id)
    play(referee, game.id)
    assert len(game.events("turn_missed")) == 1
    assert game.due_at == read_time(game.state.turn.deadline) == clock.now + 30_000


def test_a_claim_keeps_work_from_other_workers_only_until_its_lease_ends(referee, clock):
    game = LocalGame(referee)
    game.move(0, "drop")

    def claimed(later):
        return due.claim(referee.store, due.PLAY, game.id[0], clock.now + later, 5000, 10, "default")[0].names

    assert [claimed(0), claimed(5000), claimed(5001)] == [[game.id], [], [game.id]]


def test_a_job_that_read_an_older_log_cannot_settle_what_fell_due_since(referee, clock):
    game = LocalGame(referee)
    older = referee.games.load(game.id)
    game.move(0, "drop")
    due.end_lease(referee.log, due.WEBHOOKS, older, clock.now)
    assert int(referee.store.call("ZSCORE", DueSet.of_game(due.WEBHOOKS, game.id).key, game.id)) == clock.now


def lease_of(game, now):
    [claim] = due.claim(game.referee.store, due.PLAY, game.id[0], now, due.LEASE_MS, 1, "default")
    return due.Lease(due.PLAY, game.id[0], "default", *claim.names)


def test_renewing_or_putting_off_a_lease_does_not_delay_work_that_fell_due_since(referee, clock):
    game = LocalGame(referee, turn_seconds=1)
    clock.now += 1000
    lease = lease_of(game, clock.now)
    due.renew(referee.store, [lease], clock.now + 3000)
    assert game.due_at > clock.now + 3000 + due.LEASE_MS
    game.move(0, "drop")
    due.renew(referee.store, [lease], clock.now)
    due.retry_later(referee.store, lease, clock.now, 0)
    assert game.due_at == clock.now


def test_work_that_keeps_failing_waits_twice_as_long_each_time_up_to_five_minutes(referee, clock):
    game, delays = LocalGame(referee), []
    game.move(0, "drop")
    for _ in range(8):
        due.retry_later(referee.store, lease_of(game, clock.now), clock.now, 1)
        delays.append((game.due_at - clock.now) / 1000)
        clock.now = game.due_at
        assert due.count_failing(referee.store, due.PLAY, clock.now) == 1
    assert delays == [5, 10, 20, 40, 80, 160, 300, 300]
    assert due.count_failing(referee.store, due.PLAY, clock.now + 6000) == 0
