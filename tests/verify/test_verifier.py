"""Honest logs pass, whoever's copy they are and wherever they stop."""

import copy

import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.games import VARIANTS
from rummy.rules.table.events import EVENT_TYPES
from rummy.rules.table.visibility import Visibility
from tests.support.forging import (
    KEYRING,
    eventful_game,
    eventful_pool,
    find,
    resign,
    results,
    saved,
    short_game,
    verified,
)
from tests.support.http_game import LOSING_HAND
from tests.support.random_play import random_steps, random_table
from tests.support.service import SECRET
from tests.support.staging import go_out, thirteen_card
from tests.support.table import Table


def sights(table):
    first_scoring = table.state.scored[0].seq if table.state.scored else 0
    return [Visibility(), Visibility(0), Visibility(1), Visibility(scored_through=first_scoring)]


@pytest.mark.parametrize("game", [eventful_game, eventful_pool])
def test_an_ended_game_with_all_its_secrets_passes_every_check(game):
    report = verified(saved(game().bundle(KEYRING)))
    unused = {"game_aborted", "entropy_revealed", "discard_passed", "player_knocked"}
    assert {event["type"] for event in eventful_game().events + eventful_pool().events} == set(EVENT_TYPES) - unused
    assert (report.valid, report.complete, report.first_bad_seq, report.reason) == (True, True, None, None)
    assert list(results(report)) == ["chain", "seals", "shuffle", "moves", "scores", "ending", "signature"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_wild_games_are_sound_in_full_and_sound_so_far_in_any_redacted_copy(variant):
    for seed in range(3):
        table, dice = random_table(variant, seed)
        list(random_steps(table, dice))
        assert verified(saved(table.bundle(KEYRING))).complete
        for visibility in sights(table):
            report = verified(table.bundle(KEYRING, visibility))
            assert (report.reason, report.complete) == (None, False), (seed, visibility)
        patchy = saved(table.bundle(KEYRING))
        for event in patchy["events"]:
            event["secret"] = event["secret"] if dice.random() < 0.5 else None
        assert verified(patchy).reason is None, seed


def test_a_log_that_stops_at_any_event_under_a_genuine_head_is_sound_so_far():
    table = copy.copy(eventful_game())
    whole, end = table.events, find(table.bundle(KEYRING), "game_finished")["seq"]
    routine = [event["type"].startswith("card_") and event["actor"] == "player" for event in whole]
    for seq in (seq for seq in range(1, end) if seq < 16 or not routine[seq - 1]):
        table.events = whole[:seq]
        for visibility in (None, Visibility()):
            report = verified(table.bundle(KEYRING, visibility))
            assert (report.reason, results(report)["ending"]) == (None, "skipped"), seq


def test_a_key_can_check_the_moves_and_scores_of_scored_rounds_and_a_spectator_cannot():
    table = thirteen_card()
    go_out(table)
    table.score()
    as_key = results(verified(table.bundle(KEYRING, Visibility(scored_through=table.state.scored[0].seq))))
    as_spectator = results(verified(table.bundle(KEYRING, Visibility())))
    assert [name for name, result in as_key.items() if result == "skipped"] == ["seals", "shuffle", "ending"]
    assert [name for name, result in as_spectator.items() if result == "passed"] == ["chain", "signature"]


def test_a_stacked_game_says_so_in_every_copy():
    table = thirteen_card("points")
    assert [verified(table.bundle(KEYRING, visibility)).stacked for visibility in (None, Visibility())] == [True, True]
    assert not verified(short_game().bundle(KEYRING)).stacked


def test_each_way_to_abort_is_sound():
    unready, left = Table(wait_for_ready=True), Table(wait_for_ready=True)
    ruled, abandoned = Table(), Table("three_thirteen", 3, turn_seconds=1)
    unready.miss()
    left.move("leave", seat=1)
    ruled.rule("abort")
    while not abandoned.state.ended:
        abandoned.miss()
    for table in (unready, left, ruled, abandoned):
        assert table.state.status == "aborted"
        assert verified(table.bundle(KEYRING)).complete


@pytest.mark.parametrize("leaver", [0, 1])
def test_a_drawn_card_that_the_referee_discards_for_a_leave_is_sound_in_every_copy(leaver):
    table = Table("points")
    table.move("draw_stock")
    table.move("leave", seat=leaver)
    table.score()
    assert [verified(table.bundle(KEYRING, visibility)).reason for visibility in (None, *sights(table))] == [None] * 5


def test_another_arrangement_that_is_as_good_as_the_solvers_is_sound():
    table = thirteen_card("points")
    go_out(table)
    table.score()
    bundle = saved(table.bundle(KEYRING))
    loser = find(bundle, "round_scored")["data"]["players"][1]
    for cards in (loser["melds"], loser["loose"], loser["melds"][0]["cards"]):
        cards.reverse()
    assert verified(resign(bundle)).complete


@pytest.mark.parametrize("melds", [None, [LOSING_HAND[:3], LOSING_HAND[3:]]])
def test_the_wording_of_a_wrong_declarations_reasons_is_not_judged(melds):
    table = thirteen_card("points", winners=(1,))
    table.move("draw_stock")
    table.move("declare", table.state.drawn, melds=melds)
    table.score()
    bundle = saved(table.bundle(KEYRING))
    secret = find(bundle, "hand_declared", verdict="wrong")["secret"]
    secret["reasons"], secret["melds"][-1]["reason"] = ["Other words."], "Others again."
    assert verified(resign(bundle)).complete


def test_heads_and_receipts_of_a_retired_secret_stay_good_only_while_its_key_is_published():
    table, rotated = short_game(), Keyring("a new secret", [SECRET])
    receipt = KEYRING.sign_head(table.id, 5, table.events[4]["hash"])
    assert verified(table.bundle(KEYRING), [receipt], rotated).complete
    assert verified(table.bundle(rotated), [receipt], rotated).complete
    assert "not among the keys" in verified(table.bundle(KEYRING), keyring=Keyring("a new secret")).reason
