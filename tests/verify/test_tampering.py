"""Changes by someone who lacks the signing key, and an operator's changes held against a receipt."""

import copy

import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, find, rehash, resign, results, saved, short_game, verified

LAST = len(short_game().events)


def change(events, at):
    events[at]["data"]["forged"] = True


def drop(events, at):
    del events[at]


def repeat(events, at):
    events.insert(at, copy.deepcopy(events[at]))


def reorder(events, at):
    events[at : at + 2] = events[at + 1], events[at]


@pytest.fixture
def bundle():
    return saved(short_game().bundle(KEYRING))


@pytest.mark.parametrize("visibility", [None, Visibility()], ids=["whole", "spectator's"])
@pytest.mark.parametrize("cover", [lambda bundle: bundle, rehash], ids=["as it is", "rehashed"])
@pytest.mark.parametrize("tamper", [change, drop, repeat, reorder])
def test_changing_dropping_repeating_or_reordering_any_event_fails_at_that_event(tamper, cover, visibility):
    for seq in range(1, LAST + (tamper is not reorder)):
        bundle = saved(short_game().bundle(KEYRING, visibility))
        tamper(bundle["events"], seq - 1)
        report = verified(cover(bundle))
        expected = seq + (tamper is repeat)
        assert (report.valid, report.complete, report.first_bad_seq) == (False, False, expected), report.reason


@pytest.mark.parametrize(("field", "value"), [("at", "2031-01-01T00:00:00.000Z"), ("actor", "clock"), ("type", "x")])
def test_the_hash_covers_the_time_the_actor_and_the_type(bundle, field, value):
    bundle["events"][5][field] = value
    assert verified(bundle).reason == "Event 6 does not match its hash."


def test_a_time_that_a_tool_has_respelled_fails_with_that_cause(bundle):
    bundle["events"][0]["at"] = bundle["events"][0]["at"].replace(".000Z", "Z")
    assert "a tool that rewrites dates" in verified(bundle).reason


def test_a_changed_secret_breaks_its_seal(bundle):
    find(bundle, "card_drawn")["secret"]["card"] = "JK"
    assert (verified(bundle).first_bad_seq, results(verified(bundle))["seals"]) == (5, "failed")


def test_a_legal_change_with_recomputed_hashes_fails_at_the_head_and_a_receipt_narrows_it_down(bundle):
    receipt = KEYRING.sign_head(bundle["game"], 2, bundle["events"][1]["hash"])
    bundle["events"][0]["data"]["players"][0]["id"] = "someone else"
    assert verified(rehash(bundle)).first_bad_seq == LAST
    assert verified(bundle, [receipt]).first_bad_seq == 2


def test_an_event_added_after_the_head_is_named():
    table = short_game()
    head = table.bundle(KEYRING)["head"]
    table.rule("note")
    assert verified({**table.bundle(KEYRING), "head": head}).reason == f"Event {LAST + 1} comes after the signed head."


def test_keys_inside_a_bundle_count_for_nothing():
    forger = Keyring("the forger's own secret")
    bundle = {**short_game().bundle(forger), **forger.jwks()}
    assert "not among the keys given" in verified(bundle).reason
    bundle["head"]["key_id"] = KEYRING.key_id
    assert verified(bundle).reason == "The head has a false signature."


def test_a_log_cannot_be_passed_off_as_another_games(bundle):
    assert verified({**bundle, "game": short_game(1).id}).first_bad_seq == 1
    assert "another game" in verified({**bundle, "head": short_game(1).bundle(KEYRING)["head"]}).reason


def test_a_legal_rewrite_by_the_operator_passes_alone_and_fails_against_a_receipt(bundle):
    before, after = (KEYRING.sign_head(bundle["game"], seq, bundle["events"][seq - 1]["hash"]) for seq in (6, 7))
    for event in bundle["events"][6:]:
        event["at"] = "2031-01-01T00:00:00.000Z"
    rewritten = resign(bundle)
    assert verified(rewritten, [before]).complete
    assert verified(rewritten, [before, after]).first_bad_seq == 7


def test_a_log_rolled_back_by_the_operator_fails_against_a_receipt(bundle):
    shortened = resign({**bundle, "events": bundle["events"][:6]})
    assert verified(shortened).valid
    assert verified(shortened, [bundle["head"]]).first_bad_seq == 7


def test_a_made_up_receipt_is_blamed_and_not_the_log(bundle):
    report = verified(bundle, [{**bundle["head"], "hash": "0" * 64}])
    assert (report.first_bad_seq, report.reason) == (None, f"The receipt for event {LAST} has a false signature.")


def test_a_field_added_to_an_event_fails_although_no_hash_covers_it(bundle):
    bundle["events"][4]["card"] = "AS"
    assert verified(bundle).first_bad_seq == 5
