import os
import shutil
import socket

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect, sync_playwright

from tests.web.tab import DESKTOP, PATIENCE_MS, PLAIN_HOST, Tab, link
from tests.web.table import Table

# The headless shell is Chromium without its window, and opens a tab for far less work.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
NO_BROWSER = "No Chromium is on PATH. Install it (apt install chromium-headless-shell), then: make test ARGS=tests/web"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-audio-output"]
# A process for each tab would start and compile the same scripts again in every test.
ONE_RENDERER = ["--renderer-process-limit=1", "--disable-site-isolation-trials"]
NO_FIREFOX = "No Firefox is on PATH. Install it (apt install firefox-esr), then run: make test ARGS=tests/web"
# With no name looked up, it can reach nothing but the service.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "ui.prefersReducedMotion": 1,
}


# Playwright runs an event loop for as long as it is open, so it is closed before other tests begin.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # One window for all of a module's tabs: opening a window takes longer than most tests do.
        yield playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=program,
            args=[*QUIET, *ONE_RENDERER, f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"],
            has_touch=True,
            reduced_motion="reduce",
            permissions=["clipboard-read", "clipboard-write"],
        )


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_FIREFOX)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    firefox = Marionette(
        bin=os.path.realpath(program),
        port=port,
        headless=True,
        prefs=QUIET_FIREFOX,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        firefox.start_session()
        firefox.timeout.implicit = PATIENCE_MS / 1000
        firefox.set_window_rect(width=1280, height=900)
        yield firefox
    finally:
        firefox.cleanup()


@pytest.fixture
def client(service):
    with service.client() as client:
        yield client


@pytest.fixture
def visit(browser, service):
    """Opens a path in a tab of its own. The test fails if the console has an error that it did not expect."""
    tabs = []

    def visit(path, size=DESKTOP):
        tabs.append(Tab(browser, service.url + path, size))
        return tabs[-1]

    yield visit
    errors = [error for tab in tabs for error in tab.close()]
    assert errors == []


@pytest.fixture
def sit(browser, service):
    """As `visit`, for a game's table. `url` is another way to the service, and `prepare` gets the page beforehand."""
    tables = []

    def sit(game, who, size=DESKTOP, *, url=service.url, prepare=None):
        tables.append(Table(browser, url + link("play", game, who), size, prepare))
        return tables[-1]

    yield sit
    errors = [error for table in tables for error in table.close()]
    assert errors == []
