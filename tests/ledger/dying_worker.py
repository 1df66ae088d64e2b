"""`rummy-worker`, which kills itself with SIGKILL at the step of entering a game that its first argument names."""

import os
import signal
import sys

from rummy.ledger import enter_game
from rummy.ledger.stored import Ledger
from rummy_worker.main import main

STEPS = {
    "before_append": (Ledger, "append", False),
    "after_append": (Ledger, "append", True),
    "after_results": (enter_game, "cache_results", True),
}


def die_at(owner, name, runs_first):
    step = getattr(owner, name)

    def dying(*args):
        if runs_first:
            step(*args)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, dying)


if __name__ == "__main__":
    die_at(*STEPS[sys.argv.pop(1)])
    main()
