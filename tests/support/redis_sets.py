"""Several real Redis servers on loopback that act as one store."""

import signal
from contextlib import ExitStack, contextmanager, suppress

from redis import ResponseError
from redis.crc import key_slot

from tests.support.processes import Running
from tests.support.proxy import Proxy
from tests.support.redis_server import RedisServer
from tests.support.waiting import free_port, wait_until

PASSWORD = "password-for-tests"
_PROMPT_SYNC = ("--repl-diskless-sync-delay", 0)


@contextmanager
def paused(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def ask(server, *command):
    """The reply as Redis sent it."""
    with server.client(protocol=2) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)


def await_replica(primary):
    with primary.client(single_connection_client=True) as client:
        wait_until(lambda: client.incr("probe") and client.wait(1, 200), what="the replica")


class _ServerSet(Running):
    """With `certificates`, every server wants TLS and a password."""

    def __init__(self, certificates=None):
        self._certificates, self._running = certificates, ExitStack()

    def close(self):
        self._running.close()

    def _add(self, *args, config=None, password=PASSWORD):
        port, tls = free_port(), self._certificates
        args = (*args, *tls.serving(port)) if tls else args
        return self._running.enter_context(RedisServer(*args, port=port, password=tls and password, config=config))

    def _url(self, kind, servers, path="", query=""):
        hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
        if self._certificates:
            return f"rediss+{kind}://:{PASSWORD}@{hosts}{path}?{self._certificates.query}{query}"
        return f"redis+{kind}://{hosts}{path}"


class ReplicatedPair(_ServerSet):
    """A primary and a replica behind one address, as a hosted Redis is. Replication goes through `link`."""

    def start(self):
        self.primary = self._add(*_PROMPT_SYNC)
        self.link = self._running.enter_context(Proxy(self.primary.port))
        self.front = self._running.enter_context(Proxy(self.primary.port))
        self.replica = self._add("--replicaof", "127.0.0.1", self.link.port)
        self.url = f"redis://127.0.0.1:{self.front.port}"
        await_replica(self.primary)
        return self

    def fail_over(self):
        self.link.point_at(None)
        self.front.point_at(None)
        self.primary.kill()
        ask(self.replica, "REPLICAOF", "NO", "ONE")
        self.front.point_at(self.replica.port)


class SentinelSet(_ServerSet):
    """A primary, two replicas and three Sentinels. Only the first replicas are `promotable`."""

    def __init__(self, certificates=None, promotable=2):
        super().__init__(certificates)
        self._priorities = [100 * (place < promotable) for place in range(2)]

    def start(self):
        login = ("--masterauth", PASSWORD) if self._certificates else ()
        self.primary = self._add(*_PROMPT_SYNC, *login)
        following = (*_PROMPT_SYNC, *login, "--replicaof", "127.0.0.1", self.primary.port)
        self.replicas = [self._add(*following, "--replica-priority", priority) for priority in self._priorities]
        wait_until(lambda: ask(self.primary, "INFO", "replication").count(b"state=online") == 2, what="the replicas")
        lines = [f"monitor games 127.0.0.1 {self.primary.port} 2", "down-after-milliseconds games 1500"]
        lines += ["failover-timeout games 4000", *([f"auth-pass games {PASSWORD}"] if login else [])]
        config = "".join(f"sentinel {line}\n" for line in lines)
        self.sentinels = [self._add("--sentinel", config=config, password="of-the-sentinels") for _ in range(3)]
        self.url = self._url("sentinel", self.sentinels, "/games", "&sentinel_password=of-the-sentinels")
        return self

    def await_quorum(self):
        def knows_all(sentinel):
            return all(len(ask(sentinel, "SENTINEL", kind, "games")) == 2 for kind in ("REPLICAS", "SENTINELS"))

        wait_until(lambda: all(map(knows_all, self.sentinels)), interval=0.1, what="the Sentinels to meet")

    def begin_failover(self, leader):
        def begin():
            with suppress(ResponseError):  # the last failover may not be over, or the leader may know of no replica yet
                return ask(leader, "SENTINEL", "FAILOVER", "games")

        wait_until(begin, interval=0.5, what="a failover to begin")

    def primary_port(self):
        return int(ask(self.sentinels[-1], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "games")[1])


class ClusterSet(_ServerSet):
    """Three primaries. The URL names only the first two."""

    def start(self):
        buses = [free_port() for _ in range(3)]
        self.nodes = [self._add("--cluster-enabled", "yes", "--cluster-port", bus) for bus in buses]
        for place, node in enumerate(self.nodes):
            ask(node, "CLUSTER", "SET-CONFIG-EPOCH", place + 1)
            ask(node, "CLUSTER", "ADDSLOTSRANGE", place * 16384 // 3, (place + 1) * 16384 // 3 - 1)
            for other, bus in zip(self.nodes[:place], buses, strict=False):
                ask(node, "CLUSTER", "MEET", "127.0.0.1", other.port, bus)
        for node in self.nodes:
            wait_until(lambda node=node: b"cluster_state:ok" in ask(node, "CLUSTER", "INFO"), what="the Cluster")
        self.url = self._url("cluster", self.nodes[:2])
        return self

    def add_replica(self, primary):
        replica = self._add("--cluster-enabled", "yes", "--cluster-port", bus := free_port())
        ask(primary, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        ask(primary, "CLUSTER", "MEET", "127.0.0.1", replica.port, bus)
        id = ask(primary, "CLUSTER", "MYID")
        wait_until(lambda: id in ask(replica, "CLUSTER", "NODES"), what="the replica to meet its primary")
        ask(replica, "CLUSTER", "REPLICATE", id)
        wait_until(lambda: b"slave" in ask(primary, "CLUSTER", "NODES"), what="the replica")
        return replica

    def owner(self, key):
        slot = key_slot(key.encode())
        [id] = [node[2] for first, last, node in ask(self.nodes[0], "CLUSTER", "SLOTS") if first <= slot <= last]
        return next(node for node in self.nodes if ask(node, "CLUSTER", "MYID") == id)

    @contextmanager
    def migrating(self, key):
        """Moves the key's slot to the next node, as `redis-cli --cluster reshard` does. The block runs halfway."""
        slot, source = key_slot(key.encode()), self.owner(key)
        target = self.nodes[(self.nodes.index(source) + 1) % 3]
        source_id, target_id = ask(source, "CLUSTER", "MYID"), ask(target, "CLUSTER", "MYID")

        def move(count):
            if keys := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, count):
                login = ("AUTH", PASSWORD) if self._certificates else ()
                ask(source, "MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, *login, "KEYS", *keys)
            return keys

        ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        move(ask(source, "CLUSTER", "COUNTKEYSINSLOT", slot) // 2)
        try:
            yield
        finally:
            while move(100):
                pass
            for node in (target, source, *self.nodes):
                ask(node, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
