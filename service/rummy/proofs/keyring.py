"""The keys that come from `RUMMY_SECRET`: new things are made under the current secret, old ones checked under any."""

import hmac
from collections.abc import Mapping, Sequence
from hashlib import sha256

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from nacl.bindings import crypto_sign, crypto_sign_BYTES, crypto_sign_seed_keypair

from rummy.proofs.chain import Head, head_message, to_base64url

KEY_ID_BYTES = 8
MAC_BYTES = KEY_ID_BYTES + 16


class _Keys:
    """The keys of one secret."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.encode(errors="surrogateescape")
        self._derived: dict[str, bytes] = {}
        self.public_key, self.private_key = crypto_sign_seed_keypair(self.key_for("signing"))
        self.id = sha256(self.public_key).digest()[:KEY_ID_BYTES]

    def key_for(self, use: str) -> bytes:
        if use not in self._derived:
            hkdf = HKDF(SHA256(), 32, salt=None, info=f"rummy-referee/{use}".encode())
            self._derived[use] = hkdf.derive(self._secret)
        return self._derived[use]

    def mac(self, use: str, message: bytes) -> bytes:
        return (self.id + hmac.digest(self.key_for(use), message, "sha256"))[:MAC_BYTES]


def key_set(public_keys: Mapping[str, bytes]) -> dict[str, list[dict[str, str]]]:
    common = {"kty": "OKP", "crv": "Ed25519", "use": "sig", "alg": "EdDSA"}
    return {"keys": [{**common, "kid": kid, "x": to_base64url(key)} for kid, key in public_keys.items()]}


def key_id_of(mac: bytes) -> str:
    """Returns the id of the secret that a MAC claims to be made under."""
    return mac[:KEY_ID_BYTES].hex()


class Keyring:
    def __init__(self, secret: str, retired: Sequence[str] = ()) -> None:
        self._current = _Keys(secret)
        self._by_id = {keys.id: keys for keys in (self._current, *map(_Keys, retired))}
        self.key_id = self._current.id.hex()
        self.retired_ids = [id.hex() for id in self._by_id if id != self._current.id]

    @property
    def public_keys(self) -> dict[str, bytes]:
        return {keys.id.hex(): keys.public_key for keys in self._by_id.values()}

    def jwks(self) -> dict[str, list[dict[str, str]]]:
        return key_set(self.public_keys)

    def sign(self, message: bytes) -> str:
        return to_base64url(crypto_sign(message, self._current.private_key)[:crypto_sign_BYTES])

    def sign_head(self, game: str, seq: int, hash: str) -> Head:
        signature = self.sign(head_message(game, seq, hash))
        return {"game": game, "seq": seq, "hash": hash, "key_id": self.key_id, "signature": signature}

    def mac(self, use: str, message: bytes) -> bytes:
        """Returns the key's id and a MAC: proof, to the service alone, that it made this message for this use."""
        return self._current.mac(use, message)

    def verify_mac(self, use: str, message: bytes, mac: bytes) -> bool:
        keys = self._by_id.get(mac[:KEY_ID_BYTES])
        return keys is not None and hmac.compare_digest(keys.mac(use, message), mac)

    def derive(self, key_id: str, use: str, name: str) -> bytes | None:
        """Returns 32 secret bytes that need not be stored, or None if that key is unknown."""
        keys = self._by_id.get(bytes.fromhex(key_id))
        return hmac.digest(keys.key_for(use), name.encode(), "sha256") if keys else None
