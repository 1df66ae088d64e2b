"""The tree, against pymerkle."""

from hashlib import sha256

import pytest
from pymerkle import InmemoryTree

from rummy.proofs.merkle import Frontier, is_included, leaf_hash, root_of, sibling_spans

LEAVES = [b"leaf %d" % number for number in range(70)]
HASHES = [leaf_hash(leaf) for leaf in LEAVES]


@pytest.fixture(scope="module")
def theirs():
    return InmemoryTree.init_from_entries(LEAVES)


def proof_of(index, size):
    return [root_of(HASHES[span.start : span.end]) for span in sibling_spans(index, size)]


def test_the_empty_tree_is_the_hash_of_nothing():
    assert Frontier().root() == sha256(b"").digest()


def test_the_root_agrees_at_every_size_and_takes_one_hash_a_bit(theirs):
    tree = Frontier()
    for size, hash in enumerate(HASHES, 1):
        completed = tree.append(hash)
        assert tree.root() == theirs.get_root(size)
        assert len(tree.peaks) == size.bit_count()
        assert completed == [root_of(HASHES[size - 2**level : size]) for level in range((size & -size).bit_length())]


def test_every_proof_agrees(theirs):
    for size in range(1, 35):
        for index in range(size):
            # pymerkle lists the leaf too, in one of the first two places.
            path = [node for node in theirs.prove_inclusion(index + 1, size).path if node != HASHES[index]]
            assert proof_of(index, size) == path
            assert is_included(HASHES[index], index, size, path, theirs.get_root(size))


def test_a_proof_holds_for_its_own_leaf_and_place_alone():
    root = root_of(HASHES[:13])
    for index in range(13):
        proof, hash = proof_of(index, 13), HASHES[index]
        assert [at for at in range(-2, 20) if is_included(hash, at, 13, proof, root)] == [index]
        assert not is_included(HASHES[index + 1], index, 13, proof, root)
        for wrong in (proof[:-1], [*proof, root], proof[::-1], [proof[0] + b"\0", *proof[1:]]):
            assert not is_included(hash, index, 13, wrong, root)
