import csv
import io
import re

import pytest

from rummy.reports.transcript import as_csv, as_text, csv_rows, transcript
from rummy.rules.cards.notation import HIDDEN
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import ReissueToken
from rummy.rules.table.events import EVENT_TYPES
from rummy.rules.table.visibility import Visibility
from tests.support.forging import eventful_pool
from tests.support.random_play import random_steps, random_table
from tests.support.staging import go_out, staged, thirteen_card, win_round
from tests.support.table import Table, commitment_to

CARD = re.compile(r"\b(?:[A2-9TJQK][SHDC]|JK)\b")


def told(table, visibility=None):
    return transcript(table.events if visibility is None else map(visibility.redact, table.events))


def last(table, count=1, visibility=None):
    return [line.text for line in told(table, visibility)[-count:]]


@pytest.fixture(scope="module")
def wild_games():
    games = [random_table(variant, seed) for variant in VARIANTS for seed in range(3)]
    for table, dice in games:
        list(random_steps(table, dice))
    reshuffled, aborted = Table("three_thirteen", 3, sealed_entropy=True), Table()
    for seat in range(3):
        reshuffled.move("ready", seat=seat, commitment=commitment_to("dice"))
    for seat in range(3):
        reshuffled.move("reveal", seat=seat, entropy="dice")
    while not reshuffled.state.round.reshuffles:
        reshuffled.draw_and_throw()
    aborted.do(ReissueToken(None, "default"))
    aborted.rule("abort")
    return [*(table for table, _ in games), reshuffled, aborted, eventful_pool()]


def test_every_kind_of_event_is_told_from_any_seat(wild_games):
    assert {event["type"] for table in wild_games for event in table.events} == set(EVENT_TYPES)
    for table in wild_games:
        for visibility in (None, Visibility(), Visibility(1)):
            lines = told(table, visibility)
            assert [line.seq for line in lines] == [event["seq"] for event in table.events]
            assert not [line.text for line in lines if HIDDEN in line.text or "None" in line.text]


def test_a_spectators_line_names_no_card_that_its_event_keeps_secret(wild_games):
    for table in wild_games:
        for event, line in zip(table.events, told(table, Visibility()), strict=True):
            assert set(CARD.findall(line.text)) <= set(CARD.findall(str(event["data"]))), line


def test_a_draw_from_the_stock_names_its_card_only_to_those_who_saw_it():
    table = thirteen_card()
    table.move("draw_stock")
    assert last(table, visibility=Visibility(0)) == ["p0 draws TC from the stock."]
    assert last(table, visibility=Visibility(1)) == ["p0 draws a card from the stock."]


def test_a_discard_says_whether_the_player_a_bot_the_clock_or_the_referee_made_it():
    players = [{"id": "asha"}, {"id": "b1", "bot": "easy"}, {"id": "chen"}, {"id": "dev"}]
    table = Table("deals", players, stacked=[staged(stock="2C 3C 4C 5C")], turn_seconds=30)
    table.draw_and_throw()
    table.draw_and_throw()
    table.move("draw_stock")
    table.miss()
    table.move("draw_stock")
    table.move("leave")
    assert [(line.actor, line.text.split(".")[0]) for line in told(table) if line.type == "card_discarded"] == [
        ("player", "asha discards 2C"),
        ("bot", "b1 (bot) discards 3C"),
        ("clock", "The clock discards 4C for chen, who had just drawn it"),
        ("referee", "The referee discards 5C for dev, who had just drawn it"),
    ]


def test_a_wrong_declarations_melds_are_told_only_to_those_who_may_see_them():
    table = thirteen_card(players=3, winners=(1,))
    go_out(table)
    assert "AD" in last(table, visibility=Visibility(0))[0]
    assert CARD.findall(last(table, visibility=Visibility(1))[0]) == ["TC"]


def test_a_score_is_told_with_its_working_and_its_cap():
    table = thirteen_card("points", max_points=25)
    win_round(table, 0)
    scored, finished = told(table, Visibility())[-2:]
    assert scored.paragraphs[0] == "The referee scores round 1, which p0 wins."
    assert scored.paragraphs[2].startswith("p1 shows the hand: 25 points, total -25.")
    assert scored.paragraphs[2].endswith("Counted: 4D 4 + 8C 8 + KH 10 + AD 10 = 32, capped at 25.")
    assert finished.text == "The game is over: p0 wins. Totals, in net points: p0 25, p1 -25."


def test_a_ruling_is_told_with_its_key_its_reason_and_what_follows():
    table = thirteen_card("points")
    win_round(table, 0)
    table.rule("adjust", "Misdeal.", seat=1, amount=32, from_seat=0)
    assert last(table) == [
        'The operator (key default) adjusts the total of p1 by +32, taken from p0: "Misdeal."'
        " Totals: p0 0, p1 0. Now p0 wins."
    ]


def test_users_text_forges_no_line_and_no_formula():
    table = Table("deals", [{"id": '=HYPERLINK("x")'}, {"id": "आशा\n\x1b[2J"}])
    table.draw_and_throw()
    table.rule("note", 'one\r\n   99  two, "three"\u202e')
    text = as_text(table.id, told(table))
    assert len(text.splitlines()) == 1 + len(table.events)
    assert all(line.isprintable() for line in text.splitlines())

    saved = as_csv(csv_rows(table.id, told(table))).encode()
    assert saved.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(saved.decode("utf-8-sig"))))
    assert [int(row["seq"]) for row in rows] == [event["seq"] for event in table.events]
    assert rows[4]["player"] == '\'=HYPERLINK("x")'
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_a_seat_is_named_after_whoever_held_it_at_the_time():
    table = thirteen_card()
    table.move("draw_stock")
    table.rule("substitute", "Her phone died.", seat=0, player={"id": "zoë", "bot": "easy"})
    table.move("discard", "TC")
    assert [(line.player, line.text) for line in told(table)[-3:]] == [
        ("p0", "p0 draws TC from the stock."),
        (
            "zoë",
            'The operator (key default) gives seat 0 to zoë (bot), in place of p0: "Her phone died."'
            " Turn 1: zoë (bot) to play.",
        ),
        ("zoë", "zoë (bot) discards TC. Turn 2: p1 to play."),
    ]


def test_an_outage_an_idle_pause_and_its_end_are_not_put_down_to_the_operator():
    table = thirteen_card(turn_seconds=30, pause_when_idle=True)
    table.outage(60)
    assert last(table) == [
        "The service was away from 2030-03-17T17:46:40.000Z to 2030-03-17T17:47:40.000Z, so the clock starts again."
        " Turn 1: p0 to play, by 2030-03-17T17:48:10.000Z."
    ]
    table.miss()
    table.miss()
    table.move("ready", seat=1)
    paused, resumed = last(table, 2)
    assert paused == "The clock pauses the game: every human has missed their last turn."
    assert resumed.startswith("p1 is back, and the game resumes. Turn 3: p0 to play, by ")


def test_an_abort_for_want_of_a_reveal_names_the_players():
    table = Table(sealed_entropy=True)
    for seat in range(2):
        table.move("ready", seat=seat, commitment=commitment_to("dice"))
    table.move("reveal", seat=0, entropy="dice")
    table.miss()
    assert last(table) == ["The clock aborts the game: no entropy was revealed in time by p1."]


def test_it_says_why_the_best_total_did_not_win():
    table = thirteen_card("points")
    table.move("leave", seat=0)
    table.score()
    table.rule("adjust", seat=0, amount=100, from_seat=1)
    assert last(table)[0].endswith("Now p1 wins. p0 has a better total, but is out of the game and cannot win.")
