"""The `rummy-worker` command."""

import gc
import logging
import signal
import sys
import threading
import time
from contextlib import suppress

import click
from redis import RedisError
from rq import Queue

from rummy.logs import configure_logging
from rummy.referee import Referee
from rummy.settings import Settings, SetupError
from rummy.startup import check_start
from rummy.store.metrics import start_flushing
from rummy.store.redis.health import check_queue_server
from rummy_worker.dispatcher import Dispatcher
from rummy_worker.jobs.archive import watch_archive
from rummy_worker.queues import open_queue

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 3
# A process that serves `games` serves `bots` too, and one that serves `tallies` serves `archive` and `purges`.
_CHOICES = ["games", "tallies", "webhooks"]
# A thread that has waited for Redis gets the interpreter back from a thinking bot this soon. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0002


@click.command()
@click.option("--queue", "names", type=click.Choice(_CHOICES), multiple=True, help="Serve this queue, not all.")
def main(names: tuple[str, ...]) -> None:
    """Score rounds, run clocks and bots, keep tallies and send webhooks, on RUMMY_REDIS_URL."""
    try:
        settings = Settings.from_env()
        configure_logging(settings.log_level)
        settings = check_start(settings, logger.warning)
        referee = Referee.from_settings(settings)
        served = list(names or _CHOICES)
        if "games" in served:
            served.append("bots")
        if "tallies" in served:
            served += ["purges", "archive"] if settings.archive_url else ["purges"]
        queues = {name: open_queue(settings, name) for name in served}
        with suppress(RedisError):  # The worker waits for a queue server that is away.
            check_queue_server(queues[served[0]].connection)
    except SetupError as error:
        raise click.ClickException(str(error)) from None

    # The garbage collector need never look again at what the imports made.
    gc.freeze()
    sys.setswitchinterval(_SWITCH_SECONDS)
    start_flushing(referee.store)
    watch_archive(referee)
    _run_until_stopped(referee, queues)


def _run_until_stopped(referee: Referee, queues: dict[str, Queue]) -> None:
    stop = threading.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signum, lambda *_: stop.set())
    dispatchers = [Dispatcher(referee, name, queue, stop) for name, queue in queues.items()]
    workers = [worker for dispatcher in dispatchers for worker in dispatcher.workers]
    threads = [*workers, *dispatchers]
    for thread in threads:
        thread.start()
    while not stop.is_set():
        if not all(thread.is_alive() or stop.is_set() for thread in threads):
            raise click.ClickException("A thread of the worker has failed.")
        time.sleep(0.1)

    # Whatever is cut short comes back when its lease ends.
    give_up = time.monotonic() + _GRACE_SECONDS
    while any(worker.is_busy for worker in workers) and time.monotonic() < give_up:
        time.sleep(0.02)
