"""Followers under strain: a crowd, a long log, a reader who stalls and a Redis that fails."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from rummy.api.live.feeds import MAX_FOR_A_SEAT
from rummy.api.live.follower import MAX_EVENTS_IN_A_MESSAGE
from tests.support.http_game import HttpGame, ok, refused
from tests.support.redis_server import RedisServer
from tests.support.service import Api
from tests.support.socket_client import HANDSHAKE, Socket
from tests.support.stream import Stream, raw_request
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

MAX_STREAMS = 250


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="module")
def api(redis):
    with Api(redis.url, env={"RUMMY_MAX_STREAMS": MAX_STREAMS, "RUMMY_WRITE_TIMEOUT": 2}) as running:
        yield running


@pytest.fixture(scope="module")
def client(api):
    with api.client() as client:
        yield client


@pytest.fixture(scope="module")
def long_game(api, client):
    game = HttpGame(client)
    with Socket(api, game, game.tokens["seats"][0]) as first, Socket(api, game, game.tokens["seats"][1]) as second:
        for seat in (first, second) * 200:
            seat.draw_and_throw()
    return game


def log_reads(redis):
    with redis.client() as client:
        return client.info("commandstats").get("cmdstat_xrange", {"calls": 0})["calls"]


def test_a_crowd_shares_one_read_of_each_append_made_elsewhere(api, redis):
    with Api(redis.url) as elsewhere, elsewhere.client() as client, ExitStack() as stack:
        game = HttpGame(client)
        credentials = (game.tokens["spectator"], api.key) * 40
        crowd = [stack.enter_context(Stream(api, game, credential)) for credential in credentials]
        for stream in crowd:
            stream.through(game.created["version"])
        before = log_reads(redis)
        for seat in (0, 1) * 3:
            version = game.draw_and_throw(seat)["version"]
            for stream in crowd:
                stream.through(version)
        # Twelve moves, and a few reads that the clock may call for.
        assert log_reads(redis) - before <= 12 + 4
        wanted = game.events("spectator")
    assert crowd[0].events == crowd[-2].events == wanted


def test_a_move_reaches_the_followers_in_its_own_process_with_no_read(api, client, redis):
    game = HttpGame(client)
    with Socket(api, game, game.tokens["seats"][0]) as first, Socket(api, game, game.tokens["seats"][1]) as second:
        before = log_reads(redis)
        for mover, other in ((first, second), (second, first)) * 10:
            other.through(mover.draw_and_throw()["version"])
        assert log_reads(redis) - before <= 4, "of 40 moves"


def test_long_polls_that_wait_together_are_all_woken_by_one_move(redis):
    with Api(redis.url, env={"RUMMY_MAX_STREAMS": 10}) as api, api.client() as client, ThreadPoolExecutor(10) as pool:
        game = HttpGame(client)
        version = game.created["version"]

        def poll(who):
            # The probe below may hold the last stream for a moment. The client gives up long before the service would.
            ask = {"params": {"after": version, "wait": 60}, "headers": game.headers(who), "timeout": 40}
            while (reply := client.get(f"{game.path}/events", **ask)).status_code == 503:
                pass
            return ok(reply)["events"]

        polls = [pool.submit(poll, who) for who in (0, 1) * 5]
        # The process is full only once all ten are waiting.
        wait_until(lambda: game.get("/events", after=version, wait=0.001).status_code == 503)
        game.move(0, "draw_stock")
        assert [each.result() for each in polls] == [game.events(0)[-1:], game.events(1)[-1:]] * 5


def test_a_long_log_comes_a_part_at_a_time_and_whole(api, long_game):
    token, events = long_game.tokens["seats"][0], long_game.events(0)
    with Socket(api, long_game, token, after=0) as socket, Stream(api, long_game, token, "?view=true") as stream:
        stream.view_at(len(events))
        assert socket.through(len(events)) == stream.events == events
    assert max(len(frame["events"]) for frame in socket.frames) == MAX_EVENTS_IN_A_MESSAGE < len(events) / 3
    assert len(stream.views) == 1


def test_a_page_of_a_long_log_takes_little_more_than_itself_from_redis(long_game, redis):
    def bytes_for(limit):
        with redis.client() as client:
            before = client.info("stats")["total_net_output_bytes"]
            ok(long_game.get("/events", after=5, limit=limit))
            return client.info("stats")["total_net_output_bytes"] - before

    assert bytes_for(10) < bytes_for(1000) / 5


@pytest.mark.parametrize(("route", "headers"), [("stream", {}), ("socket", HANDSHAKE)])
def test_a_client_that_stops_reading_is_cut_off(api, long_game, route, headers):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        stalled.connect(("127.0.0.1", api.port))
        stalled.sendall(raw_request(f"{long_game.path}/{route}?after=0&token={long_game.tokens['spectator']}", headers))
        wait_until(lambda: stalled.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR), what="the connection's reset")
    assert '"error"' not in api.output


@pytest.mark.parametrize(("who", "limit"), [(0, MAX_FOR_A_SEAT), ("spectator", MAX_STREAMS * 9 // 10)])
def test_one_credential_cannot_take_every_stream(api, client, who, limit):
    game = HttpGame(client)
    token = game.headers(who)["Authorization"].split()[1]

    def opened():
        stream = Stream(api, game, token, after=game.created["version"])
        return stream if stream.status == 200 else stream.close()

    with ExitStack() as stack:
        held = [stack.enter_context(wait_until(opened)) for _ in range(limit)]
        assert refused(game.get("/stream", who)) == (503, "too_many_streams")
        with Socket(api, game, game.tokens["seats"][1]):
            held[0].close()
            wait_until(opened).close()


def test_a_socket_outlasts_a_crash_of_redis_with_no_gap_or_repeat(api, client, redis):
    game = HttpGame(client)
    with Socket(api, game, game.tokens["seats"][0], after=0) as first:
        first.draw_and_throw()
        redis.kill()
        assert first.send("leave")["body"]["code"] == "store_unavailable"
        redis.start()
        wait_until(lambda: game.get().status_code == 200)
        assert first.through(game.draw_and_throw(1)["version"]) == game.events(0)


@pytest.mark.parametrize("notes", [0, 2, 20], ids=["shorter", "as long", "longer"])
def test_a_socket_and_a_stream_end_once_the_log_has_lost_events_that_they_were_sent(api, client, redis, notes):
    """The log is swapped for another branch of itself, as when play goes on after a failover that lost writes."""
    game = HttpGame(client)
    token = game.tokens["seats"][0]

    def dump():
        return {key: store.dump(key) for key in store.keys(f"*:{game.id}")}

    def restore(keys):
        with store.pipeline() as together:
            for key, value in keys.items():
                together.restore(key, 0, value, replace=True)
            together.execute()

    with redis.client() as store:
        start = dump()
        for _ in range(notes):
            ok(game.rule("note"))
        branch = dump()
        restore(start)
        with Socket(api, game, token) as first, Stream(api, game, token) as stream:
            last = stream.through(first.draw_and_throw()["version"])[-1]["seq"]
            restore(branch)
            store.client_kill_filter(_type="pubsub")
            assert first.to_its_close() == (1013, "log_rolled_back")
            assert (stream.to_its_end()[-1]["seq"], stream.comments[-1]) == (last, "log_rolled_back")
    if not notes:
        with Stream(api, game, token, after=last) as resumed:
            assert resumed.through(game.move(0, "draw_stock")["version"]) == game.events(0)[-1:]
