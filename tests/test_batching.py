"""Many batches at once, in one process."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier

import pytest

from rummy import batching
from rummy.batching import batch_slot, submit_all
from tests.support.local_game import LocalGame, open_referee


@pytest.mark.slow
def test_160_batches_whose_clock_needs_a_connection_too_are_all_stored(redis_server):
    plain = open_referee(redis_server.url)
    batches = [[LocalGame(plain).request(0, "draw_stock") for _ in range(12)] for _ in range(160)]

    def slow_clock():
        time.sleep(0.01)  # so that the batches overlap
        return int(referee.store.call("TIME")[0]) * 1000

    referee = open_referee(redis_server.url, slow_clock)

    together = Barrier(160)

    def run(number):
        together.wait(60)
        with batch_slot(f"app-{number % 80}"):
            return submit_all(referee, batches[number])

    with ThreadPoolExecutor(160) as threads:
        results = [result for batch in threads.map(run, range(160)) for result in batch]
    assert [result for result in results if isinstance(result, Exception)] == []
    assert len(results) == 160 * 12


def test_an_app_that_has_all_its_batches_running_waits_and_another_does_not():
    def enter(app):
        with batch_slot(app):
            return app

    with ThreadPoolExecutor() as threads:
        with ExitStack() as running:
            for _ in range(batching._MAX_RUNNING_FOR_APP):
                running.enter_context(batch_slot("busy"))
            busy, quiet = threads.submit(enter, "busy"), threads.submit(enter, "quiet")
            assert quiet.result(60) == "quiet"
            assert not busy.done()
        assert busy.result(60) == "busy"
