"""The types must catch mistakes. Each line that ends in a comment is one, and mypy must reject those lines alone."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from rummy.rules.table import evolve

pytestmark = pytest.mark.slow

MISTAKES = """
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Event
from rummy.rules.table.views import View

def make(decision: Decision) -> None:
    decision.emit("card_discarded", "player", {"seat": 0, "card": "AS"})
    decision.emit("card_discarded", "player", {"seat": 0, "crad": "AS"})  # misspelt field
    decision.emit("card_discarded", "player", {"seat": 0, "card": "AS", "trun": None})  # extra field
    decision.emit("card_discarded", "player", {"seat": 0})  # missing field
    decision.emit("card_discarded", "player", {"count": 3})  # another event's data
    decision.emit("card_discarded", "palyer", {"seat": 0, "card": "AS"})  # misspelt actor
    decision.emit("card_thrown", "player", {"seat": 0, "card": "AS"})  # unknown type
    decision.emit("card_drawn", "player", {"seat": 0, "from": "stock"}, {"card": "AS"})
    decision.emit("card_drawn", "player", {"seat": 0, "from": "stock"}, {"crad": "AS"})  # misspelt secret
    decision.emit("card_drawn", "player", {"seat": 0, "from": "stock", "card": "AS"})  # a hidden card made public

def read(event: Event, view: View) -> None:
    if event["type"] == "card_discarded":
        print(event["data"]["card"])
        print(event["data"]["crad"])  # misspelt field
    print(event["data"]["card"])  # a field that only some events have
    print(view["options"]["decks"])
    print(view["options"]["dekcs"])  # misspelt option
    print(view["status"] == "finishde")  # misspelt status
"""


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """One run, over the mistakes and over a copy of `evolve` that lacks a case."""
    folder, source = tmp_path_factory.mktemp("types"), Path(evolve.__file__)
    (folder / "mistakes.py").write_text(MISTAKES)
    (folder / "unhandled.py").write_text(re.sub(r' +case "turn_missed":\n.*\n', "", source.read_text()))
    # From the top of the checkout, so that it has the settings and the cache of `make lint`.
    command = [sys.executable, "-m", "mypy", folder / "mistakes.py", folder / "unhandled.py"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 1 and run.stdout, run.stdout + run.stderr
    return re.findall(r"(\w+)\.py:(\d+): error: (.*)", run.stdout)


def test_a_wrong_field_is_rejected_where_it_is_made_and_where_it_is_read(errors):
    lines = MISTAKES.splitlines()
    rejected = {lines[int(number) - 1] for file, number, _ in errors if file == "mistakes"}
    assert rejected == {line for line in lines if "#" in line}


def test_an_unhandled_event_type_is_rejected(errors):
    [message] = [message for file, _, message in errors if file == "unhandled"]
    assert "evolve" in message and "TurnMissed" in message
