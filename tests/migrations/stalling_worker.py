"""`rummy-worker`, which stalls half way through the games that it migrates, so that a test can kill it there."""

import re
import signal

from rummy import migrations
from rummy.migrations.layout_2 import migrate_to_layout_2
from rummy_worker.main import main


def stalling(referee):
    for progress in migrate_to_layout_2(referee):
        yield progress
        if (games := re.fullmatch(r"(\d+) of (\d+) games", progress)) and int(games[1]) == int(games[2]) // 2:
            print("Stalled", flush=True)
            signal.pause()


if __name__ == "__main__":
    migrations.migrate_to_layout_2 = stalling
    main()
