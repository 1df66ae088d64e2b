"""What one API process holds between requests."""

from flask import Flask

from rummy.api.rate_limit import RateLimit
from rummy.api.shared_trips import SharedTrips
from rummy.api.watchers import Watchers
from rummy.referee import Referee


class Service:
    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.rate_limit = RateLimit(referee.settings.rate_limit)
        self.trips = SharedTrips(referee)
        self.watchers = Watchers(referee.store, referee.settings.max_streams)


def service_of(app: Flask) -> Service:
    service: Service = app.extensions["rummy"]
    return service
