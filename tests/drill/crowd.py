"""Apps that play games on threads until they are told to finish."""

import math
import time
from random import Random

from tests.drill.client import Client
from tests.drill.member import Member
from tests.drill.table import IN_A_HURRY, RESTLESS, STEADY, Table, random_game
from tests.support.processes import Running
from tests.support.service import KEY
from tests.support.waiting import now_ms, wait_until

# A light crowd stays at full speed for this many more, so that the harm which follows a wait meets requests in flight.
_MOVES_AFTER_A_WAIT = 40
_REST_SECONDS = 1


class Crowd(Running):
    """Each size is an app, and its number of open tables. An app with more than 4 sends its moves in batches.

    A `light` crowd costs little. Its games are short, and it plays at full speed only while someone waits for it.
    """

    def __init__(self, ports, seed, sizes=(4, 4, 12), seconds=300, light=False):
        self.is_light, self._rests_after_move = light, 0
        self.give_up_at = time.monotonic() + seconds
        self.ports, self.finishing = ports, False
        self.outages = []  # the spans in which some client could not move, in milliseconds
        self.apps = [App(self, f"{seed}-{place}", size) for place, size in enumerate(sizes)]
        self.others = []  # the members who do not play
        self.client = Client(ports, Random(seed), lambda: self.give_up_at)

    @property
    def tables(self):
        return [table for app in self.apps for table in app.tables]

    @property
    def moves(self):
        return sum(app.moves for app in self.apps)

    @property
    def habits(self):
        return IN_A_HURRY if self.finishing else RESTLESS if self.is_light else STEADY

    @property
    def failures(self):
        return [member.failure for member in self.apps + self.others if member.failure]

    def start(self):
        for member in self.apps + self.others:
            member.start()
        return self

    def await_moves(self, more):
        goal = self.moves + more
        self.play_until(lambda: self.moves >= goal, f"{more} more moves")

    def play_until(self, condition, what, interval=0.02):
        self._rests_after_move = math.inf
        wait_until(lambda: self.failures or condition(), self.give_up_at - time.monotonic(), interval, what)
        self._rests_after_move = self.moves + _MOVES_AFTER_A_WAIT
        assert not self.failures, self.failures[0]

    def await_running_clock(self):
        def has_clock(table):
            return (turn := table.view["turn"]) and turn["deadline"]

        self.play_until(lambda: any(map(has_clock, self.tables)), "a timed turn")

    def stay_away(self, seconds):
        """Sleeps, and notes that time as an outage."""
        since = now_ms()
        time.sleep(seconds)
        self.outages.append((since, now_ms()))

    def rest(self):
        until = time.monotonic() + (_REST_SECONDS if self.is_light else 0)
        while time.monotonic() < until and self.moves > self._rests_after_move and not self.finishing:
            time.sleep(0.02)

    def finish(self):
        """Starts no more games, and plays the open ones to their end."""
        self.finishing = True
        for app in self.apps:
            app.join()

    def close(self):
        self.give_up_at = 0
        self.finish()
        for member in self.others:
            member.join()
        self.client.close()


class App(Member):
    def __init__(self, crowd, name, size):
        super().__init__(crowd, name)
        self._size = size
        self._plans = Random(f"{name}-games")  # its own, so that the faults' timing cannot change which games come
        self.tables, self.moves = [], 0

    def work(self):
        playing = []
        while playing or not self._crowd.finishing:
            if len(playing) < self._size and not self._crowd.finishing:
                playing.append(self._create())
            self._play(playing)
            for table in [table for table in playing if table.ended]:
                self._leave(table)
                playing.remove(table)
            self._crowd.rest()

    def _leave(self, table):
        """Over HTTP there is nothing to close."""

    def _create(self):
        status, created = self.client.send("POST", "/v1/games", KEY, random_game(self._plans), next(self._keys))
        assert status == 201, created
        self.tables.append(Table(created, self._random))
        return self.tables[-1]

    def _play(self, tables):
        sent = {}
        for table in tables:
            if 0 < table.look_again_at <= time.monotonic():
                table.take_view(self.client.get(f"/v1/games/{table.id}", table.token or KEY))
            if move := table.next_move(self._crowd.habits):
                sent[table] = {"game": table.id, "token": table.token, "move": move}
                sent[table]["idempotency_key"] = next(self._keys)
        if not sent or time.monotonic() > self._crowd.give_up_at:
            self.client.pause()
        for table, (status, body) in self._send(sent):
            table.take_reply(status, body)
            self.moves += status == 200
            if status == 200 and self._random.random() < 0.01:
                [(_, (_, again))] = self._send_singly({table: sent[table]})
                assert again == body, f"A repeated move got another answer: {again}"

    def _send(self, sent):
        return self._send_batch(sent) if self._size > 4 else self._send_singly(sent)

    def _send_singly(self, sent):
        for table, item in sent.items():
            path = f"/v1/games/{table.id}/moves"
            yield table, self.client.send("POST", path, item["token"], item["move"], item["idempotency_key"])

    def _send_batch(self, sent):
        waiting = list(sent)
        while waiting:
            status, body = self.client.send("POST", "/v1/moves", KEY, {"moves": [sent[table] for table in waiting]})
            assert status == 200, body
            results = dict(zip(waiting, body["results"], strict=True))
            yield from ((table, (r["status"], r["body"])) for table, r in results.items() if r["status"] != 503)
            if waiting := [table for table, result in results.items() if result["status"] == 503]:
                self.client.pause()
