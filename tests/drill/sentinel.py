"""The drill's second part: the service on three Sentinels, with every setting as it comes."""

from contextlib import ExitStack
from random import Random

from rummy.store.redis.connection import connect
from tests.drill.checks import check_games
from tests.drill.crowd import Crowd
from tests.drill.drill import schedule
from tests.drill.stack import DEFAULTS
from tests.support.redis_sets import SentinelSet, ask, paused
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

KINDS = ("freeze_one_replica", "freeze_every_replica", "kill_primary", "fail_over_by_command")


def drill_sentinel(seed, count, announce=lambda crowd, step: None, light=False):
    """Plays through that many faults. Returns what `check_games` does, and the crowd."""
    with ExitStack() as running:
        servers = running.enter_context(SentinelSet())
        processes = [running.enter_context(each(servers.url, env=DEFAULTS)) for each in (Worker, Api, Api)]
        ports = [api.port for api in processes[1:]]
        servers.await_quorum()
        crowd = running.enter_context(Crowd(lambda: ports, f"{seed}-sentinel", seconds=120 + 60 * count, light=light))
        faults = SentinelFaults(servers, crowd)
        for number, kind in enumerate(schedule(Random(seed), KINDS, count), 1):
            faults.await_replicas()
            crowd.await_moves(100 if light else 300)
            crowd.await_running_clock()
            announce(crowd, f"fault {number}: {kind}")
            getattr(faults, kind)()
            assert all(each.process.poll() is None for each in processes), f"A process ended by itself during {kind}"
        crowd.finish()
        return *check_games(crowd, connect(servers.url)), crowd


class SentinelFaults:
    def __init__(self, servers, crowd):
        self._servers, self._crowd = servers, crowd

    def await_replicas(self):
        """Waits until both follow the primary, and the Sentinels know that they do."""

        def are_known(sentinel):
            states = [dict(zip(r[::2], r[1::2], strict=True)) for r in ask(sentinel, "SENTINEL", "REPLICAS", "games")]
            return [(each[b"flags"], each[b"master-link-status"]) for each in states] == [(b"slave", b"ok")] * 2

        wait_until(lambda: all(map(are_known, self._servers.sentinels)), interval=0.2, what="both replicas")

    def freeze_one_replica(self):
        """Play must go on with the other."""
        with paused(self._roles()[1]):
            self._crowd.await_moves(100)

    def freeze_every_replica(self):
        """For longer than any turn. The primary still takes writes, but no move is acknowledged."""
        _, one, other = self._roles()
        with paused(one), paused(other):
            self._crowd.stay_away(3.1)

    def kill_primary(self):
        old, *_ = self._roles()
        old.kill()
        self._crowd.stay_away(1.2)  # the Sentinels wait for longer than this before they act
        self._await_new_primary(old)
        ask(old.start(), "REPLICAOF", "127.0.0.1", self._servers.primary_port())

    def fail_over_by_command(self):
        """The old primary takes writes for some seconds after another has been promoted."""
        old, *_ = self._roles()
        self._crowd.await_moves(1)
        self._servers.begin_failover(self._servers.sentinels[0])
        self._await_new_primary(old)

    def _await_new_primary(self, old):
        self._crowd.play_until(lambda: self._servers.primary_port() != old.port, "the failover", interval=0.1)
        self._crowd.await_moves(20)

    def _roles(self):
        """The primary, and then its replicas."""
        port = self._servers.primary_port()
        return sorted((self._servers.primary, *self._servers.replicas), key=lambda server: server.port != port)
