import re
from dataclasses import fields
from pathlib import Path

import pytest

from rummy.cli.main import COMMANDS
from rummy.settings import Settings
from tests.support.commands import invoke

MANUAL = (Path(__file__).parents[2] / "docs/run.md").read_text()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_has_help_and_is_in_the_manual(name):
    assert f"\n  {name} " in invoke("--help").output
    assert invoke(name, "--help").output.startswith(f"Usage: rummy {name} ")
    assert f"`rummy {name}" in MANUAL


def test_the_manual_lists_every_setting():
    listed = re.findall(r"^\| `(RUMMY_\w+)`", MANUAL, re.MULTILINE)
    variables = [f"RUMMY_{setting.name.upper()}" for setting in fields(Settings) if "read" in setting.metadata]
    assert sorted(listed) == sorted(variables)
