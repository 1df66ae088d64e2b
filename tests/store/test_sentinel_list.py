"""The client's own list of Sentinels."""

import threading
from concurrent.futures import ThreadPoolExecutor

from rummy.store.redis.connection import connect
from tests.support.redis_server import RedisServer
from tests.support.waiting import free_port


def test_twelve_reconnects_at_once_with_the_first_sentinel_down_keep_every_sentinel():
    with RedisServer(tcp=True) as primary:
        config = f"sentinel monitor games 127.0.0.1 {primary.port} 1\n"
        with RedisServer("--appendonly", "no", "--sentinel", tcp=True, config=config) as sentinel:
            ports = [free_port(), sentinel.port]
            store = connect(f"redis+sentinel://127.0.0.1:{ports[0]},127.0.0.1:{ports[1]}/games")
            manager, together = store.topology.pool.sentinel_manager, threading.Barrier(12)
            alive = manager.sentinels[1]
            ask = alive.sentinel_masters

            def ask_together():
                together.wait(30)
                return ask()

            alive.sentinel_masters = ask_together
            with ThreadPoolExecutor(12) as threads:
                assert set(threads.map(manager.discover_master, ["games"] * 12)) == {("127.0.0.1", primary.port)}
            assert [each.connection_pool.connection_kwargs["port"] for each in manager.sentinels] == ports[::-1]
