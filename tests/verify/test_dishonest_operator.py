"""Logs that break the rules and are signed with the real key. Only playing them again can tell."""

import random
import re

import pytest

from rummy.rules.cards.notation import DECK
from rummy.rules.table.commands import RULES_VERSION
from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, eventful_game, find, resign, results, saved, verified
from tests.support.staging import go_out, staged, thirteen_card
from tests.support.table import Table

EARLY = "2030-01-01T00:00:00.000Z"


def assert_fails_at(bundle, event, check, words):
    report = verified(resign(bundle))
    assert (report.first_bad_seq, results(report)[check]) == (event["seq"], "failed"), report.reason
    assert words in report.reason
    assert not re.search(r"\b([A2-9TJQK][SHDC]|JK)\b", str(report.as_json()))


def put(*path):
    *path, name, value = path

    def forge(event):
        for step in path:
            event = event[step]
        event[name] = value(event[name]) if callable(value) else value

    return forge


def another(value):
    return (value + 1) % 5 if isinstance(value, int) else DECK[value == DECK[0]]


def reverse(cards):
    return cards[::-1]


FORGERIES = {
    "a move out of turn": ("card_drawn", put("data", "seat", another), "moves", "does not have the turn"),
    "a seat that is not there": ("card_drawn", put("data", "seat", -1), "moves", "does not have"),
    "another card from the pile": ("card_drawn", put("data", "card", another), "moves", "in its card"),
    "a move put down to a bot": ("card_drawn", put("actor", "bot"), "moves", "only the player"),
    "a miss put down to the player": ("turn_missed", put("actor", "player"), "moves", "only the clock"),
    "a time that runs backward": ("card_discarded", put("at", EARLY), "moves", "dated before"),
    "a time in another form": ("card_drawn", put("at", "2031-01-01T00:00:00+00:00"), "moves", "not in UTC"),
    "a skipped seat": ("card_discarded", put("data", "turn", "seat", another), "moves", "in its turn"),
    "a short deadline": ("card_discarded", put("data", "turn", "deadline", EARLY), "moves", "in its turn"),
    "a cheap drop": ("player_dropped", put("data", "points", 1), "moves", "points 1, where the rules give 20"),
    "an extra miss": ("turn_missed", put("data", "misses", 2), "moves", "misses 2"),
    "true for 1": ("turn_missed", put("data", "misses", True), "moves", "in its misses"),
    "a removal with no ruling": ("player_removed", put("data", "reason", "ruling"), "moves", "in its reason"),
    "a ruling with no reason": ("ruling_made", put("data", "reason", ""), "moves", "lacks its reason"),
    "an adjustment that does more": ("ruling_made", put("data", "totals", 2, 999), "moves", "in its totals"),
    "an option out of range": ("game_created", put("data", "options", "decks", 9), "moves", "options that"),
    "one id twice": ("game_created", put("data", "players", 1, "id", "asha"), "moves", "players that"),
    "an unknown bot": ("game_created", put("data", "players", 1, "bot", "psychic"), "moves", "bot level"),
    "later rules": (
        "game_created",
        put("data", "rules", RULES_VERSION + 1),
        "moves",
        f"rules version {RULES_VERSION + 1}, and this release knows none newer",
    ),
    "a later format": ("game_created", put("data", "format", 2), "moves", "format version 2"),
    "a short seed": ("game_created", put("secret", "seed", "00"), "moves", "256-bit seed"),
    "hidden stacking": ("game_created", put("secret", "stacked_rounds", [{"cut": "2D"}]), "moves", "its stacked"),
    "a chosen hand": ("hand_dealt", put("secret", "cards", 0, another), "shuffle", "the seed does not give"),
    "a chosen stock": ("round_dealt", put("secret", "stock", reverse), "shuffle", "the seed does not give"),
    "a chosen cut": ("round_dealt", put("data", "cut_card", another), "shuffle", "cut_card that the seed"),
    "a chosen dealer": ("round_dealt", put("data", "dealer", another), "shuffle", "dealer that the seed"),
    "a chosen reshuffle": ("stock_reshuffled", put("secret", "stock", reverse), "shuffle", "the seed does not give"),
    "wrong points": ("round_scored", put("data", "players", 1, "points", 79), "scores", "points 79 for seat 1"),
    "a wrong total": ("round_scored", put("data", "players", 1, "total", 7), "scores", "total 7 for seat 1"),
    "another round winner": ("round_scored", put("data", "winner", another), "scores", "has winner"),
    "another game winner": ("game_finished", put("data", "winners", 0, another), "scores", "in its winners"),
}
NEED_SECRETS = {"a short seed", "hidden stacking", *(name for name in FORGERIES if name.startswith("a chosen"))}


@pytest.fixture
def bundle():
    return saved(eventful_game().bundle(KEYRING))


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_fails_at_its_own_event_and_in_a_spectators_copy_too_if_it_is_public(name):
    type, forge, check, words = FORGERIES[name]
    for visibility in [None] if name in NEED_SECRETS else [None, Visibility()]:
        bundle = saved(eventful_game().bundle(KEYRING, visibility))
        forge(event := find(bundle, type))
        assert_fails_at(bundle, event, check, words)


def test_a_discard_of_a_card_that_is_not_held_fails(bundle):
    event = find(bundle, "card_discarded")
    held = find(bundle, "hand_dealt", seat=event["data"]["seat"])["secret"]["cards"]
    taken = find(bundle, "card_drawn")["data"]["card"]
    event["data"]["card"] = next(card for card in DECK if card not in (*held, taken))
    assert_fails_at(bundle, event, "moves", "does not hold")


def test_a_draw_from_lower_in_the_stock_fails(bundle):
    event = find(bundle, "card_drawn", **{"from": "stock"})
    event["secret"]["card"] = another(event["secret"]["card"])
    assert_fails_at(bundle, event, "moves", "not the top of the stock")


def test_a_miss_a_millisecond_before_its_deadline_fails(bundle):
    event = find(bundle, "turn_missed")
    assert event["at"].endswith(":15.000Z")
    event["at"] = event["at"].replace(":15.000Z", ":14.999Z")
    assert_fails_at(bundle, event, "moves", "no deadline has passed")


def test_a_deal_that_ignores_a_players_entropy_fails(bundle):
    find(bundle, "player_ready")["data"]["entropy"] = "other dice"
    assert_fails_at(bundle, find(bundle, "hand_dealt"), "shuffle", "the seed does not give")


def test_a_secret_cannot_be_hidden_by_leaving_out_its_seal(bundle):
    (event := find(bundle, "hand_dealt")).update(secret=None, seal=None)
    assert_fails_at(bundle, event, "shuffle", "lacks its sealed secret")


def test_a_move_after_the_end_fails(bundle):
    bundle["events"].append(event := {**find(bundle, "card_drawn"), "at": bundle["events"][-1]["at"]})
    assert_fails_at(bundle, event, "moves", "after the end")


@pytest.mark.parametrize("visibility", [None, Visibility()], ids=["whole", "spectator's"])
class TestHandsThatAreShown:
    @pytest.fixture
    def bundle(self, visibility):
        table = thirteen_card("points")
        go_out(table)
        table.score()
        return saved(table.bundle(KEYRING, visibility))

    def test_a_hand_that_is_scored_on_a_worse_arrangement_fails_though_the_sums_are_right(self, bundle):
        event = find(bundle, "round_scored")
        winner, loser = event["data"]["players"]
        loser["loose"] += loser["melds"].pop()["cards"]
        loser["points"], loser["total"], winner["total"] = 59, -59, 59
        assert_fails_at(bundle, event, "scores", "for 59 points, where 32 is possible")

    def test_loose_cards_that_are_passed_off_as_a_meld_fail(self, bundle):
        event = find(bundle, "round_scored")
        loser = event["data"]["players"][1]
        loser["melds"].append({"kind": "set", "cards": loser["loose"]})
        loser["loose"] = []
        assert_fails_at(bundle, event, "scores", "misjudges a meld")

    def test_a_false_declaration_that_is_let_stand_fails(self, bundle):
        event = find(bundle, "hand_declared")
        first, *_, last = (meld["cards"] for meld in event["data"]["melds"])
        first[0], last[0] = last[0], first[0]
        report = verified(resign(bundle))
        assert (report.first_bad_seq, results(report)["moves"]) == (event["seq"], "failed")


def test_a_winning_hand_that_is_called_wrong_fails():
    table = thirteen_card("points")
    go_out(table)
    bundle = saved(table.bundle(KEYRING))
    event = find(bundle, "hand_declared")
    melds, event["data"]["verdict"] = event["data"].pop("melds"), "wrong"
    event["secret"] = {"melds": melds, "loose": [], "reasons": ["No."], "melds_sent": True, "salt": "0" * 32}
    assert_fails_at(bundle, event, "moves", "should have none")


def test_a_spectator_catches_a_third_copy_of_a_card_from_two_decks():
    table = Table("points", stacked=[staged(cut="AS", discard="AS")])
    table.draw_and_throw()
    bundle = saved(table.bundle(KEYRING, Visibility()))
    (event := find(bundle, "card_discarded"))["data"]["card"] = "AS"
    assert_fails_at(bundle, event, "moves", "more copies of a card")


def places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.slow
def test_junk_in_any_field_never_crashes_the_verifier_or_gets_an_earlier_event_blamed():
    junk = [None, True, -1, 2**53, 1.5, "", "??", "JK", [], [[]], ["AS"] * 99, {}, {"seat": 0}]
    dice, table = random.Random(4), eventful_game()
    kinds = {(event["type"], event["actor"], *event["data"]): event["seq"] for event in reversed(table.events)}
    caught = 0
    for seq in kinds.values():
        for _ in range(12):
            bundle = table.bundle(KEYRING, dice.choice([None, Visibility(), Visibility(0)]))
            bundle = saved({**bundle, "events": bundle["events"][: seq + 7]})
            fields = {name: bundle["events"][seq - 1][name] for name in ("at", "type", "actor", "data", "secret")}
            holder, key = dice.choice(list(places(fields)))
            holder[key] = dice.choice(junk)
            bundle["events"][seq - 1] |= fields
            report = verified(resign(bundle))
            assert report.valid or report.first_bad_seq >= seq, (fields, report.reason)
            caught += not report.valid
    assert caught > 10 * len(kinds)


@pytest.mark.parametrize("change", [{"salt": "AS"}, {"reasons": None}, {"reasons": [1]}, {"note": "x"}], ids=str)
def test_a_secret_with_a_short_salt_or_the_wrong_fields_fails(bundle, change):
    event = find(bundle, "hand_declared", verdict="wrong")
    event["secret"] |= change
    assert verified(resign(bundle)).first_bad_seq == event["seq"]
