"""What a sound file still tells an auditor to look at."""

import json
from functools import partial
from pathlib import Path

import pytest

from rummy.rules.table.commands import ReissueToken
from rummy.verify.report import findings_in
from tests.support.auditing import says, verify_files
from tests.support.forging import KEYRING, period_lines, short_game
from tests.support.table import Table

FIXTURES = Path(__file__).parents[1] / "fixtures" / "rules-2"


@pytest.fixture
def verify(tmp_path):
    return partial(verify_files, tmp_path)


def found(table):
    return dict(findings_in(table.events))


def test_27_aborts_in_30_games_and_a_changed_winner_are_sound_and_stated(verify):
    aborted, played = [Table(seed=seed) for seed in range(27)], [short_game(seed) for seed in range(27, 30)]
    for table in aborted:
        table.rule("abort")
    played[0].rule("adjust", seat=1, from_seat=0, amount=50)
    lines = period_lines([*aborted, *played])
    flipped = "Event 10 adjusted seat 1 by +50 after the end, and changed the winner from seat 0 to seat 1."
    says(verify(lines), 0, "30 sound", "Games aborted: 27", "and 7 more", f"{played[0].id}  {flipped}")
    says(verify(lines), 0, *(f"{table.id}  Event 5: abort by key default." for table in aborted))

    status, output = verify(lines, "--format", "json")
    told = json.loads(output)
    assert (status, told["verdict"], told["verdicts"]["sound"], told["faults"]) == (0, "sound", 30, [])
    counts = {kind: count for kind, count in told["findings"].items() if count}
    assert counts == {"aborted": 27, "changed_result": 1, "no_entropy": 30, "rulings": 28}
    assert [game["game"] for game in told["games"] if "aborted" in game["findings"]] == [each.id for each in aborted]
    assert told["games"][27]["findings"]["changed_result"] == flipped


def test_json_has_the_faults_and_is_not_begun_for_an_unreadable_file(verify):
    lines = period_lines([short_game(0), short_game(1)])
    status, output = verify(lines[1:], "--format", "json")
    told = json.loads(output)
    assert (status, told["verdict"], len(told["faults"])) == (1, "not sound", 1)
    assert verify([lines[0], lines[1][:99]], "--format", "json")[1].startswith("Error: ")


def test_a_lone_game_says_that_no_player_added_entropy(verify):
    says(verify(short_game().bundle(KEYRING)), 0, "No player added any entropy", "note    The service's seed alone")


def test_a_game_with_entropy_and_only_harmless_rulings_has_only_those_to_look_at():
    table = Table("points", wait_for_ready=True)
    table.move("ready", seat=0, entropy="dice")
    table.move("ready", seat=1)
    table.rule("note")
    table.do(ReissueToken(None, "default"))
    listed = "Event {}: note by key default. Event {}: reissue for spectators by key default."
    last = table.state.version
    assert found(table.play_out()) == {"rulings": listed.format(last - 1, last)}


def test_rulings_during_play_are_stated_and_their_reasons_are_not():
    table = Table("deals", 3)
    table.rule("adjust", "They held AS.", seat=0, from_seat=1, amount=5)
    table.do(ReissueToken(1, "default"))
    table.rule("remove", seat=2)
    assert found(table)["changed_result"] == "Event 6 adjusted seat 0 by +5 during play. Event 8 removed seat 2."
    assert found(table)["reissued_token"] == "Event 7 reissued the token of seat 1."


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("rulings", "void", "voided a win by seat"),
        ("rulings", "outage", "from 2030-03-17T18:46:41.000Z to 2030-03-17T18:47:26.000Z"),
        ("rulings", "substitution", "gave seat 0 to a bot"),
        ("not_revealed", "aborted", "before the deal (not_revealed, by seat 1)"),
    ],
)
def test_each_kind_is_found_in_recorded_games(name, kind, words):
    events = json.loads((FIXTURES / f"{name}.json").read_bytes())["events"]
    assert words in dict(findings_in(events))[kind]
