"""An operator who holds the key, and wants some games forgotten."""

import json
from functools import partial

import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import write_time
from tests.support.auditing import checkpoint_of, download_of, leaves_of, proof_of, says, verify_files
from tests.support.forging import KEYRING, find, period_lines, resign, saved, short_game
from tests.support.table import START, Table, commitment_to

DAY = 86_400_000


@pytest.fixture
def verify(tmp_path):
    return partial(verify_files, tmp_path)


@pytest.fixture
def games():
    """They ended on 17, 18 and 19 March 2030."""
    return [short_game(seed, now=START + seed * DAY) for seed in range(3)]


def test_an_honest_ledger_agrees_with_every_earlier_checkpoint_and_proof(verify, games):
    games[0].now += 3 * DAY
    games[0].rule("void")
    games[1].rule("note")
    leaves = leaves_of(games)
    kept = [flag for size in range(8) for flag in ("--checkpoint", checkpoint_of(leaves[:size]))]
    kept += ["--proof", proof_of(leaves[:5], games[1].id), "--checkpoint", download_of(leaves[:3])]
    says(verify(period_lines(games), "--ledger", download_of(leaves), *kept), 0, "size 7", "8 earlier checkpoints")
    says(verify(None, "--ledger", download_of(leaves), *kept), 0, "what was given is sound")
    says(verify(games[0].bundle(KEYRING), "--proof", proof_of(leaves, games[0].id)), 0, "passed  proofs")
    says(verify(period_lines([]), "--ledger", download_of([])), 0, "size 0")


def test_a_game_dropped_from_the_store_is_missed_in_its_own_period_and_no_other(verify, games):
    ledger = download_of(leaves_of(games))
    says(verify(period_lines(games[1:])), 0, "Without --ledger")
    says(verify(period_lines(games[1:]), "--ledger", ledger), 1, f"Game {games[0].id} is in the ledger", "missing from")
    says(verify(period_lines(games[1:], "2030-03-18T00:00:00.000Z"), "--ledger", ledger), 0)


def purge_of(game, days):
    return {**leaves_of([game])[-1], "type": "purged", "at": write_time(START + days * DAY)}


def test_a_purged_game_is_listed_and_one_that_was_only_deleted_is_missing(verify, games):
    ledger = download_of([*leaves_of(games), purge_of(games[0], days=3)])
    says(verify(period_lines(games[1:]), "--ledger", ledger), 0, "Games purged: 1", games[0].id)
    status, output = verify(period_lines(games[2:]), "--ledger", ledger, "--format", "json")
    report = json.loads(output)
    assert (status, [each["game"] for each in report["purged"]]) == (1, [games[0].id])
    assert [games[1].id in fault and "missing" in fault for fault in report["faults"]] == [True]


def test_a_purge_does_not_excuse_evidence_that_lacked_the_game_before_it(verify, games):
    ledger = download_of([*leaves_of(games), purge_of(games[0], days=3650)])
    says(verify(period_lines(games[1:]), "--ledger", ledger), 3, "purged only later")
    says(verify(period_lines(games), "--ledger", ledger), 0, "3 sound")


@pytest.mark.parametrize("order", [[0, 2], [0, 1, 2, 2], [0, 2, 1], [2]], ids=str)
def test_a_purge_comes_once_and_only_after_the_ending(verify, games, order):
    leaves = [*leaves_of(games[:1]), purge_of(games[0], days=3)]
    says(verify(None, "--ledger", download_of([leaves[at] for at in order])), 1, "out of order")


def test_a_game_dropped_from_the_ledger_too_is_named_by_its_players_proof(verify, games):
    proof, ledger = proof_of(leaves_of(games), games[1].id), download_of(leaves_of(games[::2]))
    says(verify(period_lines(games[::2]), "--ledger", ledger), 0)
    caught = verify(period_lines(games[::2]), "--ledger", ledger, "--proof", proof)
    says(caught, 1, "History was rewritten", f"Game {games[1].id} is in a proof")


@pytest.mark.parametrize("order", [[0, 1, 4, 5], [2, 3, 0, 1, 4, 5], [0, 1, 2], []], ids=str)
def test_entries_removed_or_reordered_and_signed_again_contradict_a_checkpoint(verify, games, order):
    leaves = leaves_of(games)
    rewritten = download_of([leaves[at] for at in order])
    says(verify(None, "--ledger", rewritten), 0)
    says(verify(None, "--ledger", rewritten, "--checkpoint", checkpoint_of(leaves[:4])), 1, "History was rewritten")


def test_entries_changed_and_not_signed_again_are_not_believed(verify, games):
    header, *lines = download_of(leaves_of(games))
    for changed in (lines[1:], lines[::-1], [*lines, lines[0]], [lines[0].replace('"seq": 1', '"seq": 2'), *lines[1:]]):
        says(verify(period_lines(games), "--ledger", [header, *changed]), 1, "changed after it was signed", "3 sound")


def test_an_entry_left_out_from_the_start_shows_against_the_games_log(verify, games):
    leaves, lines = leaves_of(games), period_lines(games)
    says(verify(lines, "--ledger", download_of(leaves[2:])), 1, f"Game {games[0].id} was ended at", "has no entry")
    says(verify(lines, "--ledger", download_of(leaves[:-1])), 3, "download the ledger again")


@pytest.mark.parametrize("order", [[1, 0], [0, 0, 1], [0, 1, 1], [1]], ids=str)
def test_a_games_entries_that_are_repeated_or_out_of_order_are_reported(verify, games, order):
    leaves = leaves_of(games)
    says(verify(None, "--ledger", download_of([leaves[at] for at in order])), 1, "out of order", games[0].id)


def test_two_histories_are_caught_when_a_checkpoint_of_each_reaches_one_person(verify, games):
    shown, other = leaves_of(games), leaves_of([*games[:2], short_game(7, now=START + 2 * DAY)])
    proofs = ["--proof", proof_of(shown, games[0].id), "--proof", proof_of(other, games[1].id)]
    says(verify(None, *proofs), 1, "signed two histories")
    both = checkpoint_of(shown) + checkpoint_of(other)
    says(verify(None, "--ledger", download_of(shown), "--checkpoint", both), 1, "History was rewritten")


def test_a_game_played_again_or_shorn_of_a_ruling_has_another_head(verify, games):
    before_the_ruling = period_lines(games)
    games[2].now += 60_000
    games[2].rule("void")
    ledger = download_of(leaves_of(games))
    says(verify(before_the_ruling, "--ledger", ledger), 1, f"Game {games[2].id} has another head")
    games[2] = short_game(2, now=START + 2 * DAY)
    fetched_in_between = period_lines(games, made_at=write_time(START + 2 * DAY + 30_000))
    says(verify(fetched_in_between, "--ledger", ledger), 3, "Fetch the evidence again")
    replayed = short_game(0, now=START + 1).bundle(KEYRING)
    says(verify(replayed, "--ledger", ledger), 1, "not the one that the ledger vouches for")


def test_an_ending_with_a_false_date_cannot_hide_a_game(verify, games):
    leaves = leaves_of(games)
    leaves[5]["at"] = "2099-01-01T00:00:00.000Z"
    says(verify(period_lines(games), "--ledger", download_of(leaves)), 1, "false type or time")
    says(verify(period_lines(games[:2]), "--ledger", download_of(leaves)), 0, f"left open: 1\n  {games[2].id}")
    leaves[5]["at"] = "1999-01-01T00:00:00.000Z"
    says(verify(period_lines(games[:2], "2030"), "--ledger", download_of(leaves)), 1, "out of order")


def test_a_game_that_ended_as_the_evidence_was_fetched_is_only_in_doubt(verify, games):
    lines = period_lines(games[:2], made_at=write_time(START + 2 * DAY + 100))
    says(verify(lines, "--ledger", download_of(leaves_of(games))), 3, games[2].id, "only seconds before")


def test_a_manifest_with_an_early_date_hides_no_game(verify, games):
    unplayed, early = Table(seed=10, now=START + DAY), write_time(START - DAY)
    ledger = download_of(leaves_of([*games, unplayed]))
    for shown, until, words in [(games[::2], None, "1 game"), (games[:1], "2030-04", "2 games")]:
        caught = verify(period_lines(shown, until=until, made_at=early), "--ledger", ledger)
        says(caught, 3, f"The file lacks {words}", f"left open: 1\n  {unplayed.id}")
    honest = period_lines(games[:1], made_at=write_time(START + DAY // 2))
    says(verify(honest, "--ledger", ledger), 0)


def test_a_late_ruling_is_stated_in_the_period_in_which_it_was_made(verify, games):
    games[0].now += 20 * DAY
    games[0].rule("void")
    ledger = "--ledger", download_of(leaves_of(games))
    says(verify(period_lines([], "2030-04", "2030-05"), *ledger), 0, f"a ruling changed: 1\n  {games[0].id}")
    for since, until, amended in [
        ("2030-04", "2030-05", [games[0].id]),
        ("2030-03-25", "2030-04", []),
        ("2030-05", None, []),
    ]:
        told = json.loads(verify(period_lines([], since, until), *ledger, "--format", "json")[1])
        assert [each["game"] for each in told["amended"]] == amended
        assert told["findings"]["changed_result"] == len(amended)


def test_thirteen_games_left_open_beside_the_one_that_was_played_are_counted_and_listed(verify, games):
    unplayed, next_month = [Table(seed=seed) for seed in range(10, 23)], Table(seed=30, now=START + 30 * DAY)
    files = (
        period_lines(games[:1], until="2030-04"),
        "--ledger",
        download_of(leaves_of([games[0], *unplayed, next_month])),
    )
    says(verify(*files), 0, "Games left open: 13", *(table.id for table in unplayed))
    told = json.loads(verify(*files, "--format", "json")[1])
    assert (told["findings"]["open"], [each["game"] for each in told["open"]]) == (13, [each.id for each in unplayed])
    says(verify(*files, "--receipt", unplayed[0].bundle(KEYRING)), 3, "The ledger shows that it had not ended")
    says(verify(*files, "--receipt", games[1].bundle(KEYRING)), 1, "The ledger gives no reason")


def test_a_false_reveal_is_not_sound_even_with_a_ledger_made_to_fit(verify):
    table = Table("points", sealed_entropy=True)
    for seat in (0, 1):
        table.move("ready", seat=seat, commitment=commitment_to(f"dice {seat}"))
    for seat in (0, 1):
        table.move("reveal", seat=seat, entropy=f"dice {seat}")
    forged = saved(table.bundle(KEYRING))
    find(forged, "entropy_revealed", seat=1)["data"]["entropy"] = "better dice"
    says(verify(resign(forged), "--ledger", download_of(leaves_of([table]))), 1, "does not match the seat's commitment")


def test_what_a_stranger_made_up_is_blamed_and_not_the_operator(verify, games):
    leaves, stranger = leaves_of(games), Keyring("a stranger")
    honest = period_lines(games), "--ledger", download_of(leaves)
    false_proof = proof_of(leaves, games[0].id)
    false_proof["entries"][1]["hash"] = "0" * 64
    for result, words in [
        (verify(*honest, "--checkpoint", checkpoint_of(leaves[::-1], keyring=stranger)), "proves nothing"),
        (verify(*honest, "--proof", false_proof), "is false"),
        (verify(period_lines(games[1:]), "--ledger", download_of(leaves, keyring=stranger)), "proves nothing"),
    ]:
        says(result, 1, words)
        assert not [blame for blame in ("rewritten", "missing") if blame in result[1]]


def test_files_of_another_app_or_game_are_not_taken_as_a_match(verify, games):
    leaves = leaves_of(games)
    says(verify(period_lines([]), "--ledger", download_of([], app="other")), 1, "The ledger is of app other")
    says(verify(games[0].bundle(KEYRING), "--ledger", download_of([], app="other")), 1, "The ledger is of app other")
    says(verify(None, "--ledger", download_of(leaves), "--checkpoint", checkpoint_of([], app="other")), 1, "app other")
    says(verify(period_lines([], app="other"), "--proof", proof_of(leaves, games[0].id)), 1, "proof is of app default")
    says(verify(games[0].bundle(KEYRING), "--proof", proof_of(leaves, games[1].id)), 1, "not in the file")
    says(verify(games[0].bundle(KEYRING), "--proof", proof_of([], games[0].id)), 3, "has no entry")
