"""The routes, a blueprint for each subject."""

from importlib.metadata import version

import flask_smorest
from flask import Flask, Response
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BaseConverter

from rummy.api.problems import problem_response
from rummy.api.routes import (
    credentials,
    disputes,
    events,
    evidence,
    games,
    health,
    ledger,
    moves,
    players,
    purges,
    rules,
    rulings,
    webhooks,
)
from rummy.api.schemas.service import Problem

_IN_ORDER_OF_THE_SPEC = (
    *(games.blp, moves.blp, events.blp, rules.blp, rules.help_blp, players.blp, disputes.blp, evidence.blp),
    *(ledger.blp, rulings.blp, purges.blp, players.leads_blp, webhooks.blp, credentials.blp, health.blp),
)


class _AnyText(BaseConverter):
    """Matches the rest of a path, since a player's id may hold slashes, even at its start."""

    regex = r"[\s\S]+"
    part_isolating = False


class Api(flask_smorest.Api):  # type: ignore[misc]
    ERROR_SCHEMA = Problem
    DEFAULT_ERROR_RESPONSE_NAME = None  # Each operation lists its own errors.

    def handle_http_exception(self, error: HTTPException) -> Response:
        return problem_response(error)


def register_routes(app: Flask) -> Api:
    app.config.update(API_TITLE="Rummy Referee", API_VERSION=version("rummy-referee"), OPENAPI_VERSION="3.1.0")
    app.url_map.converters["text"] = _AnyText
    app.url_map.merge_slashes = False
    api = Api(app)
    for blueprint in _IN_ORDER_OF_THE_SPEC:
        api.register_blueprint(blueprint)
    return api
