import os
import re
import subprocess
import sys
from pathlib import Path
from secrets import token_hex

import pytest

from tests.support.apps import api_keys
from tests.support.processes import require

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_after_the_walk_through(script, service, folder):
    """Runs the README's game and then the script in one shell, as a reader would, and returns the lines printed."""
    require("curl")
    walk_through = re.search(r"<!-- walk-through -->\n```sh\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "URL": service.url, "KEY": api_keys(service).create(f"manual-{token_hex(4)}", "operator")}
    command = ["bash", "-euo", "pipefail", "-c", walk_through + script]
    ran = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout.splitlines()


def shell_examples(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL))


def test_the_readmes_walk_through_plays_and_verifies_a_game(service, tmp_path):
    lines = run_after_the_walk_through("", service, tmp_path)
    assert (lines[0], lines[2]) == ("['draw_stock', 'draw_discard', 'drop', 'leave']", "[20, -20]")
    assert "sound" in lines[-1].lower()


@pytest.mark.slow
def test_the_examples_settle_a_dispute_and_then_audit_it(service, tmp_path):
    audit = shell_examples("audit.md").replace("since=2030-03-01&until=2030-04-01", "since=2020-01-01&until=2200-01-01")
    script = f"""
        TOKEN=$ASHA
        cp receipt.json saved-reply.json
        {shell_examples("disputes.md")}
        for after in 0 1 2; do call "$KEY" "/v1/ledger?after=$after&wait=30" > /dev/null; done
        {audit}
        call "$KEY" "/v1/games/$GAME/scores" | pick '["totals"]'
    """
    lines = run_after_the_walk_through(script, service, tmp_path)
    assert "1 game: 1 sound. The file is sound." in lines
    assert lines[-1] == "[45, -45]"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_the_readme_links_to_every_page(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor
    assert page == PAGES[0] or f"({page.relative_to(ROOT)})" in PAGES[0].read_text()


# The manual gives a path from the top of the checkout, of the service's package, or of the browser pages.
SOURCE_FOLDERS = [ROOT, ROOT / "service/rummy", ROOT / "service/rummy/web"]
MADE_BY_THE_READER = {"play.py", "rummy-data/", "redis/", "run/"}


def source_paths(page):
    """Whatever is in backticks and looks like a folder or a source file."""
    quoted = re.findall(r"`([\w.][\w./-]*)`", page.read_text())
    return {text for text in quoted if re.search(r"(/|\.py|\.lua|/.*\.\w+)$", text)} - MADE_BY_THE_READER


def test_every_source_path_that_the_manual_names_exists():
    named = {(page.name, path) for page in PAGES for path in source_paths(page)}
    assert ("architecture.md", "referee.py") in named
    missing = {(page, path) for page, path in named if not any((folder / path).exists() for folder in SOURCE_FOLDERS)}
    assert not missing
