from concurrent.futures import ThreadPoolExecutor, wait

from rummy.store.heartbeat import ledger_swept_at
from rummy_worker.jobs import ledger_sweep
from tests.support.local_game import LocalGame, open_referee


def test_a_sweep_that_waits_behind_a_backlog_is_not_reported_until_it_ends(redis_server, monkeypatch):
    monkeypatch.setattr(ledger_sweep, "_BATCH", 1)
    referee = open_referee(redis_server.url, lambda: 1_900_000_000_000)
    games = [LocalGame(referee) for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        sweep = threads.submit(ledger_sweep.sweep, referee)
        try:
            assert not wait([sweep], timeout=0.2).done and ledger_swept_at(referee.store) == 0
        finally:
            monkeypatch.setattr(ledger_sweep, "_BATCH", len(games))
    assert ledger_swept_at(referee.store) == referee.clock()
