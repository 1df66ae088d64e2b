"""How an API process shows the workers that it is answering. They call time only while one is."""

import atexit
import os
import threading
from contextlib import suppress

from flask import Flask

from rummy.referee import Referee
from rummy.store.metrics import start_flushing
from rummy.store.outages import HEARTBEAT_CHANNEL, HEARTBEAT_MS, send_api_heartbeat
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen


def start_background_work(app: Flask, referee: Referee) -> None:
    app.extensions["heartbeat"] = background = _Background(referee)
    app.before_request(background.on_request)
    atexit.register(background.stop)
    os.register_at_fork(after_in_parent=background.after_fork_in_parent, after_in_child=background.after_fork_in_child)


def stop_heartbeat(app: Flask) -> None:
    """For the moment when the server stops taking connections. Otherwise it happens as the process exits."""
    app.extensions["heartbeat"].stop()


class _Background:
    """Keeps the threads in the process that takes requests, for a server that loads the app and then forks."""

    def __init__(self, referee: Referee) -> None:
        self._referee, self._has_served = referee, False
        self._start()

    def on_request(self) -> None:
        self._has_served = True
        if self._heartbeat.pid != os.getpid():
            self._start()

    def after_fork_in_parent(self) -> None:
        if not self._has_served:
            self._heartbeat.pid = None

    def after_fork_in_child(self) -> None:
        if not self._has_served:
            self._start()

    def stop(self) -> None:
        self._heartbeat.stop()

    def _start(self) -> None:
        self._heartbeat = _Heartbeat(self._referee)
        self._heartbeat.start()
        start_flushing(self._referee.store)


class _Heartbeat(threading.Thread):
    def __init__(self, referee: Referee) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self.pid: int | None = os.getpid()  # of the process that it speaks for
        self._store, self._clock = referee.store, referee.redis_clock
        self._has_started = self._has_stopped = False
        self._sending, self._asked = threading.Lock(), threading.Event()

    def start(self) -> None:
        # The first is sent at once, so that no game begins in what looks like an outage.
        self._send()
        super().start()
        listen(self._store, HEARTBEAT_CHANNEL, lambda _: self._asked.set())

    def run(self) -> None:
        while self._is_wanted:
            self._asked.wait(HEARTBEAT_MS / 1000)
            self._asked.clear()
            self._send()

    def stop(self) -> None:
        if self._is_wanted:
            self._has_stopped = True
            with self._sending:
                send_api_heartbeat(self._store, "stop")

    @property
    def _is_wanted(self) -> bool:
        return self.pid == os.getpid() and not self._has_stopped

    def _send(self) -> None:
        with self._sending, suppress(StoreUnavailable):
            if self._is_wanted and send_api_heartbeat(self._store, "beat" if self._has_started else "start"):
                self._has_started = True
                self._clock.refresh()
