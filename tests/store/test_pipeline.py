"""Commands that threads send at the same moment. `test_concurrent_moves` has the same under gevent."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from redis.exceptions import ResponseError

from rummy.store.redis import exchange
from rummy.store.redis.connection import StoreUnavailable, connect
from tests.support.proxy import Proxy
from tests.support.redis_sets import ask
from tests.support.waiting import wait_until


@pytest.fixture
def in_one_batch(monkeypatch):
    """Sends each command from its own thread, and holds the batch until `count` have joined it."""

    def call(store, commands, count=None):
        def await_everyone(_):
            (batch,) = [each._open for each in store._pipelines.values()]
            wait_until(lambda: len(batch.commands) == (count or len(commands)))

        with monkeypatch.context() as patch, ThreadPoolExecutor(len(commands)) as threads:
            patch.setattr(exchange, "time", SimpleNamespace(sleep=await_everyone, monotonic=time.monotonic))
            calls = [threads.submit(store.call, *command) for command in commands]
        return [each.exception() or each.result() for each in calls]

    return call


def test_many_threads_each_get_their_own_replies_and_every_command_runs_once(redis_server):
    store = connect(redis_server.url)

    def count(step):
        return [store.call("INCRBY", f"by-{step}", step) for _ in range(50)]

    with ThreadPoolExecutor(20) as threads:
        counted = list(threads.map(count, range(1, 21)))
    assert counted == [list(range(step, 51 * step, step)) for step in range(1, 21)]


def test_a_bad_command_fails_alone(redis_server, in_one_batch):
    store = connect(redis_server.url)
    store.call("SET", "text", "words")
    commands = [("INCR", "text"), ("SET", "other", "\ud800"), ("GET", "text")]
    refused, unencodable, reply = in_one_batch(store, commands, count=2)
    assert (type(refused), type(unencodable), reply) == (ResponseError, UnicodeEncodeError, b"words")


def test_a_batch_whose_replies_were_lost_fails_whole_and_is_not_sent_again(redis_server, in_one_batch):
    with Proxy(redis_server.socket) as proxy:
        store = connect(f"redis://127.0.0.1:{proxy.port}")
        store.call("SET", "calls", 0)
        proxy.lose = 1
        assert [type(reply) for reply in in_one_batch(store, [("INCR", "calls")] * 5)] == [StoreUnavailable] * 5
        proxy.lose = 0
        assert (proxy.lost, store.call("GET", "calls")) == (1, b"5")


def test_nobody_is_left_waiting_when_the_sender_is_interrupted(redis_server, in_one_batch, monkeypatch):
    store = connect(redis_server.url)
    with monkeypatch.context() as patch:
        patch.setattr(exchange, "exchange", lambda *_: 1 / 0)
        failures = [type(reply).__name__ for reply in in_one_batch(store, [("PING",)] * 3)]
    assert sorted(failures) == ["StoreUnavailable", "StoreUnavailable", "ZeroDivisionError"]
    assert store.call("PING") == b"PONG"


def test_no_command_waits_behind_a_wait_for_replicas(redis_server, monkeypatch):
    monkeypatch.setattr("rummy.store.redis.connection._WAIT_SECONDS", 60)
    store = connect(f"{redis_server.url}?socket_timeout=60")
    with ThreadPoolExecutor(1) as threads, redis_server.client() as redis:
        waiting = threads.submit(store.call_and_replicate, ("SET", "written", 1), 1)
        wait_until(lambda: redis.info("clients")["blocked_clients"])
        assert (store.call("GET", "written"), waiting.done()) == (b"1", False)
        ask(redis_server, "CLIENT", "KILL", "TYPE", "normal")
    assert isinstance(waiting.exception(), StoreUnavailable)
