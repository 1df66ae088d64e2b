import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, ok, refused
from tests.support.redis_server import RedisServer
from tests.support.service import Api
from tests.support.socket_client import HANDSHAKE
from tests.support.stream import Stream, raw_request
from tests.support.waiting import wait_until


def seqs(events):
    return [event["seq"] for event in events]


@pytest.fixture(scope="module", autouse=True)
def idle_followers(service):
    """Opened first and read last, so that the other tests run during the wait for a heartbeat."""
    keys = api_keys(service)
    key = keys.create("idlers", "operator")
    with service.client(key) as client:
        game = HttpGame(client)
    with Stream(service, game, game.tokens["spectator"]) as watching, Stream(service, game, key) as revoked:
        revoked.through(game.created["version"])
        keys.revoke(key)
        with socket.create_connection(("127.0.0.1", service.port), timeout=60) as raw:
            raw.sendall(raw_request(f"{game.path}/socket?token={game.tokens['spectator']}", HANDSHAKE))
            yield watching, revoked, raw


@pytest.fixture(scope="module")
def small_api():
    """Room for two streams, on a Redis of its own."""
    env = {"RUMMY_MAX_STREAMS": 2, "RUMMY_LOG_LEVEL": "debug"}
    with RedisServer() as redis, Api(redis.url, env=env) as api:
        api.redis = redis
        yield api


@pytest.fixture
def small_game(small_api):
    with small_api.client() as client:
        yield HttpGame(client)


def take_place(api, game, **options):
    """Waits for a free place, for less time than a heartbeat would take to find one."""

    def opened():
        stream = Stream(api, game, game.tokens["spectator"], **options)
        return stream if stream.status == 200 else stream.close()

    return wait_until(opened, timeout=12, what="a free place")


def is_full(game):
    return game.get("/events", after=10_000, wait=0.001).status_code == 503


@pytest.mark.parametrize("who", [0, 1, "spectator"])
def test_a_stream_on_another_process_shows_what_the_log_shows_that_caller(client, second_api, who):
    game = HttpGame(client)
    token = game.tokens["spectator"] if who == "spectator" else game.tokens["seats"][who]
    with Stream(second_api, game, token) as stream:
        for seat in (0, 1, 0):
            stream.through(game.draw_and_throw(seat)["version"])
    assert stream.events == game.events(who)
    owners = {event["data"]["seat"] for event in stream.events if event["secret"]}
    assert owners == {who} - {"spectator"}
    assert stream.views == []
    assert stream.comments == [], "the events came with a heartbeat, not a wake-up"


def test_a_stream_with_views_opens_with_one_and_follows_each_run_of_events_with_another(service, client):
    game = HttpGame(client)
    version = game.created["version"]
    with Stream(service, game, game.tokens["seats"][0], "?view=true", after=version) as stream:
        assert (stream.view_at(version), stream.events) == (game.view(0), [])
        assert stream.view_at(game.move(0, "draw_stock")["version"]) == game.view(0)
        ok(game.rule("abort"))
        stream.to_its_end()
    assert [view["version"] for view in stream.views] == [version, version + 1, stream.events[-1]["seq"]]


def test_a_stream_asks_proxies_neither_to_buffer_nor_to_keep_it(service, client):
    game = HttpGame(client)
    with Stream(service, game, game.tokens["spectator"]) as stream:
        headers = [stream.reply.headers[name] for name in ("Content-Type", "X-Accel-Buffering", "Cache-Control")]
    assert headers == ["text/event-stream", "no", "no-store"]


def test_last_event_id_overrides_the_after_that_an_event_source_keeps_in_its_url(service, client):
    game = HttpGame(client)
    last = game.draw_and_throw(0)["version"]
    with Stream(service, game, game.tokens["spectator"], "?after=1") as stream:
        assert seqs(stream.through(last)) == list(range(2, last + 1))
    with Stream(service, game, game.tokens["spectator"], "?after=1", after=last - 1) as stream:
        assert seqs(stream.through(last)) == [last]


@pytest.mark.parametrize("id", ["abc", "-1", "1.5", "9" * 30])
def test_a_last_event_id_that_is_no_seq_is_refused(client, id):
    assert refused(client.get(f"{HttpGame(client).path}/stream", headers={"Last-Event-ID": id}))[0] == 422


def test_a_stream_ends_with_its_game_and_a_reconnect_is_told_to_stop_until_there_is_more(service, client):
    game = HttpGame(client)
    token = game.tokens["seats"][0]
    with Stream(service, game, token) as stream:
        last = ok(game.rule("abort"))["version"]
        assert seqs(stream.to_its_end()) == list(range(1, last + 1))
    with Stream(service, game, token, after=last) as stream:
        assert stream.status == 204
    ok(game.rule("note"))
    with Stream(service, game, token, after=last) as stream:
        assert seqs(stream.to_its_end()) == [last + 1]


def test_reissuing_a_token_ends_its_stream_and_no_other(client, second_api):
    game = HttpGame(client)
    old, other = game.tokens["seats"]
    with Stream(second_api, game, old) as replaced, Stream(second_api, game, other) as untouched:
        replaced.through(game.created["version"])
        new = ok(client.post(f"{game.path}/seats/0/token"))["token"]
        last = game.move(new, "draw_stock")["version"]
        assert replaced.to_its_end()[-1]["seq"] == game.created["version"]
        assert replaced.comments == ["unauthorized"]
        assert seqs(untouched.through(last)) == list(range(1, last + 1))
    assert refused(game.get("/stream", old)) == (401, "unauthorized")


def test_a_revoked_key_gets_no_further_event(service):
    keys = api_keys(service)
    key = keys.create("default", "auditor")
    with service.client() as client, Stream(service, game := HttpGame(client), key) as stream:
        stream.through(game.created["version"])
        keys.revoke(key)
        game.draw_and_throw(0)
        assert stream.to_its_end()[-1]["seq"] == game.created["version"]


def test_a_token_may_be_in_the_query_and_is_never_logged(small_api, small_game):
    token = small_game.tokens["seats"][0]
    with Stream(small_api, small_game, query=f"?token={token}") as stream:
        assert stream.through(small_game.created["version"]) == small_game.events(0)
    for query, status in ((f"{token}x", 401), (f"{token}&after=x", 422), (small_api.key, 401)):
        with Stream(small_api, small_game, query=f"?token={query}") as stream:
            assert stream.status == status
    with socket.create_connection(("127.0.0.1", small_api.port)) as raw:
        raw.sendall(f"GET {small_game.path}/stream?token={token} x HTTP/1.1\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    assert small_api.output.count('"stream_events"') >= 4
    assert token[-32:] not in small_api.output
    assert small_api.key not in small_api.output


def test_a_full_process_refuses_streams_serves_moves_and_reuses_the_place_of_one_who_hangs_up(small_api, small_game):
    with take_place(small_api, small_game) as first, take_place(small_api, small_game) as second:
        turned_away = small_game.get("/stream")
        assert refused(turned_away) == (503, "too_many_streams")
        assert turned_away.headers["Retry-After"]
        last = small_game.draw_and_throw(0)["version"]
        assert first.through(last) == second.through(last) == small_game.events("spectator")
        first.close()
        take_place(small_api, small_game).close()


def test_head_requests_take_no_place(small_api, small_game):
    for _ in range(5):
        assert small_game.client.head(f"{small_game.path}/stream").headers["Content-Type"] == "text/event-stream"
    with take_place(small_api, small_game), take_place(small_api, small_game):
        assert is_full(small_game)


def test_a_long_poll_that_is_given_up_frees_its_place(small_api, small_game):
    request = f"GET {small_game.path}/events?after=99&wait=60 HTTP/1.1\r\nHost: x\r\n"
    with take_place(small_api, small_game), ExitStack() as polls:

        def fill():
            poll = polls.enter_context(socket.create_connection(("127.0.0.1", small_api.port)))
            poll.sendall(f"{request}Authorization: Bearer {small_api.key}\r\n\r\n".encode())
            return is_full(small_game)

        wait_until(fill, interval=0.1)
        polls.close()
        take_place(small_api, small_game).close()


def test_a_long_poll_waits_out_its_time_or_returns_a_move_made_on_another_process(client, second_api):
    game = HttpGame(client)
    version = game.created["version"]
    with second_api.client(game.tokens["seats"][1]) as other, ThreadPoolExecutor() as pool:
        poll = pool.submit(other.get, f"{game.path}/events?after={version}&wait=60", timeout=50)
        began = time.monotonic()
        assert ok(game.get("/events", after=version, wait=0.3)) == {"events": [], "version": version}
        assert time.monotonic() - began >= 0.3
        game.move(0, "draw_stock")
        assert ok(poll.result())["events"] == game.events(1)[version:]


def test_events_for_a_seat_that_the_table_lacks_are_refused(client):
    game = HttpGame(client)
    ok(game.rule("abort"))
    assert refused(game.get("/events", seat=2)) == (422, "invalid_request")


@pytest.mark.slow
def test_a_stream_outlasts_a_crash_of_redis_with_no_gap_or_repeat(small_api, small_game):
    with take_place(small_api, small_game) as stream:
        small_game.draw_and_throw(0)
        small_api.redis.kill()
        assert refused(small_game.get()) == (503, "store_unavailable")
        small_api.redis.start()
        wait_until(lambda: small_game.get().status_code == 200)
        for seat in (1, 0):
            stream.through(small_game.draw_and_throw(seat)["version"])
    assert stream.events == small_game.events("spectator")


@pytest.mark.slow
def test_shutdown_ends_a_stream_cleanly_and_it_resumes_with_no_gap_or_repeat(service, client):
    game = HttpGame(client)
    token = game.tokens["seats"][0]
    with Api(service.redis_url) as api:
        with Stream(api, game, token) as before:
            before.through(game.draw_and_throw(0)["version"])
            assert api.stop() == 0
            before.to_its_end()
        assert "still open" not in api.output
        # More events than a process keeps at hand.
        for seat in (1, 0) * 4:
            game.draw_and_throw(seat)
        with Stream(api.start(), game, token, after=before.events[-1]["seq"]) as after:
            after.through(game.draw_and_throw(1)["version"])
    assert before.events + after.events == game.events(0)


@pytest.mark.slow
def test_an_idle_stream_gets_heartbeats_and_one_whose_key_is_revoked_ends(idle_followers):
    watching, revoked, _ = idle_followers
    while not watching.comments:
        assert watching.read_frame()
    assert watching.comments == ["heartbeat"]
    revoked.to_its_end()
    assert revoked.comments[-1] == "unauthorized"


@pytest.mark.slow
def test_an_idle_socket_is_pinged(idle_followers):
    raw, ping, received = idle_followers[2], b"\x89\x00", b""
    while ping not in received:
        more = raw.recv(65_536)
        assert more
        received += more
