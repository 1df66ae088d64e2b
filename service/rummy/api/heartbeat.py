"""How an API process shows the workers that it is answering. They call time only while one is."""

import atexit
import os
import signal
import threading
from contextlib import suppress
from types import FrameType

from flask import Flask

from rummy.referee import Referee
from rummy.store.keyspace import HEARTBEAT_CHANNEL
from rummy.store.metrics import start_flushing
from rummy.store.outages import HEARTBEAT_MS, send_api_heartbeat
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen


def start_background_work(app: Flask, referee: Referee) -> None:
    app.extensions["heartbeat"] = background = _Background(referee)
    app.before_request(background.on_request)
    atexit.register(background.stop)
    os.register_at_fork(after_in_parent=background.after_fork_in_parent, after_in_child=background.after_fork_in_child)


def stop_heartbeat(app: Flask) -> None:
    """Records a planned stop. Otherwise that happens as the process exits."""
    app.extensions["heartbeat"].stop()


class _Background:
    """Keeps the threads in the process that takes requests, for a server that loads the app and then forks."""

    _heartbeat: "_Heartbeat"
    _pid: int | None  # of the process that the threads run in

    def __init__(self, referee: Referee) -> None:
        self._referee, self._has_served = referee, False
        self._start()

    def on_request(self) -> None:
        self._has_served = True
        if self._pid != os.getpid():
            self._start()

    def after_fork_in_parent(self) -> None:
        if not self._has_served:
            self._heartbeat.is_silenced, self._pid = True, None

    def after_fork_in_child(self) -> None:
        if not self._has_served:
            self._start()

    def stop(self) -> None:
        if self._pid == os.getpid():
            self._heartbeat.stop()

    def _start(self) -> None:
        self._pid = os.getpid()
        self._heartbeat = _Heartbeat(self._referee)
        self._heartbeat.start()
        start_flushing(self._referee.store)
        _silence_on_sigterm(self._heartbeat)


class _Heartbeat(threading.Thread):
    def __init__(self, referee: Referee) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._store, self._clock = referee.store, referee.redis_clock
        self.is_silenced = self._has_begun = self._has_ended = False
        self._sending, self._asked = threading.Lock(), threading.Event()

    def start(self) -> None:
        # The first is sent at once, so that no game begins in what looks like an outage.
        self._send()
        super().start()
        listen(self._store, HEARTBEAT_CHANNEL, lambda _: self._asked.set())

    def run(self) -> None:
        while not self.is_silenced:
            self._asked.wait(HEARTBEAT_MS / 1000)
            self._asked.clear()
            self._send()

    def stop(self) -> None:
        self.is_silenced = True
        with self._sending, suppress(StoreUnavailable):
            if not self._has_ended:
                self._has_ended = True
                send_api_heartbeat(self._store, "stop")

    def _send(self) -> None:
        with self._sending, suppress(StoreUnavailable):
            if not self.is_silenced and send_api_heartbeat(self._store, "beat" if self._has_begun else "start"):
                self._has_begun = True
                self._clock.refresh()


def _silence_on_sigterm(heartbeat: _Heartbeat) -> None:
    """A server that is told to stop takes no more connections, but it may run on for as long as a stream is open."""
    servers_handler = signal.getsignal(signal.SIGTERM)
    if callable(servers_handler) and threading.current_thread() is threading.main_thread():

        def handler(number: int, frame: FrameType | None) -> None:
            heartbeat.is_silenced = True
            servers_handler(number, frame)

        signal.signal(signal.SIGTERM, handler)
