"""Waiting for text in Firefox, where Marionette has no assertions that wait."""

from marionette_driver import Wait
from marionette_driver.errors import JavascriptException

from tests.web.tab import PATIENCE_MS

VISIBLE_TEXT = "const part = document.querySelector(arguments[0]); return part?.checkVisibility() ? part.innerText : ''"


def sees(firefox, selector, text):
    # A script fails if its page is left while it runs.
    wait = Wait(firefox, timeout=PATIENCE_MS / 1000, ignored_exceptions=JavascriptException)
    wait.until(lambda _: text in firefox.execute_script(VISIBLE_TEXT, [selector]), message=text)
