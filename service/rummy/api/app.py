"""The one place where an API process is put together."""

from flask import Flask

from rummy.api.cors import allow_origins
from rummy.api.problems import problem_response
from rummy.api.service import Service, service_of
from rummy.api.spec import add_routes
from rummy.referee import Referee
from rummy.settings import Settings


def create_app(settings: Settings) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["rummy"] = Service(Referee.from_settings(settings))
    app.register_error_handler(Exception, problem_response)
    add_routes(app)
    allow_origins(app, settings.cors_origins)
    return app


def end_streams(app: Flask) -> None:
    """For shutdown, which would otherwise wait for them."""
    service_of(app).watchers.close()
