"""The manual's test vectors hold, both for our code and for code that is not ours."""

import json
from base64 import b64decode

from rummy.proofs.chain import from_base64url
from rummy.proofs.ledger import hash_entry, read_note
from rummy.proofs.merkle import is_included
from tests.support.ledgers import from_manual, their_checkpoint, their_tree


def vector(name):
    return from_manual("formats", name)


def test_the_vectors():
    entries = [json.loads(line) for line in vector("leaves").splitlines()]
    hashes, key, tree = [*map(b64decode, vector("hashes").split())], vector("ledger key").strip(), their_tree(entries)
    assert hashes == [hash_entry(entry) for entry in entries] == [tree.get_leaf(position) for position in (1, 2, 3)]
    root = their_checkpoint(vector("checkpoint"), {"keys": [{"x": key}]}).root_hash
    assert root == tree.get_root()
    assert read_note(vector("checkpoint")).is_signed_by([from_base64url(key)])
    assert is_included(hashes[0], 0, 3, hashes[1:], root)
    assert is_included(hashes[2], 2, 3, [b64decode(vector("proof"))], root)
