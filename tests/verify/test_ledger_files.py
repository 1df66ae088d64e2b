import json
import sys
from contextlib import closing
from functools import partial

import pytest

from rummy.verify.file import FileVerifier
from rummy.verify.ledger import read_download
from tests.support.auditing import checkpoint_of, download_of, leaves_of, proof_of, says, verify_files
from tests.support.forging import KEYRING, short_game
from tests.support.ledgers import made_up_leaf

GAME = short_game()
LEAVES = leaves_of([GAME])
LEDGER, CHECKPOINT, PROOF = download_of(LEAVES), checkpoint_of(LEAVES), proof_of(LEAVES, GAME.id)
FAILURE = {"status": 503, "code": "store_unavailable"}


@pytest.fixture
def verify(tmp_path):
    return partial(verify_files, tmp_path)


@pytest.mark.parametrize(
    ("flag", "content", "cause"),
    [
        ("--ledger", LEDGER[:-1], "cut off after 1 of its 2 entries"),
        ("--ledger", [*LEDGER[:-1], LEDGER[-1][:30]], "cut off in line 3"),
        ("--ledger", [*LEDGER[:-1], json.dumps(FAILURE)], "an error from the service (store_unavailable)"),
        ("--ledger", LEDGER[1:], "without its first line"),
        ("--ledger", LEDGER * 2, "two ledgers"),
        ("--ledger", [LEDGER[0].replace('"format": 1', '"format": 2')], "format 2"),
        ("--ledger", [LEDGER[0], LEDGER[1].replace('.000Z"', 'Z"')], "Entry 1 of the ledger has a wrong `at`"),
        ("--ledger", {"entries": [], "size": 0}, "a page of the ledger"),
        ("--ledger", GAME.bundle(KEYRING), "a game's evidence, not a ledger"),
        ("--ledger", CHECKPOINT, "This is a checkpoint"),
        ("--ledger", PROOF, "This is a proof"),
        ("--checkpoint", CHECKPOINT[:40], "cut off"),
        ("--checkpoint", CHECKPOINT[:-6], "cut off"),
        ("--checkpoint", b"", "empty"),
        ("--checkpoint", b"\x1f\x8b\x08\x00\xff", "not a checkpoint"),
        ("--checkpoint", FAILURE, "an error from the service"),
        ("--proof", {**PROOF, "checkpoint": PROOF["checkpoint"].replace("default", "\ud800")}, "not a checkpoint"),
        ("--proof", LEDGER, "This is a ledger"),
        ("--proof", {**PROOF, "entries": [{**PROOF["entries"][0], "proof": ["?"]}]}, "wrong `proof`"),
        ("--proof", {**PROOF, "checkpoint": 1}, "wrong `checkpoint`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_off_or_unrelated_file_exits_2_and_names_the_cause(verify, flag, content, cause):
    says(verify(None, "--ledger", LEDGER, flag, content), 2, cause)


def test_a_file_in_the_wrong_place_is_pointed_to_its_option(verify):
    says(verify(LEDGER), 2, "for --ledger")
    says(verify(GAME.bundle(KEYRING), "--checkpoint", CHECKPOINT), 2, "Pass --ledger")
    says(verify(None), 2, "FILE")


@pytest.mark.parametrize("read_as", ["utf-8", "cp437", "cp1252"])
@pytest.mark.parametrize("saved_as", ["utf-16", "utf-8-sig", "cp1252", "ascii"])
def test_files_that_went_through_a_windows_shell_verify_the_same(verify, read_as, saved_as):
    def from_windows(raw):
        return raw.decode(read_as).replace("\n", "\r\n").encode(saved_as, "replace")

    clean = verify(None, "--ledger", LEDGER, "--checkpoint", CHECKPOINT, "--proof", PROOF)
    ledger, proof = from_windows("\n".join(LEDGER).encode()), from_windows(json.dumps(PROOF, indent=4).encode())
    assert verify(None, "--ledger", ledger, "--checkpoint", from_windows(CHECKPOINT), "--proof", proof) == clean
    says(clean, 0, "agrees with 1 earlier checkpoint")


def test_nothing_is_kept_in_memory_for_an_entry(tmp_path):
    (path := tmp_path / "ledger").write_text("\n".join(download_of([made_up_leaf(at) for at in range(3000)])))
    download, blocks = read_download(path), []

    def watched():
        for entry in download.entries:
            if entry["position"] % 1000 == 0:
                blocks.append(sys.getallocatedblocks())
            yield entry

    with closing(FileVerifier(KEYRING.public_keys, [], [])) as verifier:
        verifier.ledger_check.add_download(download._replace(entries=watched()))
        assert verifier.ledger_check.history.ledger.size == 3000
    assert blocks[2] - blocks[0] < 1000
