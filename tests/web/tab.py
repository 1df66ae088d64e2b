"""A browser tab that notes its console's errors and the API's answers."""

import json
import re
import time

from playwright.sync_api import expect

PATIENCE_MS = 60_000
# The browser takes this name for 127.0.0.1, but gives its pages none of the trust that loopback gets.
PLAIN_HOST = "rummy.test"
DESKTOP = {"width": 1024, "height": 700}
PHONE = {"width": 375, "height": 700}
MARKUP = '<img src=x onerror="alert(1)">'


def link(page, game, who, **more):
    """`who` is a seat, "spectator", or a key."""
    token = game.headers(who)["Authorization"].removeprefix("Bearer ")
    return f"/{page}#game={game.id}&token={token}" + "".join(f"&{name}={value}" for name, value in more.items())


def until(page, read, holds=bool):
    """Reads again until the value holds. Playwright hears from the browser only while it is being called."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not holds(value := read()):
        assert time.monotonic() < deadline, f"The last value was {value!r}"
        page.wait_for_timeout(50)


class Reading:
    """Something on a page. `==` reads it again until it is equal, since any part may be drawn from a later reply.

    `now` reads it once. That is for what must be absent, after a wait for proof that the page has caught up.
    """

    def __init__(self, page, read):
        self._page, self.now = page, read

    def then(self, change):
        return Reading(self._page, lambda: change(self.now()))

    def __eq__(self, expected):
        until(self._page, self.now, lambda value: value == expected)
        return True

    def __ne__(self, _):
        raise TypeError("A reading can only wait to be equal.")


class Tab:
    def __init__(self, browser, url, size):
        self.page = browser.new_page()
        self.page.set_viewport_size(size)
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests, self._allowed = [], [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: self.requests.append(request))
        self.page.goto(url)

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        """A busy form ignores a press, so its buttons are found only once it has its answer."""
        return self.page.get_by_role("button", name=name).and_(self(":not([aria-busy] *)"))

    def until(self, holds):
        until(self.page, holds)

    def each(self, selector, script):
        """What the script gives for each element."""
        return Reading(self.page, lambda: self(selector).evaluate_all(f"all => all.map({script})"))

    def value(self, script):
        return Reading(self.page, lambda: self.page.evaluate(script))

    def sees(self, selector, text):
        expect(self(selector)).to_be_visible()
        expect(self(selector)).to_contain_text(text)

    def card(self, card):
        return self(f"#hand [data-card='{card}']")

    def select(self, *cards, by="click"):
        """Presses each card's corner, since its neighbour covers the rest."""
        for card in cards:
            getattr(self.card(card), by)(position={"x": 10, "y": 35})

    def cards(self, within):
        return self.each(f"{within} [data-card]", "card => card.dataset.card")

    def rows(self, table):
        return self.each(f"{table} tr", "row => [...row.cells].map(cell => cell.textContent)")

    def copy(self, button):
        """Returns what the button copies. It says "Copied" only for a moment, so the page notes that."""
        button.evaluate("""button => new MutationObserver(() => { window.said ??= button.textContent })
            .observe(button, { childList: true })""")
        button.click()
        assert self.value("window.said") == "Copied"
        return self.page.evaluate("navigator.clipboard.readText()")

    def hold(self, url):
        """Holds back requests. Returns a function that waits for one, and then lets it and all others go."""
        held = []
        self.page.route(url, lambda route: held.append(route))

        def release():
            self.until(lambda: held)
            self.page.route(url, lambda route: route.continue_())
            for route in held:
                route.continue_()

        return release

    def cards_received(self):
        """Every card named in the API's answer to any request so far. The list of variants holds no game's cards.

        It waits for each answer, except that of a long poll which is still open.
        """
        asked = [request for request in self.requests if re.search("/v1/(?!variants)", request.url)]
        answered = [each for each in asked if not re.search("wait=[1-9]", each.url) or each.timing["responseEnd"] >= 0]
        bodies = [request.response().json() for request in answered]
        text = re.sub(r'"signature": "[^"]*"', "", json.dumps(bodies))
        return set(re.findall(r"\b(?:[A2-9TJQK][SHDC]|JK)\b", text))

    def fits_its_width(self):
        return self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]

    def allow_failed_request(self, reason):
        """The browser itself logs each request that fails, even one that the page handles."""
        self._allowed.append(f"Failed to load resource.*{reason}")

    def allow_lost_connections(self):
        self.allow_failed_request("net::ERR_")
        self._allowed.append("WebSocket connection to .* failed")

    def close(self):
        errors = [error for error in self.errors if not any(re.match(each, error) for each in self._allowed)]
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.close()
        self.page.context.set_offline(False)
        return errors
