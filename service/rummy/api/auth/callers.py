"""Who is calling, and whether a game exists for them."""

import hmac
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

from rummy.api.auth.tokens import MAX_TOKEN_LENGTH, Token, postdates_its_secret, read_token
from rummy.proofs.keyring import Keyring
from rummy.referee import Referee
from rummy.rules.table.holders import is_stand_in
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.rules.table.visibility import Visibility, visibility_of
from rummy.store.api_keys import ApiKeys
from rummy.store.game import Game
from rummy.store.games import no_such_game, require_sound
from rummy.store.permissions import PERMISSIONS, ROLES, Permission

TokenRole: TypeAlias = Literal["seat", "spectator"]
# Who may do something: a key with any of the listed permissions, or a token of a listed role.
Access: TypeAlias = tuple[Permission | TokenRole, ...]

TOKEN_ROLES: tuple[TokenRole, ...] = ("seat", "spectator")
SEAT: Access = ("seat",)
READERS: Access = ("read", *TOKEN_ROLES)
ANYONE: Access = (*PERMISSIONS, *TOKEN_ROLES)

# A browser cannot put a header on a socket, so it offers its token as the subprotocol "bearer.TOKEN".
BEARER_SUBPROTOCOL = "bearer."


@dataclass(frozen=True)
class Caller:
    role: str
    id: str  # safe to log: a key's id, or a token's game and seat
    app: str = ""
    token: Token | None = None
    permissions: tuple[Permission, ...] = ()
    name: str | None = None
    expires_at: str | None = None

    @cached_property
    def seat(self) -> int | None:
        return self.token.seat if self.token else None

    @cached_property
    def budget(self) -> str:
        """The name under which requests are limited. A replaced token must not use up its successor's limits."""
        return f"{self.id}:{self.token.generation}" if self.token and self.token.generation else self.id

    def has(self, access: Access) -> bool:
        return self.role in access if self.token else any(each in access for each in self.permissions)

    def admit(self, game: Game) -> None:
        """Refuses a caller for whom this game does not exist, or whose token has been replaced."""
        if self.token is None:
            if game.state.app != self.app:
                raise no_such_game()
            if game.damage and game.damage.contradicts_ledger:
                require_sound(game)
            return
        if game.id != self.token.game or game.purged:
            raise no_such_game()
        require_sound(game)
        if game.state.reissues.count(self.token.seat) != self.token.generation:
            raise _replaced(self.token, game.state)

    def visibility(self, now: Game) -> Visibility:
        if self.token is None and "read" not in self.permissions:
            return Visibility()  # Otherwise the reply to a note would be a way to read an ended game's cards.
        if now.damage:
            return Visibility(everything=now.damage.ending_is_signed)
        return visibility_of(self.role if self.token else "auditor", self.seat, now.state)


def _replaced(token: Token, state: State) -> Refusal:
    """Refuses a replaced token. Only the seat's latest token is told of a stand-in: an older one may have leaked."""
    was_latest = token.generation == state.reissues.count(token.seat) - 1
    if was_latest and token.seat is not None and is_stand_in(state, state.players[token.seat]):
        detail = "A bot has taken over this seat. Handing it back gives a new token."
        return Refusal("unauthorized", detail, stand_in="finished" if state.ended else "playing")
    return Refusal("unauthorized", "This token has been replaced. Get the new one from the app.")


def identify(referee: Referee, credential: str) -> Caller:
    """Returns the holder of a key or token. Only `Caller.admit` can tell whether a token has been replaced."""
    if caller := identify_token(referee, credential):
        return caller
    default_key = referee.settings.api_key
    if default_key and hmac.compare_digest(credential.encode(), default_key.encode()):
        return Caller("operator", "default", "default", permissions=ROLES["operator"])
    if key := ApiKeys(referee.store, referee.keyring).find(credential):
        if key.has_expired:
            raise Refusal("unauthorized", f"This key expired at {key.expires_at}. Ask for a new one.")
        return Caller(key.role, key.id, key.app, None, key.permissions, key.name, key.expires_at)
    raise Refusal("unauthorized", "This key or token is unknown or revoked. Check that it was copied whole.")


def identify_token(referee: Referee, credential: str) -> Caller | None:
    caller = _token_holder(referee.keyring, credential) if len(credential) <= MAX_TOKEN_LENGTH else None
    return None if caller and caller.token and postdates_its_secret(referee, caller.token) else caller


@lru_cache(maxsize=32_768)
def _token_holder(keyring: Keyring, credential: str) -> Caller | None:
    if token := read_token(keyring, credential):
        if token.seat is None:
            return Caller("spectator", f"{token.game}:spectator", token=token)
        return Caller("seat", f"{token.game}:{token.seat}", token=token)
    return None


def bearer(authorization: str) -> str:
    scheme, _, credential = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not credential:
        raise Refusal("unauthorized", "Send the header Authorization: Bearer, with a key or a token.")
    return credential.strip()


def forbidden(caller: Caller, access: Access) -> Refusal:
    own = ", ".join(f"`{each}`" for each in caller.permissions)
    has = f"This key has {own}." if own else f"This is a {caller.role} token."
    return Refusal("forbidden", f"This takes {in_words(access)}. {has}")


def in_words(access: Access) -> str:
    """Says who has this access, as in "a key with the permission `read`, or a seat token"."""
    if access == ANYONE:
        return "any key or token"
    permissions = " or ".join(f"`{each}`" for each in access if each in PERMISSIONS)
    roles = " or ".join(each for each in access if each in TOKEN_ROLES)
    return ", or ".join(
        filter(None, (permissions and f"a key with the permission {permissions}", roles and f"a {roles} token"))
    )
