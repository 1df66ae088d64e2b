"""What one API process holds between requests."""

from flask import Flask, Request, current_app, request

from rummy.api.live.watchers import Watchers
from rummy.api.rate_limit import RateLimit
from rummy.referee import Referee


class Service:
    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.rate_limit = RateLimit(referee.settings.rate_limit)
        self.watchers = Watchers(referee)


def service_of(app: Flask) -> Service:
    service: Service = app.extensions["rummy"]
    return service


def current_service() -> Service:
    return service_of(current_app)


def current_request() -> Request:
    """For code that every move runs. Flask's `request` is a proxy, which finds the request again at each use."""
    found: Request = request._get_current_object()  # type: ignore[attr-defined]
    return found


def current_referee() -> Referee:
    return current_service().referee
