"""How an API process shows the workers that it is ready. They call time only while every process is."""

import atexit
import logging
import os
import signal
import threading
from contextlib import suppress
from secrets import token_hex
from types import FrameType

from flask import Flask
from redis.exceptions import ResponseError

from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.keyspace import HEARTBEAT_CHANNEL
from rummy.store.metrics import start_flushing
from rummy.store.outages import HEARTBEAT_MS, require_ready, send_api_heartbeat
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.subscription import listen

logger = logging.getLogger(__name__)


def start_background_work(app: Flask, referee: Referee) -> None:
    app.extensions["heartbeat"] = background = _Background(referee)
    app.before_request(background.on_request)
    atexit.register(background.stop)
    os.register_at_fork(after_in_parent=background.after_fork_in_parent, after_in_child=background.after_fork_in_child)


def stop_heartbeat(app: Flask) -> None:
    """Signs this process off now. Otherwise that happens as it exits."""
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
            self._heartbeat.is_stopping, self._pid = True, None

    def after_fork_in_child(self) -> None:
        if not self._has_served:
            self._start()

    def stop(self) -> None:
        if self._pid == os.getpid():
            self._heartbeat.sign_off()

    def _start(self) -> None:
        self._pid = os.getpid()
        self._heartbeat = _Heartbeat(self._referee)
        self._heartbeat.start()
        start_flushing(self._referee.store)
        _sign_off_on_sigterm(self._heartbeat)


class _Heartbeat(threading.Thread):
    def __init__(self, referee: Referee) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._referee, self._store, self._process = referee, referee.store, token_hex(8)
        self.is_stopping = self._has_begun = self._has_ended = False
        self._sending, self._asked = threading.Lock(), threading.Event()

    def start(self) -> None:
        # The first heartbeat is sent at once, so that no game begins in what looks like an outage.
        self._send()
        super().start()
        listen(self._store, HEARTBEAT_CHANNEL, lambda _: self._asked.set())

    def run(self) -> None:
        while not self.is_stopping:
            self._asked.wait(HEARTBEAT_MS / 1000)
            self._asked.clear()
            try:
                self._send()
            except Exception:
                # If this thread ended, clocks would stand for good while the process went on answering.
                logger.exception("A heartbeat failed")
        self.sign_off()

    def sign_off(self) -> None:
        self.is_stopping = True
        with self._sending, suppress(StoreUnavailable):
            if not self._has_ended:
                self._has_ended = True
                send_api_heartbeat(self._store, self._process, "stop")

    def _send(self) -> None:
        with self._sending, suppress(StoreUnavailable, ResponseError, Refusal):
            if not self.is_stopping:
                self._referee.redis_clock.refresh()
                require_ready(self._store, self._referee.settings, self._referee.catch_up)
                send_api_heartbeat(self._store, self._process, "beat" if self._has_begun else "start")
                self._has_begun = True


def _sign_off_on_sigterm(heartbeat: _Heartbeat) -> None:
    """Signs off at the signal and not at exit, since a stopping server takes no new connection but may run on."""
    servers_handler = signal.getsignal(signal.SIGTERM)
    if callable(servers_handler) and threading.current_thread() is threading.main_thread():

        def handler(number: int, frame: FrameType | None) -> None:
            heartbeat.is_stopping = True
            servers_handler(number, frame)

        signal.signal(signal.SIGTERM, handler)
