"""Something happens before each step of a move to the archive, or back. No game is lost, doubled or counted twice.

A step is one trip to Redis, or the start or the commit of a transaction. Each test tries every step in turn.
"""

import itertools
import multiprocessing
import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from rummy.archive.archive_game import ArchiveOutcome
from rummy.game_lists import find_games
from rummy.ledger.stored import Ledger
from rummy.listing.search import Search
from rummy.stats.tallies import player_tallies
from rummy.store.attempts import attempts_of
from rummy.store.redis.connection import StoreUnavailable
from tests.support.archived import finished, refuse_a_move, rule, sql
from tests.support.backups import Site

pytestmark = pytest.mark.slow
both_ways = pytest.mark.parametrize("way", ["leaving", "returning"])


@contextmanager
def before_step(mover, number, happen, only_sql=False):
    """Gives a list, which is still empty afterwards if there were not so many steps."""
    steps, happened, engine = itertools.count(), [], mover.log.archive.database.engine

    def step(*_):
        if not happened and next(steps) == number:
            happened.append(number)
            happen()

    def after_a_step(function):
        return lambda *args, **options: step() or function(*args, **options)

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [
            (engine, "run"),
            *([] if only_sql else [(mover.store, "call"), (mover.store, "try_batch")]),
        ]:
            patch.setattr(owner, name, after_a_step(getattr(owner, name)))
        patch.setattr(mover, "step", step, raising=False)
        yield happened
    assert happened or number, "no step was seen, so nothing was tested"


@pytest.fixture
def mover(site, archive_url):
    """Another process on the same stores."""
    site.archive(finished(site).id)
    mover = Site(site.url, archive_url)
    yield mover
    mover.log.archive.close()


def new_game(site, way):
    table = finished(site)
    if way == "returning":
        assert site.archive(table.id) == {table.id: ArchiveOutcome.ARCHIVED}
    return table


def move(mover, way, table):
    """A late ruling is what brings a game back."""
    return mover.archive(table.id) if way == "leaving" else rule(mover, table.id)


def assert_reads_whole(site, table, attempts=1):
    game = site.game(table.id)
    assert not game.damage and game.events[: len(table.events)] == table.events
    assert len(attempts_of(site.log, table.id, [0, 1])) == attempts
    search = Search(player=table.state.players[1].id)
    assert [row["id"] for row in find_games(site.log, site.keyring, "default", search, None, 9)[0]] == [table.id]
    return game


def assert_ends_well(site, table, rulings, attempts=1):
    """It is whole now, and one more try leaves it in the archive, counted once."""
    assert_reads_whole(site, table, attempts)
    assert site.archive(table.id)[table.id] in (ArchiveOutcome.ARCHIVED, ArchiveOutcome.NOT_DUE)
    game = assert_reads_whole(site, table, attempts)
    assert game.archived and sorted(ruling["kind"] for ruling in game.state.rulings) == sorted(rulings)
    assert not site.contents(f"*{table.id}*")
    site.count()
    counts, is_void = player_tallies(site.store, "default", table.state.players[1].id), "void" in rulings
    assert (counts["games"], counts["wins"], counts["aborted"]) == ((0, 0, 1) if is_void else (1, 1, 0))
    entries = Ledger(site.store, site.keyring, "default", [table.id]).entries_of(table.id)
    assert [entry["type"] for entry in entries] == ["created", "ended", *["amended"] * is_void]


def retry_and_check(site, way, table):
    assert_reads_whole(site, table)
    move(site, way, table)
    assert_ends_well(site, table, rulings=["note"] * (way == "returning"))


@both_ways
def test_the_process_is_killed(site, mover, way):
    only_sql = not site.log.archive.file  # the steps in Redis are the same with either database

    def run(number, table):
        with before_step(mover, number, lambda: os.kill(os.getpid(), signal.SIGKILL), only_sql):
            event.listen(Engine, "commit", mover.step)
            move(mover, way, table)

    for number in itertools.count():
        table = new_game(site, way)
        site.log.archive.close()  # an SQLite connection must not cross a fork
        process = multiprocessing.get_context("fork").Process(target=run, args=(number, table))
        process.start()
        process.join(120)
        assert process.exitcode in (0, -signal.SIGKILL)
        retry_and_check(site, way, table)
        if process.exitcode == 0:
            break


@both_ways
@pytest.mark.parametrize("archive_url", ["sqlite"], indirect=True)
def test_redis_is_killed(site, mover, redis_server, way):
    for number in itertools.count():
        table = new_game(site, way)
        with before_step(mover, number, redis_server.kill) as happened, suppress(StoreUnavailable):
            move(mover, way, table)
        if not happened:
            break
        redis_server.start()
        retry_and_check(site, way, table)


@both_ways
def test_the_database_goes_away(site, mover, archive_url, request, way):
    if file := site.log.archive.file:

        def stop():
            file.rename(f"{file}.away")

        def start():
            Path(f"{file}.away").rename(file)
    else:
        postgres = request.getfixturevalue("postgres")
        stop, start = postgres.crash, postgres.start

    for number in itertools.count():
        table = new_game(site, way)
        with before_step(mover, number, stop, only_sql=True) as happened:
            try:
                move(mover, way, table)
            except StoreUnavailable:
                assert happened
            else:
                assert not happened
                break
        try:
            assert (way == "leaving") == site.log.read_in_redis(table.id).exists
        finally:
            start()
        retry_and_check(site, way, table)


def void_and_archive(site, id):
    rule(site, id, "void", key="another")
    assert site.archive(id) == {id: ArchiveOutcome.ARCHIVED}


MEANWHILE = {
    "a ruling": (lambda site, id: rule(site, id, "void", key="another"), ["void"], 1),
    "a ruling, and another worker's move": (void_and_archive, ["void"], 1),
    "a refused move, and another worker's move": (
        lambda site, id: refuse_a_move(site, id, 1) or site.archive(id),
        [],
        2,
    ),
    "a refused move": (lambda site, id: refuse_a_move(site, id, 1), [], 2),
}


@both_ways
@pytest.mark.parametrize("meanwhile", MEANWHILE)
def test_the_game_changes_and_is_read(site, mover, archive_url, way, meanwhile):
    change, rulings, attempts = MEANWHILE[meanwhile]
    only_sql = not site.log.archive.file

    def happen():
        if meanwhile == "a ruling":  # until the change, every case is the same
            assert_reads_whole(site, table)
        change(site, table.id)
        assert_reads_whole(site, table, attempts)

    for number in itertools.count():
        table = new_game(site, way)
        with before_step(mover, number, happen, only_sql) as happened:
            move(mover, way, table)
        if not happened:
            break
        assert_ends_well(site, table, [*rulings, *["note"] * (way == "returning")], attempts)
    assert sql(archive_url, "SELECT count(*) FROM seats") == [(2 * (number + 2),)]


@both_ways
def test_the_game_moves_during_a_read(site, mover, way):
    for number in itertools.count():
        table = new_game(site, way)
        with before_step(mover, number, lambda table=table: move(site, way, table)) as happened:
            assert_reads_whole(mover, table)
        if not happened:
            break
