"""The decorator that guards a route, and the caller that it leaves in `flask.g`."""

import functools

from flask import g, request

from rummy.api.auth.callers import BEARER_SUBPROTOCOL, Caller, Role, bearer, forbidden, identify, identify_token
from rummy.api.blueprint import Blueprint, Decorator, View
from rummy.api.fairness.heavy import load_once_for_moves, start_read
from rummy.api.request_body import load, refuse_body
from rummy.api.request_log import log_fields
from rummy.api.schemas.fields import Request
from rummy.api.service import current_referee, current_service
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game
from rummy.store.keyspace import is_game_id

_NO_QUERY = Request()


def requires(roles: tuple[Role, ...], *, token_in_query: bool = False, only_reads: bool = False) -> Decorator:
    """Identifies the caller, counts the request against their rate limit, and refuses any other role.

    Put it above `@blp.arguments`, so that no stranger's body is read. With `only_reads`, a POST is charged as a read.
    """

    def decorator(view: View) -> View:
        takes_query, takes_body = hasattr(view, "takes_query"), hasattr(view, "takes_body")

        @functools.wraps(view)
        def guarded(**path: str) -> object:
            service, environ = current_service(), request.environ
            method, referee = environ["REQUEST_METHOD"], service.referee
            g.caller = caller = _identify(referee, environ.get("HTTP_AUTHORIZATION", ""), token_in_query)
            log_fields.get()["caller"] = caller.id
            if only_reads or method in ("GET", "HEAD"):
                start_read(referee.games, caller, path.get("id", ""))
            elif caller.token:
                load_once_for_moves(referee.games, caller.token.game)
            service.rate_limit.spend(caller.budget)
            _authorize(caller, roles, path.get("id") if request.path.startswith("/v1/games/") else None)
            if not takes_query and environ.get("QUERY_STRING"):
                load(_NO_QUERY, Blueprint.ARGUMENTS_PARSER.load_querystring(request, _NO_QUERY))
            if not takes_body and method in ("POST", "DELETE"):
                refuse_body(request)
            return view(**path)

        documented: View = Blueprint.doc(**{"security": [{"bearer": []}], "x-roles": roles})(guarded)
        return documented

    return decorator


def current_caller() -> Caller:
    caller: Caller = g.caller
    return caller


def current_credential() -> str:
    """The caller's key or token, for a request that lasts long enough to check it again."""
    credential: str = g.credential
    return credential


def load_game(id: str) -> Game:
    """The game as it is now, if it exists for the caller. Only a key is ever given a damaged one."""
    game = current_referee().games.load(id)
    current_caller().admit(game)
    return game


def offered_subprotocols() -> list[str]:
    return [each.strip() for each in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]


def _identify(referee: Referee, authorization: str, token_in_query: bool) -> Caller:
    """Finds the caller. Another scheme in the header, such as a proxy's `Basic`, does not hide a browser's token."""
    if not token_in_query or authorization.lower().startswith("bearer ") or not (token := _browsers_token()):
        g.credential = credential = bearer(authorization)
        return identify(referee, credential)
    g.credential = token
    if caller := identify_token(referee, token):
        return caller
    detail = "?token= and the subprotocol take a seat or spectator token. Send a key in the Authorization header."
    raise Refusal("unauthorized", detail)


def _browsers_token() -> str:
    offered = [each for each in offered_subprotocols() if each.startswith(BEARER_SUBPROTOCOL)]
    return offered[0].removeprefix(BEARER_SUBPROTOCOL) if offered else request.args.get("token", "").strip()


def _authorize(caller: Caller, roles: tuple[Role, ...], game: str | None) -> None:
    """A route about a game admits the caller when it loads that game, so only the other cases load one here."""
    if game is not None:
        log_fields.get()["game"] = game if is_game_id(game) else None
        if caller.role not in roles:
            load_game(game)  # A stranger gets 404, and does not learn that the game exists.
    elif caller.token:
        load_game(caller.token.game)  # The token may have been replaced.
    if caller.role not in roles:
        raise forbidden(caller, roles)
