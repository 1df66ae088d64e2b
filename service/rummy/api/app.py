"""The one place where an API process is put together."""

from flask import Flask

from rummy.api.cors import allow_origins
from rummy.api.problems import problem_response
from rummy.api.request_log import logged
from rummy.api.service import Service, service_of
from rummy.api.spec import add_routes
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store.metrics import start_flushing


def create_app(settings: Settings) -> Flask:
    app = Flask(__name__, static_folder=None)
    referee = Referee.from_settings(settings)
    app.extensions["rummy"] = Service(referee)
    app.register_error_handler(Exception, problem_response)
    add_routes(app)
    allow_origins(app, settings.cors_origins)
    app.wsgi_app = logged(app.wsgi_app)  # type: ignore[method-assign, assignment]
    start_flushing(referee.store)
    return app


def end_streams(app: Flask) -> None:
    """For shutdown, which would otherwise wait for them."""
    service_of(app).watchers.close()
