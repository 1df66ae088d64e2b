"""Seat and spectator tokens. They are stored nowhere: the log says how often each has been reissued."""

import re
from typing import NamedTuple

from rummy.proofs.chain import from_base64url, to_base64url
from rummy.proofs.keyring import Keyring
from rummy.rules.table.state import State

PREFIX = "rt_"
MAX_TOKEN_LENGTH = 80
_TOKEN = re.compile(PREFIX + r"(([0-9a-f]{24})_([0-9]|s)_([0-9]{1,4}))_([\w-]{32})", re.ASCII)


class Token(NamedTuple):
    game: str
    seat: int | None  # None for the spectator
    generation: int


def issue_token(keyring: Keyring, game: str, state: State, seat: int | None) -> str:
    claims = f"{game}_{'s' if seat is None else seat}_{state.reissues.count(seat)}"
    return f"{PREFIX}{claims}_{to_base64url(keyring.mac('token', claims.encode()))}"


def read_token(keyring: Keyring, text: str) -> Token | None:
    match = _TOKEN.fullmatch(text)
    if not match or not keyring.verify_mac("token", match[1].encode(), from_base64url(match[5])):
        return None
    return Token(match[2], None if match[3] == "s" else int(match[3]), int(match[4]))
