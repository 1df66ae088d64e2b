"""The kinds of harm. Each does its harm, undoes what an operator would undo, and returns."""

import time
from collections import defaultdict

from rummy.rules.table.clock import next_due_work
from rummy.store import due
from rummy.store.due import DueSet
from rummy.store.keyspace import SHARDS
from rummy.store.outages import read_heartbeats
from tests.support.redis_sets import paused
from tests.support.service import KEY, frozen
from tests.support.waiting import now_ms, wait_until

KINDS = (
    *("kill_api", "kill_worker", "kill_redis", "kill_everything", "pause_redis"),
    *("lose_api_replies", "lose_redis_replies", "empty_queues", "reach_maxmemory"),
    *("freeze_one_api", "freeze_workers", "freeze_every_api", "kill_every_api", "restart_everything"),
    *("kill_workers_while_archiving", "kill_redis_while_archiving", "kill_database_while_archiving"),
)
WORK_RESUMES = "due work is done after a worker's death"


def kinds_for(stack):
    """SQLite has no server to kill."""
    return [kind for kind in KINDS if stack.databases or "database" not in kind]


class Faults:
    def __init__(self, stack, crowd, random):
        self._stack, self._crowd, self._random = stack, crowd, random
        self.seconds = defaultdict(list)

    def kill_api(self):
        self._stack.kill(self._random.choice(self._stack.apis))
        self._stack.revive()

    def kill_worker(self):
        """Half the time both die, so that there is surely work in hand."""
        self._stack.kill(*self._random.sample(self._stack.workers, self._random.randint(1, 2)))
        died, died_at = time.monotonic(), now_ms()
        self._stack.revive()
        overdue = self._overdue_games(died_at)
        for game in overdue:
            wait_until(lambda game=game: self._has_moved_on(game), interval=0.05, what=f"the work due to {game.id}")
        if overdue:
            self.seconds[WORK_RESUMES].append(time.monotonic() - died)

    def kill_redis(self):
        self._stack.kill(self._stack.redis)
        self._expect_503("killed", self._random.uniform(0.1, 1))
        self._stack.revive()
        self._expect_play()

    def kill_everything(self):
        self._stack.kill(self._stack.redis, *self._stack.databases, *self._stack.apis, *self._stack.workers)
        self._crowd.stay_away(0)
        self._stack.revive()

    def kill_workers_while_archiving(self):
        self._kill_while_archiving(*self._stack.workers)
        self._stack.revive()

    def kill_redis_while_archiving(self):
        """The worker's rows are committed, and it cannot delete the game from Redis."""
        self._kill_while_archiving(self._stack.redis)
        self._expect_503("killed", 0.5)
        self._stack.revive()
        self._expect_play()

    def kill_database_while_archiving(self):
        """Play must go on without it."""
        self._kill_while_archiving(*self._stack.databases)
        time.sleep(self._random.uniform(0.5, 2))
        self._crowd.await_moves(20)
        self._stack.revive()

    def freeze_one_api(self):
        """For longer than any turn. The other process answers, but the clients of this one wait."""
        began, store = now_ms(), self._stack.referee.store
        wait_until(lambda: read_heartbeats(store).oldest > began + 500, what="both processes to be ready")
        self._crowd.await_running_clock()
        with frozen(self._random.choice(self._stack.apis)):
            self._crowd.stay_away(3.1)

    def freeze_workers(self):
        """A proxy that routes on /readyz would turn every client away once that fails."""
        with frozen(*self._stack.workers):
            wait_until(lambda: not self._stack.apis[0].answers("/readyz"), interval=0.1, what="/readyz to fail")
            self._crowd.stay_away(3.1)

    def freeze_every_api(self):
        """For longer than any turn. The workers run on, and must not call time."""
        self._crowd.await_running_clock()
        with frozen(*self._stack.apis):
            self._crowd.stay_away(3.1)

    def kill_every_api(self):
        self._crowd.await_running_clock()
        self._stack.kill(*self._stack.apis)
        self._crowd.stay_away(self._random.uniform(0, 2))
        self._stack.revive()

    def restart_everything(self):
        """As an operator would, with SIGTERM."""
        self._crowd.await_running_clock()
        self._stack.stop(*self._stack.apis, *self._stack.workers, self._stack.redis)
        self._crowd.stay_away(self._random.uniform(0, 1))
        self._stack.revive()

    def pause_redis(self):
        """For longer than the service waits, so that writes which it has given up on land afterwards."""
        with paused(self._stack.redis):
            since = now_ms()
            self._expect_503("paused", self._random.uniform(2.1, 3.5))
            self._crowd.outages.append((since, now_ms()))
        self._expect_play()

    def lose_api_replies(self):
        self._lose_replies(self._stack.api_proxy)

    def lose_redis_replies(self):
        self._lose_replies(self._stack.redis_proxy)

    def empty_queues(self):
        """Deletes all that rq has, over and over until that has cost it a job."""

        def lose_a_job():
            keys = redis.eval("local k = redis.call('KEYS', 'rq:*'); redis.call('DEL', 'rq:', unpack(k)); return k", 0)
            return any(key.startswith(b"rq:job:") for key in keys)

        with self._stack.redis.client() as redis:
            wait_until(lose_a_job, what="a job to delete")

    def reach_maxmemory(self):
        """First play runs into the limit, so that some writes pass and some do not. Then none does."""
        with self._stack.redis.client() as redis:
            redis.config_set("maxmemory", redis.info("memory")["used_memory"])
            time.sleep(self._random.uniform(0.2, 0.6))
            redis.config_set("maxmemory", 1)
            self._expect_503("full", self._random.uniform(0.1, 0.6))
            redis.config_set("maxmemory", 0)
        self._expect_play()

    def _kill_while_archiving(self, *processes):
        """A move to the archive is too quick to hit by chance, so the lock holds it up."""
        with self._stack.archive_locked():
            store, due_sets = self._stack.referee.store, DueSet.in_every_shard(due.ARCHIVE)
            self._crowd.play_until(lambda: any(store.call("ZCARD", each.key) for each in due_sets), "a game to archive")
            time.sleep(1.2)  # the workers look once a second
            self._stack.kill(*processes)

    def _lose_replies(self, proxy):
        goal, proxy.lose = proxy.lost + self._random.randint(10, 30), 0.3
        self._crowd.play_until(lambda: proxy.lost >= goal, "replies to lose")
        proxy.lose = 0

    def _expect_503(self, state, seconds):
        """Asks for a write that changes no game: an empty-handed batch, whose key must be recorded."""
        until, answers = time.monotonic() + seconds, 0
        while (began := time.monotonic()) < until or not answers:
            assert began < until + 60, f"the API gave no answer while Redis was {state}"
            answer = self._crowd.client.send_once("POST", "/v1/moves", KEY, {"moves": [{}]}, f"probe-{began}")
            if answer:  # a connection that was idle for long may have been closed
                assert (answer[0], answer[1].get("code")) == (503, "store_unavailable"), answer
                self.seconds[f"a 503 while Redis is {state}"].append(time.monotonic() - began)
                answers += 1
                time.sleep(0.1)

    def _expect_play(self):
        began = time.monotonic()
        self._crowd.await_moves(1)
        self.seconds["a move is acknowledged once Redis is back"].append(time.monotonic() - began)

    def _overdue_games(self, now):
        """Whether or not a worker had leased them."""
        referee = self._stack.referee
        keys = [DueSet(kind, shard, "default").key for kind in (due.PLAY, due.BOTS) for shard in SHARDS]
        listed = referee.store.batch([("ZRANGE", key, 0, -1) for key in keys])
        games = [referee.games.load(id.decode()) for ids in listed for id in ids]
        return [game for game in games if (work := next_due_work(game.state)) and work.due <= now]

    def _has_moved_on(self, game):
        return self._stack.referee.games.load(game.id).state.version > game.state.version
