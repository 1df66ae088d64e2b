"""An operator who rewrites and signs a game of Gin is caught at the event, even by one who has only its public part."""

import pytest

from rummy.rules.table.visibility import Visibility
from tests.support.forging import KEYRING, find, resign, saved, verified
from tests.support.gin import DEFENDER, GIN, KNOCKER, deal, first_draw, gin_table, knock

each_copy = pytest.mark.parametrize(
    "visibility", [None, Visibility(), Visibility(0), Visibility(1)], ids=["whole", "spectator", "seat 0", "seat 1"]
)


def played():
    """Seat 0 takes the first discard and knocks, and then seat 1 goes gin, which reaches the target."""
    table = gin_table(deal(KNOCKER, discard="AD"), deal(DEFENDER, GIN), target=40)
    table.move("draw_discard")
    table.move("knock", "5D")
    table.score()
    knock(table)
    return table


def hide_deadwood(knock):
    knock["melds"][0]["cards"].append(knock["loose"].pop())
    knock["deadwood"] = 0


def lay_off_deadwood(scored):
    knocker, defender = scored["players"]
    defender["laid_off"].append({"card": defender["loose"].pop(), "meld": 0})
    defender["points"], knocker["total"] = 0, 0


def withhold_a_lay_off(scored):
    knocker, defender = scored["players"]
    defender["loose"].insert(0, defender["laid_off"].pop()["card"])
    defender["points"] += 7
    knocker["total"] += 7


def lay_off_against_gin(scored):
    defender, knocker = scored["players"]
    defender["laid_off"].append({"card": defender["loose"].pop(0), "meld": 1})
    defender["points"] -= 4
    knocker["total"] -= 4


def raise_the_gin_bonus(scored):
    scored["players"][1]["bonuses"][0]["points"] += 1
    scored["players"][1]["total"] += 1


def claim_a_shutout(finished):
    finished["bonuses"].insert(1, {"seat": 1, "kind": "shutout", "points": 100})
    finished["totals"][1] += 100


def withhold_a_box(finished):
    box = finished["bonuses"].pop(1)
    finished["totals"][box["seat"]] -= box["points"]


FORGERIES = {
    "less deadwood": ("player_knocked", {}, lambda data: data.update(deadwood=0)),
    "deadwood in a meld": ("player_knocked", {}, hide_deadwood),
    "deadwood left out": ("player_knocked", {}, lambda data: data.update(loose=[], deadwood=0)),
    "over the limit": ("player_knocked", {}, lambda data: data["loose"].extend(data["melds"].pop()["cards"])),
    "the taken card thrown": ("player_knocked", {}, lambda data: data.update(card="AD", loose=["5D"], deadwood=5)),
    "a false big gin": ("player_knocked", {"seat": 1}, lambda data: data.update(card=None)),
    "a card from the discards": (
        "player_knocked",
        {"seat": 1},
        lambda data: data["melds"].__setitem__(2, {"kind": "set", "cards": ["QS", "QH", "QD"]}),
    ),
    "a false lay-off": ("round_scored", {"round": 1}, lay_off_deadwood),
    "a lay-off withheld": ("round_scored", {"round": 1}, withhold_a_lay_off),
    "the wrong meld": ("round_scored", {"round": 1}, lambda data: data["players"][1]["laid_off"][0].update(meld=2)),
    "a lay-off on gin": ("round_scored", {"round": 2}, lay_off_against_gin),
    "a higher bonus": ("round_scored", {"round": 2}, raise_the_gin_bonus),
    "a renamed bonus": ("round_scored", {"round": 2}, lambda data: data["players"][1]["bonuses"][0].update(kind="box")),
    "a false shutout": ("game_finished", {}, claim_a_shutout),
    "a box withheld": ("game_finished", {}, withhold_a_box),
    "no bonuses": ("game_finished", {}, lambda data: data.pop("bonuses")),
}


@each_copy
def test_the_honest_game_is_sound(visibility):
    report = verified(resign(saved(played().bundle(KEYRING, visibility))))
    assert (report.reason, report.complete) == (None, visibility is None)


@each_copy
@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_fails_at_its_event(name, visibility):
    type, which, forge = FORGERIES[name]
    bundle = saved(played().bundle(KEYRING, visibility))
    event = find(bundle, type, **which)
    forge(event["data"])
    report = verified(resign(bundle))
    assert (report.valid, report.first_bad_seq) == (False, event["seq"]), report.reason


@each_copy
@pytest.mark.parametrize("draw", ["draw_discard", "draw_stock"])
@pytest.mark.parametrize(
    "cut_short",
    [
        lambda table: table.miss(),
        lambda table: table.move("leave", seat=0),
        lambda table: table.move("leave", seat=1),
        lambda table: table.rule("remove", seat=0),
        lambda table: table.rule("remove", seat=1),
    ],
    ids=["miss", "leaves", "other leaves", "removed", "other removed"],
)
def test_a_discard_that_is_made_for_a_player_is_sound_wherever_the_log_stops(cut_short, draw, visibility):
    table = gin_table(turn_seconds=30)
    table.move(draw) if draw == "draw_discard" else first_draw(table)
    cut_short(table)
    table.play_out() if table.state.status == "scoring" else table.draw_and_throw()
    while len(table.events) > 4:  # any event can have a head
        assert verified(table.bundle(KEYRING, visibility)).reason is None
        table.events.pop()


@pytest.mark.parametrize(("visibility", "card"), [(None, "JC"), (Visibility(0), "JC"), (Visibility(), "QD")])
def test_the_clock_cannot_throw_the_taken_card_nor_any_but_the_dearest_of_a_known_hand(visibility, card):
    table = gin_table(turn_seconds=30)
    table.move("draw_discard")
    table.miss()
    bundle = saved(table.bundle(KEYRING, visibility))
    bundle["events"][-1]["data"]["card"] = card
    report = verified(resign(bundle))
    assert (report.valid, report.first_bad_seq) == (False, len(table.events))
