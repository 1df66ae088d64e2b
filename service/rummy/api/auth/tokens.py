"""Seat and spectator tokens. They are stored nowhere: the log says how often each has been reissued."""

import re
from typing import NamedTuple

from rummy.proofs.chain import from_base64url, to_base64url
from rummy.proofs.keyring import Keyring, key_id_of
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.rules.table.times import read_time
from rummy.store.retired_keys import was_retired_by

PREFIX = "rt_"
MAX_TOKEN_LENGTH = 80
_TOKEN = re.compile(PREFIX + r"(([0-9a-f]{24})_([0-9]|s)_([0-9]{1,4}))_([\w-]{32})", re.ASCII)


class Token(NamedTuple):
    game: str
    seat: int | None  # None for the spectator
    generation: int
    key_id: str  # of the secret that it was made under


def issue_token(keyring: Keyring, game: str, state: State, seat: int | None) -> str:
    claims = f"{game}_{'s' if seat is None else seat}_{state.reissues.count(seat)}"
    return f"{PREFIX}{claims}_{to_base64url(keyring.mac('token', claims.encode()))}"


def read_token(keyring: Keyring, text: str) -> Token | None:
    match = _TOKEN.fullmatch(text)
    if not match or not keyring.verify_mac("token", match[1].encode(), from_base64url(match[5])):
        return None
    seat = None if match[3] == "s" else int(match[3])
    return Token(match[2], seat, int(match[4]), key_id_of(from_base64url(match[5])))


def postdates_its_secret(referee: Referee, token: Token) -> bool:
    """Whether the token's game was created after its secret was retired, so that the service cannot have issued it."""
    if token.key_id == referee.keyring.key_id:
        return False
    try:
        game = referee.games.cached(token.game) or referee.games.load(token.game)
    except Refusal:  # The route refuses a game that is missing or damaged, and says which.
        return False
    return not game.damage and was_retired_by(referee.store, token.key_id, read_time(game.state.created_at))
