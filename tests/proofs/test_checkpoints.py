"""The signed note, against tlog-scales."""

from hashlib import sha256

import pytest
from tlog_scales import signing, tlog

from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import Checkpoint, NotACheckpoint, read_note, write_note

KEYRING = Keyring("a secret")
KEYS = list(KEYRING.public_keys.values())
CHECKPOINT = Checkpoint("shop", 12, sha256(b"root").digest())
NOTE = write_note(CHECKPOINT, KEYRING)


def test_tlog_scales_reads_and_verifies_ours():
    theirs = tlog.Checkpoint.from_text(NOTE)
    theirs.verify(signing.Vkey("rummy/shop", None, 1, KEYS[0]))
    assert (theirs.origin, theirs.size, theirs.root_hash) == ("rummy/shop", 12, CHECKPOINT.root)
    assert theirs.serialize() == NOTE


def test_we_read_and_verify_theirs_and_ignore_a_witness():
    signers = [signing.PlainEd25519Signer(name, sha256(name.encode()).digest()) for name in ("witness", "rummy/shop")]
    note = read_note(tlog.Checkpoint.make_signed("rummy/shop", 12, CHECKPOINT.root, signers).serialize())
    assert note.checkpoint == CHECKPOINT
    assert [note.is_signed_by([*KEYS, signer.vkey.pubkey]) for signer in signers] == [False, True]


@pytest.mark.parametrize("change", [{"app": "other"}, {"size": 11}, {"root": bytes(32)}])
def test_the_signature_covers_every_line(change):
    note = read_note(NOTE)
    assert note.is_signed_by(KEYS)
    assert not note._replace(checkpoint=CHECKPOINT._replace(**change)).is_signed_by(KEYS)


@pytest.mark.parametrize("saved", [NOTE.replace("\n", "\r\n"), NOTE.rstrip(), f"\n{NOTE}\n"])
def test_a_note_survives_being_saved(saved):
    assert read_note(saved) == read_note(NOTE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a checkpoint"),
        ('{"keys": []}', "not a checkpoint"),
        (CHECKPOINT.body, "cut off"),
        (NOTE.replace("\n12\n", "\n012\n"), "second line"),
        (NOTE.replace("=\n\n", "\n\n"), "third line"),
        (NOTE.replace("— ", ""), "NAME SIGNATURE"),
        (NOTE[:-3], "NAME SIGNATURE"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(text, cause):
    with pytest.raises(NotACheckpoint, match=cause):
        read_note(text)
