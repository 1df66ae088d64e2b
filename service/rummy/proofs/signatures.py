"""Signed heads, and the public keys that check them."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import TypedDict

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from rummy.proofs.chain import canonical


class Head(TypedDict):
    game: str
    seq: int
    hash: str
    key_id: str
    signature: str


def to_base64url(raw: bytes) -> str:
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    return urlsafe_b64decode(text + "=" * (-len(text) % 4))


def head_message(game: str, seq: int, hash: str) -> bytes:
    return canonical({"game": game, "hash": hash, "kind": "rummy-head", "seq": seq})


def is_signed(message: bytes, signature: str, public_key: bytes) -> bool:
    try:
        raw = from_base64url(signature)
        VerifyKey(public_key).verify(message, raw)
    except (BadSignatureError, ValueError):
        return False
    # The decoder forgives stray characters and spare bits; a signature has one spelling.
    return to_base64url(raw) == signature
