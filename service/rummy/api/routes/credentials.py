"""The route that tells a caller what their own key or token is."""

from rummy.api.auth.callers import ANYONE, Caller
from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.service import Credential

blp = Blueprint("credentials", __name__, description="Find out what a key or a token is.")


@blp.route("/v1/credential")
@requires(*ANYONE)
@blp.response(200, Credential)
def get_credential() -> dict[str, object]:
    """Describe the caller's key or token

    A page can use `allow` to offer only what the caller may do.
    """
    return describe(current_caller())


def describe(caller: Caller) -> dict[str, object]:
    return {
        "role": caller.role,
        "app": None if caller.token else caller.app,
        "key_id": None if caller.token else caller.id,
        "name": caller.name,
        "allow": list(caller.permissions),
        "expires_at": caller.expires_at,
        "game": caller.token.game if caller.token else None,
        "seat": caller.seat,
    }
