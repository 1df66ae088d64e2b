import hashlib
import random

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from rummy.proofs.chain import canonical, from_base64url
from tests.support.forging import KEYRING, eventful_game, saved


def test_canonical_is_rfc_8785_for_every_character():
    text = "".join(chr(point) for point in range(0x110000) if not 0xD800 <= point <= 0xDFFF)
    assert canonical(text) == rfc8785.dumps(text)


def test_canonical_is_rfc_8785_for_any_value_that_an_event_can_hold():
    dice = random.Random(8785)

    def value(depth):
        kind = dice.randrange(5 if depth else 3)
        if kind == 3:
            return [value(depth - 1) for _ in range(dice.randrange(4))]
        if kind == 4:
            return {"".join(dice.choices("aAzZ_09", k=dice.randrange(4))): value(depth - 1) for _ in range(5)}
        plain = dice.choice([None, True, False, 0, 2**53 - 1, 1 - 2**53])
        return (plain, dice.randint(-(10**9), 10**9), "".join(dice.choices('a"\\/\n\0\x7fé\u2028🃏', k=4)))[kind]

    for _ in range(1000):
        assert canonical(made := value(3)) == rfc8785.dumps(made)


def test_the_documented_seals_chain_and_signature_can_be_checked_with_other_libraries():
    def sha256(value):
        return hashlib.sha256(rfc8785.dumps(value)).hexdigest()

    bundle, prev = saved(eventful_game().bundle(KEYRING)), None
    for event in bundle["events"]:
        assert event["seal"] == (event["secret"] and sha256(event["secret"]))
        covered = {name: event[name] for name in ("seq", "at", "type", "actor", "data", "seal")}
        prev = sha256({**covered, "game": bundle["game"], "prev": prev})
        assert event["hash"] == prev
    public_key = from_base64url(KEYRING.jwks()["keys"][0]["x"])
    assert bundle["head"]["key_id"] == hashlib.sha256(public_key).hexdigest()[:16]
    message = rfc8785.dumps({"kind": "rummy-head", "game": bundle["game"], "seq": len(bundle["events"]), "hash": prev})
    Ed25519PublicKey.from_public_bytes(public_key).verify(from_base64url(bundle["head"]["signature"]), message)
