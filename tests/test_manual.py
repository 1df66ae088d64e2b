import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import require

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_readmes_walk_through_plays_and_verifies_a_game(service, tmp_path):
    require("curl")
    script = re.search(r"<!-- walk-through -->\n```sh\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PATH": path, "URL": service.url, "KEY": service.key}
    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    lines = ran.stdout.splitlines()
    assert (lines[0], lines[2]) == ("['draw_stock', 'draw_discard', 'drop', 'leave']", "[20, -20]")
    assert "sound" in lines[-1].lower()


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
