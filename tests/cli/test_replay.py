import copy
import csv
import io
import json
import random
import subprocess
import sys

import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.table.visibility import Visibility
from tests.support.backups import write_records
from tests.support.commands import invoke
from tests.support.service import SECRET, environment
from tests.support.staging import thirteen_card, win_round
from tests.support.table import Table

KEYRING = Keyring(SECRET)


@pytest.fixture
def table():
    """Events 5 and 6 are seat 0's draw of TC and its discard."""
    table = thirteen_card("points", winners=(1,))
    win_round(table, 1)
    return table


@pytest.fixture
def replay(tmp_path):
    return lambda bundles, *flags: invoke("replay", write_records(tmp_path / "game.json", bundles), *flags, color=True)


def test_it_tells_the_whole_game(replay, table):
    result = replay([table.bundle(KEYRING)])
    assert (result.exit_code, result.stderr) == (0, "")
    assert "player    p0 draws TC from the stock." in result.stdout
    assert result.stdout.endswith("The game is over: p1 wins. Totals, in net points: p0 -32, p1 32.\n")


def test_it_shows_the_table_at_one_event_as_one_seat_saw_it(replay, table):
    whole, seen = (replay([table.bundle(KEYRING)], "--at", 5, *seat).stdout for seat in ((), ("--seat", 1)))
    assert "Turn 1: p0 to discard." in whole
    assert "AD KH 4D 8C TC\n" in whole
    assert "Stock, top first: TD TS" in whole
    assert "Seat 0, p0, playing, total 0: 14 hidden cards\nSeat 1, p1, playing, total 0: 3S 4S" in seen
    assert "Stock, top first: 77 hidden cards" in seen
    assert "TC" not in seen


def test_a_redacted_copy_is_told_as_its_owner_saw_the_game(replay, table):
    own_copy = table.bundle(KEYRING, Visibility(1))
    assert replay([own_copy]).stdout == replay([table.bundle(KEYRING)], "--seat", 1).stdout
    assert "lacks some of the cards that seat 0 saw" in replay([own_copy], "--seat", 0).stderr


def test_both_the_story_and_the_table_come_as_csv(replay, table):
    def rows(*flags):
        return list(csv.DictReader(io.StringIO(replay([table.bundle(KEYRING)], "--format", "csv", *flags).stdout)))

    assert [row["type"] for row in rows()] == [event["type"] for event in table.events]
    assert [(row["place"], row["count"], row["cards"][-5:]) for row in rows("--at", 6, "--seat", 1)] == [
        ("hand", "13", ""),
        ("hand", "13", "KD KC"),
        ("cut", "1", "2D"),
        ("stock", "77", ""),
        ("discards", "2", "6C TC"),
    ]


def test_one_game_is_chosen_from_many(replay, table):
    other = Table(seed=1)
    many = [table.bundle(KEYRING), other.bundle(KEYRING), {"heads": []}]
    assert f"--game {table.id}" in replay(many).stderr
    assert replay(many, "--game", other.id).stdout == replay(many[1:]).stdout != ""
    assert "holds no game beef" in replay(many, "--game", "beef").stderr


@pytest.mark.parametrize(("flags", "cause"), [(("--at", 99), "has 10 events"), (("--seat", 2), "seats 0 to 1")])
def test_an_event_or_seat_that_the_game_lacks_is_named(replay, table, flags, cause):
    result = replay([table.bundle(KEYRING)], *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_edited_file_is_told_with_a_warning(replay, table):
    table.events[5]["data"]["card"] = "KH"
    assert "not the game as it was logged. Event 6 does not match its hash" in replay([table.bundle(KEYRING)]).stderr


@pytest.mark.parametrize("edit", [{"kind": "pardon"}, {"kind": "remove", "seat": None}])
def test_a_ruling_that_no_operator_can_make_is_not_told_as_another(replay, table, edit):
    table.rule("note")
    table.events[-1]["data"].update(edit)
    result = replay([table.bundle(KEYRING)])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Event 11 makes no sense" in result.stderr


def test_no_edit_crashes_it_or_reaches_the_terminal(replay, table):
    dice, exits = random.Random(1), set()
    for _ in range(120):
        bundle = copy.deepcopy(table.bundle(KEYRING, dice.choice([None, Visibility()])))
        holder, name = bundle["events"], dice.randrange(len(table.events))
        while isinstance(inner := holder[name], dict | list) and inner and dice.random() < 0.9:
            holder, name = inner, dice.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
        holder[name] = dice.choice([None, -1, 10**12, 0.5, "\x1b[2J", [], [[]], {}])
        result = replay([bundle], *dice.choice([(), ("--at", 10), ("--format", "csv"), ("--seat", 0)]))
        assert "\x1b" not in result.output
        exits.add(result.exit_code)
    assert exits == {0, 2}


def test_it_reads_and_writes_any_text_in_any_locale_without_loading_redis_or_flask(tmp_path):
    file = tmp_path / "game.json"
    file.write_text(json.dumps(Table(players=[{"id": "आशा"}, {"id": "b"}]).bundle(KEYRING), indent=2), "utf-16")
    script = "import sys; sys.modules.update(redis=None, flask=None); from rummy.cli.main import main; main()"
    env = environment({"PYTHONIOENCODING": "ascii"})
    told = subprocess.run([sys.executable, "-c", script, "replay", file], env=env, capture_output=True, check=True)
    assert "13 cards to आशा" in told.stdout.decode()
