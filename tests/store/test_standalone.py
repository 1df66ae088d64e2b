"""One Redis server: reaching it, judging its settings, and riding out its absence."""

import multiprocessing
from urllib.parse import quote

import pytest

from rummy.rules.table.refusal import Refusal
from rummy.settings import Settings, SetupError
from rummy.store.outages import require_ready
from rummy.store.redis.connection import StoreUnavailable, connect
from rummy.store.redis.exchange import is_silent
from rummy.store.redis.health import check_durability, check_server, replica_warnings
from tests.support.certificates import Certificates
from tests.support.http_game import HttpGame
from tests.support.local_game import LocalGame, once_available, open_referee
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.redis_sets import ask, paused
from tests.support.service import Api, Worker
from tests.support.waiting import free_port

AWKWARD_PASSWORD = "p@ss:w/rd#1?%,é"


def complaint(url):
    with pytest.raises(SetupError) as refusal:
        check_server(connect(url))
    return str(refusal.value)


def test_a_password_may_hold_any_character_and_a_wrong_one_is_not_repeated():
    with RedisServer(tcp=True, password=AWKWARD_PASSWORD) as server:
        for address in (f"redis://:%s@127.0.0.1:{server.port}/3", f"unix://:%s@{server.socket}"):
            assert LocalGame(open_referee(address % quote(AWKWARD_PASSWORD, safe=""))).move(0, "draw_stock").head
            assert "password" in complaint(address % "not-this-one")
            assert "not-this-one" not in complaint(address % "not-this-one")
        assert "Authentication required" in complaint(f"redis://127.0.0.1:{server.port}")


def test_a_game_is_played_and_scored_over_tls_as_a_user_who_is_no_admin(tmp_path):
    ours, strangers, port = Certificates(tmp_path / "ours"), Certificates(tmp_path / "strangers"), free_port()
    with RedisServer(*ours.serving(port), password="root") as server:
        ask(server, "ACL", "SETUSER", "rummy", "on", ">pw", "~rummy:*", "~rq:*", "&*", "+@all", "-@admin")
        address = f"rummy:pw@127.0.0.1:{port}"
        url = f"rediss://{address}?{ours.query}"
        with Worker(url), Api(url) as api, api.client() as client:
            game = HttpGame(client, "points")
            game.move(0, "drop")
            assert game.wait_for("finished")["winners"] == [1]

        assert "CERTIFICATE_VERIFY_FAILED" in complaint(f"rediss://{address}?{strangers.query}")
        assert "Hostname mismatch" in complaint(url.replace("127.0.0.1", "localhost"))
        assert "RUMMY_REDIS_URL" in complaint(f"redis://{address}")


@pytest.mark.parametrize(
    "url",
    [
        "http://:hunter2@127.0.0.1",
        "redis://:hunter2@127.0.0.1:port",
        "redis://:hunter2@127.0.0.1?no_such_option=1",
        "redis+sentinel://:hunter2@127.0.0.1",
        "redis+sentinel://:hunter2@127.0.0.1/games?no_such_option=1",
        "redis+cluster://:hunter2@127.0.0.1/2",
        "redis+cluster://:hunter2@127.0.0.1?no_such_option=1",
        "redis+other://:hunter2@127.0.0.1",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_without_its_password(url):
    with pytest.raises(SetupError, match="RUMMY_REDIS_URL must look like") as refusal:
        connect(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "unsafe", "safe"),
    [
        ("maxmemory-policy", "volatile-lru", "noeviction"),
        ("appendonly", "no", "yes"),
        ("appendfsync", "everysec", "always"),
        ("no-appendfsync-on-rewrite", "yes", "no"),
    ],
)
def test_each_setting_that_could_lose_a_move_is_refused(redis_server, name, unsafe, safe):
    store = connect(redis_server.url)
    check_durability(store)
    ask(redis_server, "CONFIG", "SET", name, unsafe)
    with pytest.raises(SetupError, match=f"has {name} {unsafe}, .* Give it {name} {safe}, or set RUMMY_ACCEPT_DATA_"):
        check_durability(store)


def test_asking_for_more_replicas_than_there_are_gets_a_warning(redis_server):
    [warning] = replica_warnings(connect(redis_server.url), Settings(min_replicas=1))
    assert "RUMMY_MIN_REPLICAS is 1, and a Redis primary has 0" in warning


def test_a_move_whose_reply_was_lost_is_not_sent_again_and_its_key_gets_the_first_answer(redis_server):
    with Proxy(redis_server.socket) as proxy:
        game = LocalGame(open_referee(f"redis://127.0.0.1:{proxy.port}"))
        proxy.lose = 1
        with pytest.raises(StoreUnavailable):
            game.move(0, "draw_stock", key="k")
        proxy.lose = 0
        assert proxy.lost == 1
        [drawn] = game.events("card_drawn")
        assert game.move(0, "draw_stock", key="k").events == [drawn]


def test_only_the_first_caller_waits_for_a_silent_redis_and_it_is_used_again_when_it_wakes(redis_server):
    store = connect(redis_server.url)
    store.call("SET", "calls", 0)
    with paused(redis_server):
        with pytest.raises(StoreUnavailable, match="Timeout"):
            store.call("INCR", "calls")
        for _ in range(3):
            with pytest.raises(StoreUnavailable, match="has stopped answering"):
                store.call("INCR", "calls")
    assert once_available(lambda: store.call("GET", "calls")) == b"1"


def test_a_full_redis_refuses_a_move_whole_still_shows_the_game_and_does_not_blame_the_worker(redis_server):
    game = LocalGame(open_referee(redis_server.url))
    version = game.state.version
    ask(redis_server, "CONFIG", "SET", "maxmemory", 1)
    with pytest.raises(StoreUnavailable, match="maxmemory"):
        game.move(0, "draw_stock", key="k")
    assert game.state.version == version
    with pytest.raises(StoreUnavailable, match="maxmemory"):
        require_ready(game.referee.store, Settings(), game.referee.catch_up)

    ask(redis_server, "CONFIG", "SET", "maxmemory", 0)
    assert game.move(0, "draw_stock", key="k").state.version == version + 1
    with pytest.raises(Refusal, match="no_worker"):
        require_ready(game.referee.store, Settings(), game.referee.catch_up)


def user_url(server, *rules):
    ask(server, "ACL", "SETUSER", "rummy", "reset", "on", ">pw", "~rummy:*", "~rq:*", "&*", "+@all", "-@admin", *rules)
    return f"unix://rummy:pw@{server.socket}"


def test_a_user_who_may_not_read_the_settings_is_refused_until_granted_what_the_refusal_names(redis_server):
    with pytest.raises(SetupError, match=r"\(\+config\|get\), or set RUMMY_ACCEPT_DATA_LOSS=true"):
        check_durability(connect(user_url(redis_server)))
    check_durability(connect(user_url(redis_server, "+config|get")))


def test_a_user_who_lacks_a_permission_is_refused_at_the_start_and_told_which(redis_server):
    lacking = {
        "resetchannels": "`PUBLISH rummy:appended",
        "-subscribe": "`SUBSCRIBE rummy:appended",
        "resetkeys": "`GET rummy:",
        "-@stream": "`XADD",
        "-info": "'info'",
        "-@scripting": "'eval'",
    }
    for rule, named in lacking.items():
        assert named in complaint(user_url(redis_server, rule))
    assert "rummy:heartbeat" in complaint(user_url(redis_server, "resetchannels", "&rummy:appended", "&rummy:due"))


def test_a_long_wait_for_a_connection_is_called_overload_and_does_not_shut_redis_off(redis_server):
    store = connect(f"{redis_server.url}?max_connections=1")
    pool = store.topology.pool_for(None)
    busy = pool.get_connection()
    with pytest.raises(StoreUnavailable, match="overloaded"):
        store.call("PING")
    assert not is_silent(pool)
    pool.release(busy)
    assert store.call("PING") == b"PONG"


@pytest.mark.slow
def test_a_process_that_is_forked_while_a_server_is_silent_uses_it_once_it_answers(redis_server):
    store = connect(redis_server.url)
    child = multiprocessing.get_context("fork").Process(target=once_available, args=(lambda: store.call("PING"),))
    with paused(redis_server):
        with pytest.raises(StoreUnavailable):
            store.call("PING")
        assert is_silent(store.topology.pool)
        child.start()
    child.join()
    assert child.exitcode == 0
