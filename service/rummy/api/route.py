"""Declares a route once: the same facts check each request and describe the operation in the spec."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from flask import Request, Response, current_app, request
from flask_smorest import Blueprint
from marshmallow import Schema

from rummy.api.call import Call
from rummy.api.callers import Caller, bearer, forbidden, identify, identify_token
from rummy.api.json_response import json_response
from rummy.api.operation import Operation, describe
from rummy.api.reading import load, read_json, read_query
from rummy.api.request_log import FACTS
from rummy.api.schemas import fields
from rummy.api.service import Service, service_of
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.store.keyspace import is_game_id

Handler: TypeAlias = Callable[..., Json | Response]

_NO_QUERY = fields.Request()


def route(blueprint: Blueprint, method: str, rule: str, **facts: Any) -> Callable[[Handler], Handler]:
    """`facts` are the fields of `Operation`. The handler's name is the operation's id, and its docstring the summary.

    A handler takes a `Call` and the path's parameters. One for a route with no `roles` takes the `Service` instead.
    """

    def register(handler: Handler) -> Handler:
        operation = Operation(handler.__name__, method, rule, **facts)
        gate = _Gate(operation, *(schema() if schema else None for schema in (operation.query, operation.body)))

        @functools.wraps(handler)
        def answer(**path: Any) -> Response:
            service = service_of(current_app._get_current_object())  # type: ignore[attr-defined]
            sent: Request = request._get_current_object()  # type: ignore[attr-defined]
            sent.environ[FACTS]["operation"] = operation.id
            reply = handler(gate.let_in(service, sent, path.get("id")) if operation.roles else service, **path)
            return reply if isinstance(reply, Response) else json_response(reply, operation.status)

        blueprint.route(rule, methods=[method])(blueprint.doc(**describe(operation))(answer))
        return handler

    return register


@dataclass(frozen=True)
class _Gate:
    operation: Operation
    query: Schema | None
    body: Schema | None

    def let_in(self, service: Service, sent: Request, id: str | None) -> Call:
        caller = self._identify(service, sent)
        sent.environ[FACTS]["caller"] = caller.id
        service.rate_limit.spend(caller.id)
        call, allowed = Call(service, sent, caller), caller.role in self.operation.roles

        # A game's own handler admits the caller. Elsewhere a replaced token, or a stranger's 404, is found here.
        if self.operation.is_about_a_game and id is not None:
            sent.environ[FACTS]["game"] = id if is_game_id(id) else None
            if not allowed:
                call.game(id)
        elif caller.token:
            call.game(caller.token.game)
        if not allowed:
            raise forbidden(caller, self.operation.roles)

        if self.query or sent.query_string:
            call.query = read_query(sent, self.query or _NO_QUERY)
        if self.body and not self.operation.reads_own_body:
            call.body = load(self.body, read_json(sent))
        return call

    def _identify(self, service: Service, sent: Request) -> Caller:
        authorization = sent.environ.get("HTTP_AUTHORIZATION", "")
        if authorization or not (self.operation.takes_token_in_query and sent.args.get("token")):
            return identify(service.referee, bearer(authorization))
        if caller := identify_token(service.referee, sent.args["token"].strip()):
            return caller
        raise Refusal(
            "unauthorized", "?token= takes a seat or spectator token. Send a key in the Authorization header."
        )
