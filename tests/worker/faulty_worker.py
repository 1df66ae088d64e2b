"""`rummy-worker`, with jobs for play and bots that go wrong for the ids `raises`, `loops`, `blocks` and `slow`."""

import functools
import os
import threading
import time

from rummy.store.due import LEASE_MS
from rummy_worker.jobs import JOBS
from rummy_worker.jobs.play import move_bots, play
from rummy_worker.main import main

CARD = "QH"


@functools.wraps(play)
def faulty_play(referee, id):
    if id == "raises":
        raise ValueError(f"The hand holds {CARD}") from KeyError(f"The hand holds {CARD}")
    while id == "loops":
        time.sleep(0.01)
    if id == "blocks":
        threading.Event().wait()
    if id == "slow":
        referee.store.call("INCR", "slow runs")
        time.sleep(LEASE_MS / 1000 + 1)
    play(referee, id)


if __name__ == "__main__":
    JOBS[0] = JOBS[0]._replace(function=faulty_play, timeout_seconds=int(os.environ.get("TIMEOUT", 1)))
    JOBS[1] = JOBS[1]._replace(function=functools.wraps(move_bots)(lambda *args: faulty_play(*args)))
    main()
