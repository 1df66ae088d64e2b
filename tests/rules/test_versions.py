"""A later release adds an option and raises the rules version. Earlier games must not notice."""

import subprocess
import sys
from pathlib import Path

import pytest

from rummy.rules.decider import decision_on
from rummy.rules.games import VARIANTS
from rummy.rules.table import commands
from rummy.rules.table.commands import CreateGame
from rummy.rules.table.options import Option, Options, between
from rummy.rules.table.state import State
from tests.support.staging import refusal
from tests.support.table import START

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
CURRENT, NEXT = commands.RULES_VERSION, commands.RULES_VERSION + 1
# The `rummy` command, with the version raised before any other module can read it.
NEXT_RELEASE = """
from rummy.rules.table import commands
commands.RULES_VERSION += 1

from rummy.rules.table.options import Option
from rummy.rules.games import VARIANTS
for variant in VARIANTS.values():
    variant.options += (Option("lucky", False, "A new boolean.", since=commands.RULES_VERSION),)

from rummy.cli.main import main
main()
"""


@pytest.fixture
def next_release(monkeypatch):
    monkeypatch.setattr(commands, "RULES_VERSION", NEXT)
    added = (
        Option("lucky", False, "A new boolean.", since=NEXT),
        Option("bonus", lambda options, seats: options["decks"] * seats, "A new number.", between(0, 99), since=NEXT),
    )
    for variant in VARIANTS.values():
        monkeypatch.setattr(variant, "options", (*variant.options, *added))


def create(options=None, **version):
    command = CreateGame("default", "points", [{"id": "a"}, {"id": "b"}], "00" * 32, options or {}, **version)
    return decision_on(State(), command, START)


def test_a_game_is_created_under_the_latest_version():
    game = create()
    assert game.events[0]["data"]["rules"] == game.state.rules_version == CURRENT


def test_the_next_release_verifies_format_1_games():
    names = ("three_thirteen", "deals", "points", "pool", "manifest")
    period = b"".join((FIXTURES / f"{name}.json").read_bytes() for name in names)
    command = [sys.executable, "-c", NEXT_RELEASE, "verify", "-", "--keys", FIXTURES / "keys.json"]
    verified = subprocess.run(command, input=period, capture_output=True)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    assert b"4 sound" in verified.stdout


def test_an_older_game_does_not_store_a_new_option_but_reads_its_default(next_release):
    game = create(rules_version=CURRENT)
    assert {"lucky", "bonus"}.isdisjoint(game.events[0]["data"]["options"])
    assert (game.state.options["lucky"], game.state.options["bonus"]) == (False, 4)


def test_an_older_game_does_not_accept_a_new_option(next_release):
    with refusal("invalid_request") as raised:
        create({"lucky": False}, rules_version=CURRENT)
    assert raised.value.detail.startswith("options.lucky: Unknown option.")


def test_a_new_game_stores_a_new_option(next_release):
    game = create({"lucky": True}, rules_version=NEXT)
    assert game.events[0]["data"]["options"].items() >= {"lucky": True, "bonus": 4}.items()
    assert (game.state.rules_version, game.state.options["lucky"]) == (NEXT, True)


@pytest.mark.parametrize("version", [0, NEXT, True, "1", None])
def test_other_versions_are_unknown(version):
    assert not commands.is_known_version(version)


def test_every_option_is_typed_and_belongs_to_a_known_version():
    options = [option for variant in VARIANTS.values() for option in variant.options]
    assert {option.name for option in options} == set(Options.__annotations__)
    assert all(commands.is_known_version(option.since) for option in options)
