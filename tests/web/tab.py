"""A browser tab that notes its console's errors and the API's answers."""

import json
import re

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


class Tab:
    def __init__(self, browser, url, size):
        self.page = browser.new_page()
        self.page.set_viewport_size(size)
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests, self._allowed = [], [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("requestfinished", lambda request: self.requests.append(request))
        self.page.goto(url)

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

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
        return self(f"{within} [data-card]").evaluate_all("cards => cards.map(card => card.dataset.card)")

    def sees_cards(self, within, cards):
        """Waits for the cards, since a part of a page may be drawn from a later reply than its heading."""
        expect(self(f"{within} [data-card]")).to_have_count(len(cards))
        assert self.cards(within) == cards

    def cards_received(self):
        """Every card named anywhere in any answer of the API so far. The list of variants holds no game's cards."""
        answered = [request for request in list(self.requests) if re.search("/v1/(?!variants)", request.url)]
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
        self.page.close()
        self.page.context.set_offline(False)
        return errors
