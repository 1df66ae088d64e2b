"""Single moves that arrive together go to the referee together, and share its round trip to Redis."""

import threading
import time

from rummy.logs import request_id
from rummy.referee import CommandRequest, Referee
from rummy.store.game import Game
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.redis.topology import OnePrimary

# More would leave the process idle while Redis syncs.
MAX_ORDERS = 8


class _Trip:
    def __init__(self) -> None:
        self.orders: list[CommandRequest] = []
        self.results: list[Game | Exception] = []
        self.over = threading.Event()


class SharedTrips:
    """A trip waits only for requests that have already come. The one that fills it makes it, or else its first does."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        # A move must not wait on another's node, or for another's replicas.
        self._shares = isinstance(referee.store.topology, OnePrimary) and not referee.settings.min_replicas
        self._lock = threading.Lock()
        self._boarding = _Trip()

    def submit(self, order: CommandRequest) -> Game | Exception:
        if not self._shares:
            return self._referee.submit_all([order])[0]
        with self._lock:
            trip, place = self._boarding, len(self._boarding.orders)
            trip.orders.append(order)
            leads = place + 1 == MAX_ORDERS and self._close(trip)
        if place == 0:
            time.sleep(0)  # under gevent, this lets every request that is ready get as far as here
            with self._lock:
                leads = self._close(trip)
        if leads:
            self._make(trip)
        else:
            trip.over.wait()
        return trip.results[place] if trip.results else StoreUnavailable("The move was cut off on its way to Redis")

    def _close(self, trip: _Trip) -> bool:
        if was_boarding := self._boarding is trip:
            self._boarding = _Trip()
        return was_boarding

    def _make(self, trip: _Trip) -> None:
        # What is logged on the way may be about another caller's game.
        own_id = request_id.set(request_id.get() if len(trip.orders) == 1 else None)
        try:
            trip.results = self._referee.submit_all(trip.orders)
        finally:
            trip.over.set()
            request_id.reset(own_id)
