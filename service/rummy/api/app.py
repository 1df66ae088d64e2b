"""The one place where an API process is put together."""

from functools import cache

from flask import Flask, current_app, request

from rummy.api.auth.guard import permit
from rummy.api.blueprint import refuse_stray_input
from rummy.api.cors import allow_origins
from rummy.api.fairness.reads import charge_request, pace_requests
from rummy.api.heartbeat import start_background_work, stop_heartbeat
from rummy.api.json_provider import OrjsonProvider
from rummy.api.openapi.spec import write_spec
from rummy.api.problems import problem_response
from rummy.api.request_log import log_requests
from rummy.api.routes import pages, register_routes
from rummy.api.routes.pages import docs_blueprint
from rummy.api.service import Service, service_of
from rummy.referee import Referee
from rummy.settings import Settings


def create_app(settings: Settings) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json = OrjsonProvider(app)
    referee = Referee.from_settings(settings)
    app.extensions["rummy"] = Service(referee)
    app.register_error_handler(Exception, problem_response)
    log_requests(app)
    pace_requests(app)
    app.before_request(_admit)
    allow_origins(app, settings.cors_origins)
    api = register_routes(app)
    app.register_blueprint(pages.blueprint)
    # The spec's examples take whole games to make, so they wait until it is first asked for.
    app.register_blueprint(docs_blueprint(cache(lambda: write_spec(app, api))))
    start_background_work(app, referee)
    return app


def _admit() -> None:
    """Takes the steps that come before any view that has `@requires`, so that no stranger's body is read."""
    view = current_app.view_functions.get(request.endpoint or "")
    if view and (guard := vars(view).get("guard")) and request.method != "OPTIONS":  # Flask answers OPTIONS itself.
        caller = guard.identify()
        charge_request(caller, view)
        permit(caller, guard.access)
        refuse_stray_input(view)


def end_streams(app: Flask) -> None:
    """Ends every stream and socket, since a shutdown would otherwise wait for them."""
    stop_heartbeat(app)
    service_of(app).feeds.close()
