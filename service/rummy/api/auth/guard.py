"""Who may call a route, and the caller that its guard leaves in `flask.g`."""

from typing import NamedTuple

from flask import g, request

from rummy.api.auth.callers import (
    BEARER_SUBPROTOCOL,
    TOKEN_ROLES,
    Access,
    Caller,
    TokenRole,
    bearer,
    forbidden,
    identify,
    identify_token,
)
from rummy.api.blueprint import Blueprint, Decorator, View
from rummy.api.service import current_referee
from rummy.rules.table.refusal import Refusal
from rummy.store.game import Game
from rummy.store.permissions import PERMISSIONS, ROLES, Permission


class Guard(NamedTuple):
    """Who may call a route. `api/app.py` identifies and permits the caller before the view runs."""

    access: Access
    token_without_header: bool

    def identify(self) -> Caller:
        """Finds the caller. A header of another scheme, such as a proxy's `Basic`, does not hide a browser's token."""
        authorization = request.headers.get("Authorization", "")
        if self.token_without_header and not authorization.lower().startswith("bearer ") and (token := _token()):
            g.credential, caller = token, identify_token(current_referee(), token)
        else:
            g.credential = credential = bearer(authorization)
            caller = identify(current_referee(), credential)
        if caller is None:
            takes = "?token= and the subprotocol take a seat or spectator token."
            raise Refusal("unauthorized", f"{takes} Send a key in the Authorization header.")
        g.caller = caller
        return caller


def requires(*access: Permission | TokenRole, token_without_header: bool = False) -> Decorator:
    """Lets a key with any of these permissions, or a token of one of these roles, call a view.

    With `token_without_header`, a token may come in a subprotocol or as `?token=`.
    """
    roles = [role for role, permissions in ROLES.items() if set(permissions) & set(access)]
    in_spec = {
        "security": [{"bearer": []}],
        "x-roles": roles + [each for each in access if each in TOKEN_ROLES],
        "x-permissions": [each for each in access if each in PERMISSIONS],
    }

    def decorator(view: View) -> View:
        documented: View = Blueprint.doc(**in_spec)(view)
        vars(documented)["guard"] = Guard(access, token_without_header)
        return documented

    return decorator


def permit(caller: Caller, access: Access) -> None:
    """Refuses a caller who lacks this access. A view of one game goes on to admit the caller when it loads it."""
    is_permitted = caller.has(access)
    if (game := game_in_path()) is None:
        if caller.token:
            load_game(caller.token.game)  # The token may have been replaced.
    elif not is_permitted:
        load_game(game)  # A stranger gets 404, and does not learn that the game exists.
    if not is_permitted:
        raise forbidden(caller, access)


def current_caller() -> Caller:
    caller: Caller = g.caller
    return caller


def current_credential() -> str:
    """Returns the caller's key or token, for a request that lasts long enough to check it again."""
    credential: str = g.credential
    return credential


def game_in_path() -> str | None:
    """Returns the id in the path of a route about one game, as the caller sent it."""
    return (request.view_args or {}).get("id") if request.path.startswith("/v1/games/") else None


def load_game(id: str) -> Game:
    """Returns the game as it is now, if it exists for the caller. Only a key is ever given a damaged one."""
    game = current_referee().games.load(id)
    current_caller().admit(game)
    return game


def offered_subprotocols() -> list[str]:
    return [each.strip() for each in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]


def _token() -> str:
    """Returns the token from a subprotocol, or else from the query."""
    offered = [each for each in offered_subprotocols() if each.startswith(BEARER_SUBPROTOCOL)]
    return offered[0].removeprefix(BEARER_SUBPROTOCOL) if offered else request.args.get("token", "").strip()
