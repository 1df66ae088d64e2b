"""No caller can tell that a game is archived, and a database that is slow or away stops no play."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from rummy.archive.archive_game import ArchiveOutcome
from tests.support.backups import Site
from tests.support.gin import deal
from tests.support.http_game import HttpGame, ok, refused
from tests.support.postgres import PASSWORD
from tests.support.redis_server import RedisServer
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

GAME_ROUTES = ("", "/events", "/stream", "/scores", "/attempts", "/declarations", "/transcript", "/evidence")
APP_ROUTES = ("games", "games?player=p0", "games?status=finished", "players/p0", "leaderboard", "leads", "ledger")


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def running(request, tmp_path_factory):
    """An API and a worker that drop a game from Redis only when the test's `site` does."""
    url = f"sqlite:///{tmp_path_factory.mktemp('archive')}/archive.sqlite3"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    env = {"RUMMY_ARCHIVE_URL": url}
    with (
        RedisServer("--appendfsync", "no") as redis,
        Worker(redis.url, env=env) as worker,
        Api(redis.url, env=env) as api,
        api.client() as client,
    ):
        yield Site(redis.url, url), api, client, worker


def played(client):
    game = HttpGame(client, "points")
    assert refused(game.send(1, "drop")) == (409, "not_your_turn")
    game.draw_and_throw(0)
    game.dropped = game.move(1, "drop", key="the drop")
    game.wait_for("finished")
    return game


def archive(site, game):
    """Tries until the game is not busy, since the worker copies it at the same time."""
    wait_until(lambda: site.archive(game.id)[game.id] is not ArchiveOutcome.BUSY, what="the worker")


def archived(site, client):
    game = played(client)
    archive(site, game)
    assert site.game(game.id).archived
    return game


def without_the_time(response):
    """A view and a manifest say when they were made."""
    if response.headers["Content-Type"] != "application/json":
        return response.status_code, response.text
    return response.status_code, {name: value for name, value in response.json().items() if name != "now"}


def test_every_route_gives_every_credential_the_same_answer(running):
    site, _, client, _ = running
    game = played(client)
    wait_until(
        lambda: len(game.get("/proof").json().get("entries", ())) == 2 and client.get("/v1/players/p0").is_success
    )

    def answers():
        found = {route: client.get(f"/v1/{route}") for route in APP_ROUTES}
        for who in (None, 0, 1, "spectator"):
            found |= {(who, route): game.get(route, who) for route in (*GAME_ROUTES, "/verification", "/proof")}
            found[who, "at"], found[who, "page"] = game.get("", who, at=6), game.get("/events", who, after=2, limit=3)
        found["repeat"] = game.send(1, "drop", key="the drop")
        assert all(response.is_success for name, response in found.items() if "spectator" not in name)
        return {name: without_the_time(response) for name, response in found.items()}

    before = answers()
    archive(site, game)
    assert answers() == before
    assert site.game(game.id).archived
    assert game.id in client.get("/v1/evidence").text
    assert refused(client.get(f"/v1/games/{'0' * 24}")) == (404, "not_found")


def test_an_archived_game_takes_a_refused_move_a_ruling_and_a_new_token(running):
    site, _, client, _ = running
    game = archived(site, client)
    assert refused(game.send(0, "draw_stock")) == (409, "game_over")
    codes = ["not_your_turn", "game_over"]
    assert [attempt["code"] for attempt in ok(game.get("/attempts"))["attempts"]] == codes

    first = game.rule("void", key="late")
    assert first.is_success, first.text
    archive(site, game)
    assert without_the_time(game.rule("void", key="late")) == without_the_time(first)
    assert site.game(game.id).archived and game.view()["result"]["status"] == "void"
    assert [attempt["code"] for attempt in ok(game.get("/attempts"))["attempts"]] == codes

    assert client.post(f"{game.path}/seats/0/token").is_success
    archive(site, game)
    assert game.get("", 0).status_code == 401


@contextlib.contextmanager
def locked(site):
    """Makes every read of the games wait. In SQLite, no writer can hold up a reader."""
    with psycopg.connect(site.env["RUMMY_ARCHIVE_URL"]) as connection:
        connection.execute("LOCK TABLE games")
        yield


@pytest.mark.parametrize("running", ["postgresql"], indirect=True)
def test_a_slow_query_holds_up_no_move(running):
    site, api, client, _ = running
    game, live = archived(site, client), HttpGame(client)
    with api.client() as another, ThreadPoolExecutor() as pool:
        ok(another.get("/v1/games"))  # A list makes a new process catch up with the archive, which moves do wait for.
        with locked(site):
            slow = pool.submit(another.get, game.path)
            wait_until(slow.running)
            for seat in (0, 1):
                live.draw_and_throw(seat)
                ok(live.get("/attempts"))
            assert not slow.done()
        assert ok(slow.result())["status"] == "finished"


def test_with_the_database_away_play_goes_on_and_what_needs_it_gets_503(running, request):
    site, api, client, _ = running
    game, file = archived(site, client), site.log.archive.file
    with contextlib.ExitStack() as outage:
        if file:
            with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as connection:
                connection.execute("ALTER TABLE identity RENAME TO away")
            outage.callback(lambda: sqlite3.connect(file).execute("ALTER TABLE away RENAME TO identity"))
        else:
            postgres = request.getfixturevalue("postgres")
            postgres.crash()
            outage.callback(postgres.start)
        recent = played(client)
        needy = [game.get(), game.get("/attempts"), game.rule("note"), client.get(f"/v1/games/{'0' * 24}")]
        needy += [client.get("/v1/games"), client.get("/v1/games?player=p0")]
        assert {refused(response) for response in needy} == {(503, "store_unavailable")}
        assert recent.view()["status"] == "finished" and client.get("/v1/games?status=playing").is_success
        assert api.answers("/readyz")
    assert game.view()["status"] == "finished"
    assert "The archive is unavailable" in api.output and PASSWORD not in api.output


def test_a_game_of_gin_is_read_and_listed_the_same_from_the_archive(running):
    site, _, client, _ = running
    game = HttpGame(client, "gin", [{"id": "gin-a"}, {"id": "gin-b"}], stacked=[deal(discard="AD")], target=1)
    game.move(0, "draw_discard")
    assert refused(game.send(0, "knock")) == (422, "invalid_knock")
    game.move(0, "knock", card="5D")
    game.wait_for("finished")

    def answers():
        replies = [client.get("/v1/games?variant=gin"), *map(game.get, GAME_ROUTES)]
        assert all(reply.is_success for reply in replies)
        return list(map(without_the_time, replies))

    before = answers()
    archive(site, game)
    assert (site.game(game.id).archived, answers()) == (True, before)
