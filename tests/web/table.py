"""A tab at a game's table, and staged games to play there."""

import json
import re

from playwright.sync_api import expect

from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame
from tests.web.tab import Tab

UPRIGHT = {"width": 375, "height": 667}
SIDEWAYS = {"width": 667, "height": 375}
STOCK = ["QD", "JD", "TD", "8D", "7D", "6D"]
THIRTEEN_CARDS = {"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "discard": "AS", "stock": STOCK}
THREE_CARDS = {"hands": [["4S", "5S", "6S"], ["9C", "9D", "KH"], ["AD", "4D", "8C"]], "discard": "AS", "stock": STOCK}

# Seat 0 takes the discard and knocks on 4, throwing KD. Seat 1 lays off 6S and 7S, and is left with 19.
GIN = {
    "hands": ["3S 4S 5S 8H 8D 8C JC QC 4D KD".split(), "6S 7S 2H 3H 4H TD TH TS 9D KH".split()],
    "discard": "KC",
    "stock": ["AD", "2C"],
}


def staged(client, variant="deals", players=None, **options):
    """Seat 0 can declare after any draw, and seat 1 cannot. Seat 0 starts, or seat 1 with `first_dealer=0`."""
    deal = {"three_thirteen": THREE_CARDS, "gin": GIN}.get(variant, THIRTEEN_CARDS)
    return HttpGame(client, variant, players or len(deal["hands"]), stacked=[deal], **options)


class Table(Tab):
    def __init__(self, browser, url, size, prepare):
        super().__init__(browser, "about:blank", size)
        self.sent, self.received = [], []
        self.page.on("websocket", self._listen)
        if prepare:
            prepare(self.page)
        self.page.goto(url)
        expect(self("#game")).to_be_visible()

    def _listen(self, socket):
        socket.on("framesent", lambda frame: self.sent.append(json.loads(frame)))
        socket.on("framereceived", lambda frame: self.received.append(frame))

    def connected(self):
        self.until(lambda: self.received)
        return self

    def cards_received(self):
        frames = re.sub(r'"signature": ?"[^"]*"', "", " ".join(self.received))
        return super().cards_received() | set(re.findall(r"\b(?:[A2-9TJQK][SHDC]|JK)\b", frames))

    def draw(self, pile="#stock"):
        self.sees("#status", re.compile("[Yy]our (last )?turn"))
        self(pile).click()
        self.sees("#status", "discard a card")

    def has_no_move_waiting(self):
        """Waits until the last press has been answered or given up, after which it can send nothing more."""
        expect(self("#unsent")).to_be_empty()

    def has_counted(self):
        """Waits for the hand's points and each group's verdict, which are the last parts to be drawn."""
        expect(self("#points strong")).to_be_visible()
        expect(self("#hand figcaption:empty")).to_have_count(0)

    def groups(self):
        return self.each(
            "#hand .meld", "meld => [...meld.querySelectorAll('.card')].map(c => c.dataset.card).join(' ')"
        )

    def chips(self, within):
        return self.each(f"{within} .chip", "chip => chip.ariaLabel")

    def drag_by_finger(self, card, target):
        start, end = self.card(card).bounding_box(), target.bounding_box()
        browser = self.page.context.new_cdp_session(self.page)
        for kind, boxes in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            points = [{"x": box["x"] + 8, "y": box["y"] + 30} for box in boxes]
            browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
