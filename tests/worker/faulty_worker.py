"""`rummy-worker`, with a `play` that goes wrong for the ids `raises`, `loops` and `blocks`, and a short timeout."""

import functools
import threading
import time

from rummy_worker.jobs import JOBS
from rummy_worker.jobs.play import play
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
    play(referee, id)


if __name__ == "__main__":
    JOBS[0] = JOBS[0]._replace(function=faulty_play, timeout_seconds=1)
    main()
