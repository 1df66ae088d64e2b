import gzip
import itertools
import json
import random
import tracemalloc
from contextlib import suppress

import pytest

from rummy.verify import documents
from rummy.verify import documents as spool
from rummy.verify.bundles import read_keys
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.file import FileVerifier
from rummy.verify.integrity import read_receipts
from tests.support.forging import KEYRING, period_lines, saved, short_game

BUNDLE = saved(short_game(players=[{"id": 'Zoë "🃏"'}, {"id": "李\n"}]).bundle(KEYRING))
PRETTY = json.dumps(BUNDLE, indent=4, sort_keys=True, ensure_ascii=False)


@pytest.fixture
def file(tmp_path):
    names = itertools.count()

    def write(content):
        path = tmp_path / str(next(names))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("chunk", [5, 64, 2**18])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_encoding_and_layout_reads_the_same_wherever_the_reads_fall(file, monkeypatch, encoding, chunk):
    monkeypatch.setattr(documents, "_CHUNK", chunk)
    plain = json.dumps(BUNDLE)
    for text in (
        f"{plain}\n{plain}",
        f"\r\n{PRETTY}\n\n{PRETTY}\n".replace("\n", "\r\n"),
        f"[{PRETTY}, {plain}]",
        f"{plain}\ufeff{plain}\x1a",
    ):
        assert list(read_documents(file(text.encode(encoding)))) == [BUNDLE, BUNDLE]


def test_a_whole_number_saved_with_a_decimal_point_is_that_number(file):
    assert json.dumps(list(read_documents(file('{"a": [2.0, 1e2, 2.5]}')))) == '[{"a": [2, 100, 2.5]}]'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_at_any_byte_is_called_cut_off(file, encoding):
    whole = json.dumps({**BUNDLE, "events": BUNDLE["events"][:1]}, ensure_ascii=encoding == "utf-8").encode(encoding)
    for length in range(3, len(whole)):
        with pytest.raises(Unreadable, match="cut off in line 1"):
            list(read_documents(file(whole[:length])))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (gzip.compress(b"{}", mtime=0), "Unpack it if it is compressed"),
        (b"<!doctype html>", "line 1 should have '{', not '<'"),
        (b"HTTP/1.1 200 OK\r\n\r\n{}", "body alone"),
        (b"seq,at,type\n1,2,3\n", "not made of JSON objects: line 1"),
        (b'{"id": "Zo\xeb", "more": 1}', "not UTF-8"),
        (b'{}\n{"events": [1, 2,, 3], "format": 1}', "Line 2 is not valid JSON"),
        (b'{"data": {"points": 0, "points": 80}}', "same name twice"),
        (b'{"a": ' + b"[" * 100_000, "too deep"),
        (b'{"a": ' + b"9" * 10_000 + b"}", "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gets_its_cause_named(file, content, cause):
    with pytest.raises(Unreadable, match=cause):
        list(read_documents(file(content)))


def test_a_value_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 2**19)
    with pytest.raises(Unreadable, match="longer than 524,288"):
        list(read_documents(file('{"a": "' + "x" * 2**21 + '"}')))


def test_many_games_and_a_long_manifest_are_read_in_far_less_memory_than_their_size(file, monkeypatch):
    monkeypatch.setattr(documents, "_CHUNK", 2**13)
    monkeypatch.setattr(spool, "_MAX_BYTES_IN_MEMORY", 2**13)
    path = file(PRETTY * 100 + json.dumps({"heads": [BUNDLE["head"]] * 4000}))
    tracemalloc.start()
    try:
        heads = sum(1 for document in read_documents(path) for _ in document.get("heads", ()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert heads == 4000
    assert peak < path.stat().st_size / 8


def test_keys_are_read_from_a_set_from_joined_sets_and_from_among_other_kinds(file):
    [key] = KEYRING.jwks()["keys"]
    for text in (json.dumps(key), json.dumps({"keys": [{"kty": "RSA"}, key]}), json.dumps(KEYRING.jwks()) * 2):
        assert read_keys(file(text)) == KEYRING.public_keys
    with pytest.raises(Unreadable, match="32 bytes"):
        read_keys(file(json.dumps({"keys": [{**key, "x": key["x"][:-4]}]})))


def test_a_receipt_is_found_bare_or_in_any_reply(file):
    head = BUNDLE["head"]
    for reply in (head, {"id": "x", "head": head}, BUNDLE, {"results": [{"status": 200, "body": {"head": head}}]}):
        assert [receipt.head for receipt in read_receipts(file(json.dumps(reply)))] == [head]


def test_mangled_files_are_refused_or_judged_and_never_crash_a_reader(file):
    def verify(path):
        file_verifier = FileVerifier(KEYRING.public_keys, [], [])
        try:
            return [*file_verifier.games(read_documents(path)), *file_verifier.problems()]
        finally:
            file_verifier.close()

    dice, outcomes = random.Random(3), set()
    junk = ["null", "true", "-1", "1e999", "NaN", "9" * 30, '"\\ud800"', '""', "[]", "[1]", "{}", '{"a": {}}']
    lines = [json.loads(line) for line in period_lines([short_game()])]
    for read, sample in [(verify, lines)] * 3 + [(read_keys, [KEYRING.jwks()]), (read_receipts, [BUNDLE["head"]])]:
        for _ in range(100):
            holder = mangled = saved(sample)
            key = dice.randrange(len(holder))
            while holder[key] and isinstance(holder[key], dict | list) and dice.random() < 0.8:
                holder = holder[key]
                key = dice.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            holder[key] = "JUNK"
            raw = bytearray(json.dumps(mangled).replace('"JUNK"', dice.choice(junk)).encode())
            if dice.random() < 0.2:
                raw[dice.randrange(len(raw))] = dice.randrange(256)
            outcome = "refused"
            with suppress(Unreadable):
                outcome = "read" if read(file(bytes(raw))) else "nothing"
            outcomes.add(outcome)
    assert outcomes == {"read", "refused"}
