"""The manual is enough to write a verifier from."""

import json
import re
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidSignature

from rummy.proofs import chain
from tests.support import own_verifier
from tests.support.forging import KEYRING, eventful_game, find, resign, saved
from tests.support.table import Table

ROOT = Path(__file__).parents[2]
RECORDED = [
    path
    for folder in ("format-1", "rules-2", "rules-3")
    for path in sorted((ROOT / "tests" / "fixtures" / folder).glob("*.json"))
    if path.stem not in ("keys", "facts", "manifest", "results")
]


def read(path):
    return json.loads(path.read_bytes())


def test_it_imports_nothing_of_ours():
    source = Path(own_verifier.__file__).read_text(encoding="utf-8")
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", source, re.MULTILINE))
    assert imported == {"base64", "cryptography", "hashlib", "hmac", "itertools", "json"}


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_passes_each_recorded_game(path):
    own_verifier.check_game(read(path), read(path.with_name("keys.json")))


def test_it_passes_the_recorded_manifest_and_no_other():
    manifest, keys = (read(ROOT / "tests/fixtures/format-1" / name) for name in ("manifest.json", "keys.json"))
    own_verifier.check_manifest(manifest, keys)
    with pytest.raises(InvalidSignature):
        own_verifier.check_manifest({**manifest, "count": 3}, keys)


def test_it_passes_a_staged_game_and_one_with_text_outside_ascii():
    staged = [{"hands": [None, ["KC", "JK"]], "cut": None, "discard": "AS", "stock": ["2H"]}, {"cut": "9D"}]
    for table in (Table("deals", stacked=staged).play_out(), eventful_game()):
        own_verifier.check_game(saved(table.bundle(KEYRING)), KEYRING.jwks())


def test_it_follows_the_cards_of_players_who_leave_miss_or_declare_wrongly_before_a_reshuffle():
    table = Table("deals", 6, turn_seconds=30)
    for act in (table.miss, lambda: table.move("leave"), lambda: table.move("declare", table.state.drawn)):
        table.move("draw_stock")
        act()
    table.move("drop")
    while table.state.round.reshuffles < 2:
        table.draw_and_throw()
    own_verifier.check_game(saved(table.bundle(KEYRING)), KEYRING.jwks())


@pytest.mark.parametrize(("type", "check"), [("round_dealt", "deal"), ("stock_reshuffled", "reshuffle")])
def test_it_fails_a_chosen_stock_that_the_operator_signed(type, check):
    bundle = saved(eventful_game().bundle(KEYRING))
    find(bundle, type)["secret"]["stock"].reverse()
    with pytest.raises(AssertionError, match=check):
        own_verifier.check_game(resign(bundle), KEYRING.jwks())


def test_the_manuals_vectors_are_right_by_its_code_and_by_ours():
    page = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    vector = dict(re.findall(r"<!-- ([\w ]+) -->\n```\w*\n(.*?)\n```", page, re.DOTALL))
    secret, covered, head = (json.loads(vector[name]) for name in ("secret", "covered", "head"))
    assert [own_verifier.jcs(value).decode() for value in (secret, covered)] == [vector["secret"], vector["covered"]]
    for code in (own_verifier, chain):
        assert code.seal_of(secret) == covered["seal"] == vector["seal"]
        assert code.hash_of(covered["game"], covered, covered["prev"]) == head["hash"] == vector["hash"]
    own_verifier.check_head(head, {"keys": [{"x": vector["key"]}]})
    assert head == KEYRING.sign_head(covered["game"], covered["seq"], vector["hash"])
