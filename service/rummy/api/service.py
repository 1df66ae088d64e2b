"""What one API process holds between requests."""

from flask import Flask, current_app

from rummy.api.fairness.shares import RateLimit, Shares
from rummy.api.live.feeds import Feeds
from rummy.referee import Referee


class Service:
    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.rate_limit = RateLimit(referee.settings.rate_limit)
        self.shares = Shares(referee)
        self.feeds = Feeds(referee)


def service_of(app: Flask) -> Service:
    service: Service = app.extensions["rummy"]
    return service


def current_service() -> Service:
    return service_of(current_app)


def current_referee() -> Referee:
    return current_service().referee
