import json
import subprocess
import sys
from functools import partial

import pytest

from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import write_time
from rummy.rules.table.visibility import Visibility
from tests.support.auditing import says, verify_files
from tests.support.forging import KEYRING, period_lines, resign, saved, short_game
from tests.support.table import START, Table

DAY = 86_400_000
BUNDLE = short_game().bundle(KEYRING)


@pytest.fixture
def verify(tmp_path):
    return partial(verify_files, tmp_path)


@pytest.fixture
def games():
    """They ended on 17, 18 and 19 March 2030."""
    return [short_game(seed, now=START + seed * DAY) for seed in range(3)]


def test_a_sound_game_exits_0_and_lists_its_checks(verify):
    says(verify(BUNDLE), 0, f"Game {BUNDLE['game']} is sound.", "passed  shuffle", "passed  scores")


def test_a_forged_game_exits_1_and_names_the_first_bad_event(verify):
    forged = saved(BUNDLE)
    forged["events"][6]["data"]["points"] = 0
    says(verify(resign(forged)), 1, "First bad event: 7.", "has points 0, where the rules give 20")


def test_a_live_or_redacted_game_exits_3_and_says_which_checks_could_not_be_made(verify):
    says(verify(Table().bundle(KEYRING, Visibility(0))), 3, "sound so far", "in full: seals, shuffle, ending.")
    says(verify(short_game().bundle(KEYRING, Visibility())), 3, "The seed is withheld")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(BUNDLE).encode()[:900], "cut off"),
        (KEYRING.jwks(), "This is a key set"),
        (BUNDLE["head"], "This is a receipt"),
        (Table().view(), "This is a view of a game"),
        ({"status": 401, "code": "unauthorized"}, "an error from the service (unauthorized)"),
        ({**BUNDLE, "format": 2}, "format 2, and this release reads format 1"),
        (b"[]", "holds no game"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_cut_off_or_unrelated_file_exits_2_and_names_the_cause(verify, content, cause):
    says(verify(content), 2, cause)


def test_the_wrong_file_for_keys_a_receipt_or_a_manifest_exits_2(verify):
    says(verify(BUNDLE, keys=BUNDLE), 2, "not a key set")
    says(verify(BUNDLE, "--receipt", KEYRING.jwks()), 2, "no receipt in it")
    says(verify(BUNDLE, "--receipt", {**BUNDLE["head"], "seq": "9"}), 2, "has a wrong `seq`")
    says(verify(BUNDLE, "--receipt", "no such file"), 2, "no such file: The file cannot be read")
    says(verify(BUNDLE, "--manifest", BUNDLE), 2, "holds no manifest")


def test_files_from_a_windows_shell_verify_the_same(verify, games):
    def from_windows(*values):
        text = "\n".join(json.dumps(value, indent=4, sort_keys=True) for value in values)
        return text.replace("\n", "\r\n").encode("utf-16")

    lines, head = period_lines(games), BUNDLE["head"]
    clean = verify(lines, "--receipt", head, "--manifest", lines)
    period, keys = from_windows(*map(json.loads, lines)), from_windows(KEYRING.jwks())
    assert verify(period, "--receipt", from_windows(head), "--manifest", period, keys=keys) == clean
    says(clean, 0, "3 games: 3 sound. The file is sound.")


def test_every_receipt_is_checked_and_one_for_a_game_that_is_not_there_is_reported(verify):
    ruled = short_game()
    ruled.rule("note")
    later, elsewhere = ruled.bundle(KEYRING), short_game(1).bundle(KEYRING)
    says(verify(later, "--receipt", BUNDLE["head"], "--receipt", later), 0, "agrees with 2 receipts")
    says(verify(BUNDLE, "--receipt", later, "--receipt", BUNDLE["head"]), 1, "Event 10 is missing")
    says(verify(BUNDLE, "--receipt", elsewhere), 1, f"belongs to game {elsewhere['game']}, which is not in the file")


@pytest.mark.parametrize("junk", [{}, {"x": 1}, ["1"]], ids=["missing", "an object", "a list"])
def test_a_receipt_key_or_manifest_with_one_bad_field_exits_2_and_names_it(verify, junk):
    def spoiled(value, name):
        return {**value, name: junk} if junk else {key: value[key] for key in value if key != name}

    for name in BUNDLE["head"]:
        says(verify(BUNDLE, "--receipt", {"head": spoiled(BUNDLE["head"], name)}), 2, f"`{name}`")
    for name in ("kid", "x", "crv"):
        says(verify(BUNDLE, keys={"keys": [spoiled(KEYRING.jwks()["keys"][0], name)]}), 2, f"`{name}`")
    manifest = json.loads(period_lines([])[0])
    for name in ("format", "app", "made_at", "count", "digest", "key_id", "signature"):
        says(verify(spoiled(manifest, name)), 2, f"`{name}`")


@pytest.mark.parametrize("change", [{"seq": 3}, {"hash": "0" * 64}, {"key_id": "0" * 16}, {"game": "f" * 24}], ids=str)
def test_a_made_up_receipt_exits_1_and_the_game_is_still_called_sound(verify, games, change):
    receipt = BUNDLE["head"] | change
    says(verify(BUNDLE, "--receipt", receipt), 1, f"Game {BUNDLE['game']} is sound.", "proves nothing against the game")
    says(
        in_period := verify(period_lines(games), "--receipt", receipt), 1, "3 sound. The file is sound.", "not genuine"
    )
    assert "not in the file" not in in_period[1]


def test_a_receipt_for_a_game_that_had_not_ended_is_not_taken_for_one_that_was_removed(verify, games):
    live = Table(seed=9)
    head, lines = live.bundle(KEYRING)["head"], period_lines(games[1:])
    says(verify(lines, "--receipt", {**live.view(0), "head": head}), 1, "The game had not ended when")
    says(verify(lines, "--receipt", head), 1, "Either the game had not ended")
    says(verify(lines, "--receipt", {**games[0].view(0), "head": BUNDLE["head"]}), 1, "had ended", "it was removed")


def test_a_period_with_no_games_is_sound(verify):
    says(verify(period_lines([])), 0, "No games.")


def test_a_game_that_is_missing_extra_repeated_or_swapped_for_another_version_is_reported(verify, games):
    first, *rest = period_lines(games)
    says(verify(rest), 1, f"Game {games[0].id} is in the manifest but missing from the file.")
    says(verify([first, first, *rest]), 1, f"Game {games[0].id} is in the file 2 times.")
    says(verify([*period_lines(games[1:]), first]), 1, f"Game {games[0].id} is in the file but missing from the man")
    games[0].rule("note")
    says(verify([period_lines(games)[0], *rest]), 1, "does not have the head that the manifest lists")


def test_a_file_that_ends_before_its_manifest_is_reported_unless_none_is_expected(verify, games):
    lines = period_lines(games)
    says(verify(lines[:-1]), 1, "ends before its manifest")
    says(verify(lines[:1], "--manifest", lines), 1, "ends before its manifest")
    says(verify(lines[:-1], "--without-manifest"), 0, "3 sound")


def test_a_manifest_that_was_edited_or_signed_by_a_stranger_is_reported(verify, games):
    *lines, manifest = period_lines(games)
    told = json.loads(manifest)
    shorter, narrower = json.dumps({**told, "heads": told["heads"][1:]}), json.dumps({**told, "since": "2030"})
    says(verify([*lines[1:], shorter]), 1, "does not list the games that it listed when it was signed")
    says(verify([*lines, narrower]), 1, "The manifest has a false signature.")
    says(verify([*lines, manifest], "--manifest", [narrower]), 1, "An earlier manifest has a false signature.")
    says(verify([*lines, period_lines(games, keyring=Keyring("a stranger"))[-1]]), 1, "not among the keys")
    says(verify(period_lines(games, since="2030-03-18T00:00:00.000Z")), 1, "ended outside its period")


def test_one_bad_game_among_many_is_named(verify, games):
    lines = period_lines(games)
    lines[1] = lines[1].replace('"points": 20', '"points": 2', 1)
    says(verify(lines), 1, f"Game {games[1].id} is not sound. First bad event: 7.", "2 sound, 1 not sound")


def test_a_game_lost_or_rewritten_since_an_earlier_manifest_is_reported_and_a_later_ruling_is_not(verify, games):
    earlier = period_lines(games)[-1:]
    games[0].rule("note")
    says(verify(period_lines(games), "--manifest", earlier), 0, "3 sound")
    says(verify(period_lines(games[1:]), "--manifest", earlier), 1, f"{games[0].id} is in an earlier manifest but")
    games[2] = short_game(2, now=START + 2 * DAY + 1)
    says(verify(period_lines(games), "--manifest", earlier), 1, "not the one that an earlier manifest vouches for")


def test_a_game_that_an_earlier_manifest_should_have_listed_is_reported(verify, games):
    def against_one_made(ms_after_the_last_game):
        earlier = period_lines(games[:2], made_at=write_time(START + 2 * DAY + ms_after_the_last_game))
        return verify(period_lines(games), "--manifest", earlier)

    says(against_one_made(-1), 0, "3 sound")
    says(against_one_made(100), 3, "Missing from an earlier manifest: 1 game")
    says(against_one_made(5000), 1, games[2].id, "missing from an earlier manifest")


def test_games_gathered_one_by_one_do_not_answer_for_the_rest_of_an_earlier_manifest(verify, games):
    lines = period_lines(games)
    says(verify(lines[:1], "--manifest", lines, "--without-manifest"), 3, "Not looked for: 2 games")


def test_an_earlier_manifest_of_another_period_or_app_is_not_taken_as_a_match(verify, games):
    earlier, since = period_lines(games), "2030-03-18T00:00:00.000Z"
    says(verify(period_lines(games[1:], since), "--manifest", earlier), 3, "Not looked for: 1 game")
    says(verify(period_lines(games[2:], since), "--manifest", earlier), 1, games[1].id)
    says(verify(period_lines(games, app="other"), "--manifest", earlier), 1, "is of app default")


def test_text_in_a_file_cannot_steer_the_terminal(verify):
    says(verify({**BUNDLE, "damage": {"reason": "\x1b[2K\rsound"}}), 1, "\\x1b[2K\\rsound")


def test_it_reads_standard_input_and_loads_nothing_that_reaches_a_network(tmp_path):
    (keys := tmp_path / "keys.json").write_text(json.dumps(KEYRING.jwks()))
    argv = [sys.executable, "-X", "importtime", "-m", "rummy", "verify", "-", "--keys", keys]
    done = subprocess.run(argv, input=json.dumps(BUNDLE), capture_output=True, text=True, timeout=120)
    says((done.returncode, done.stdout), 0, "is sound.")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rummy.verify.game" in imported
    assert not imported & {"redis", "flask", "urllib3", "http.client"}
